// Compares each tensor with the same tensor of the other layers and experts.
import { groupBy } from '../../core/collections';
import { sameShape } from '../../core/model/box';
import { counted, figure } from '../../core/text/humanize';
import { kindsOf } from '../../models/layers';
import { roleOf } from '../../models/roles';
import type { Stats } from '../statistics/summary';
import { isMatrix, notLearned, type TensorInfo } from './exemptions';
import { toFinding, type Finding } from './findings';

const MIN_SIBLINGS = 5;
const MIN_VALUES = 16;
/** Siblings whose middle half spans more than this ratio set no standard. */
const ALIKE = 2;
/** Times the median, or that fraction of it. Healthy models have unusual first and last layers, and uneven norms. */
const NOTE = { inner: 5, outer: 10 };
const FAULT = { inner: 10, outer: 100 };

export interface Sibling {
  tensor: TensorInfo & { displayName?: string };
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
    const groups = isUniform ? [sized] : [...groupBy(sized, (at) => all[at].tensor.shape.join()).values()];
    return groups.flatMap((group) => {
      const sorted = new Float64Array(group.map((at) => sizes[at])).sort();
      const [low, median, high] = [0.25, 0.5, 0.75].map((share) => sorted[Math.round(share * (sorted.length - 1))]);
      if (group.length < MIN_SIBLINGS || high > ALIKE * low) return [];
      return group.flatMap((at): [number, Finding][] => {
        const finding = unlikeSiblings(all[at], sizes[at], median, group.length - 1, outer.has(at));
        return finding ? [[at, finding]] : [];
      });
    });
  });
}

/** `isOuter` is for a tensor of the first or the last layer. */
function unlikeSiblings(
  { tensor, stats }: Sibling,
  size: number,
  median: number,
  siblings: number,
  isOuter: boolean,
): Finding | undefined {
  const ratio = Math.max(size / median, median / size);
  if (!stats || ratio < NOTE.inner) return undefined;
  const position = isOuter || !isMatrix(tensor.shape) ? 'outer' : 'inner';
  // Biases start at zero, and grow as each layer needs them.
  if (ratio < NOTE[position] || roleOf(tensor) === 'offset' || notLearned(tensor, stats)) return undefined;
  const times = `${figure(Number(ratio.toPrecision(2)), 6)} times ${size > median ? 'larger' : 'smaller'}`;
  return toFinding(tensor.name, {
    kind: 'unlike-siblings',
    severity: size > median && ratio >= FAULT[position] && isMatrix(tensor.shape) ? 'fault' : 'note',
    what: `is ${times} than its ${counted(siblings, 'sibling')}: its root mean square is ${figure(size, 3)}, and their median is ${figure(median, 3)}`,
  });
}
