// Holds each tensor against those that play its part in the other layers and experts.
import { groupBy } from '../../core/collections';
import { sameShape } from '../../core/model/box';
import { counted, figure } from '../../core/text/humanize';
import { kindsOf } from '../../models/layers';
import { roleOf } from '../../models/roles';
import type { Stats } from '../statistics/summary';
import { isMatrix, notLearned, type Described } from './exemptions';
import { toFinding, type Finding } from './findings';

const MIN_SIBLINGS = 5;
const MIN_VALUES = 16;
/** Siblings whose middle half spans more than this ratio set no standard. */
const ALIKE = 2;
/** Times the median, or that fraction of it. Healthy models have unusual first and last layers, and uneven norms. */
const NOTE = { inner: 5, outer: 10 };
const FAULT = { inner: 10, outer: 100 };

export interface Sibling {
  tensor: Described & { displayName?: string };
  /** Absent if its values are not all known, or if another finding already explains them. */
  stats?: Stats;
}

function sizeOf({ stats }: Sibling): number {
  return stats && stats.count >= MIN_VALUES ? Math.hypot(stats.mean ?? 0, stats.std ?? 0) : 0;
}

/** Each finding with its tensor's position. */
export function siblingFindings(all: readonly Sibling[]): [number, Finding][] {
  const sizes = Float64Array.from(all.map(sizeOf));
  return kindsOf(all.map(({ tensor }) => tensor)).flatMap(({ members }) => {
    const layers = Float64Array.from(members.keys()).sort();
    const outer = new Set([layers[0], layers[layers.length - 1]].flatMap((layer) => members.get(layer) ?? []));
    const sized = [...members.values()].flat().filter((at) => sizes[at] > 0);
    const isUniform = sized.every((at) => sameShape(all[at].tensor.shape, all[sized[0]].tensor.shape));
    return (isUniform ? [sized] : [...groupBy(sized, (at) => all[at].tensor.shape.join()).values()]).flatMap(
      (group) => {
        const sorted = new Float64Array(group.map((at) => sizes[at])).sort();
        const [low, median, high] = [0.25, 0.5, 0.75].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
        if (group.length < MIN_SIBLINGS || high > ALIKE * low) return [];
        const ratioOf = (at: number): number => Math.max(sizes[at] / median, median / sizes[at]);
        return group
          .filter((at) => ratioOf(at) >= NOTE.inner)
          .flatMap((at): [number, Finding][] => {
            const [{ tensor, stats }, size, ratio] = [all[at], sizes[at], ratioOf(at)];
            const place = outer.has(at) || !isMatrix(tensor.shape) ? 'outer' : 'inner';
            // Biases start at zero, and grow as each layer needs them.
            if (!stats || ratio < NOTE[place] || roleOf(tensor) === 'offset' || notLearned(tensor, stats)) return [];
            const times = `${figure(Number(ratio.toPrecision(2)), 6)} times ${size > median ? 'larger' : 'smaller'}`;
            const finding = toFinding(tensor.name, {
              kind: 'unlike-siblings',
              severity: size > median && ratio >= FAULT[place] && isMatrix(tensor.shape) ? 'fault' : 'note',
              what: `is ${times} than its ${counted(group.length - 1, 'sibling')}: its root mean square is ${figure(size, 3)}, and their median is ${figure(median, 3)}`,
            });
            return [[at, finding]];
          });
      },
    );
  });
}
