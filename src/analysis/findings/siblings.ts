// Holds each tensor against those that play its part in the other layers and experts.
import { groupBy } from '../../core/collections';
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
/** Times the median, or that fraction of it. Sound models have unusual first and last layers, and uneven norms. */
const NOTE = { inner: 5, outer: 10 };
const FAULT = { inner: 10, outer: 100 };

export interface Sibling {
  tensor: Described & { displayName?: string };
  /** Absent if its values are not all known, or if another finding already explains them. */
  stats?: Stats;
}

/** Each finding with its tensor's position. */
export function siblingFindings(all: readonly Sibling[]): [number, Finding][] {
  return kindsOf(all.map(({ tensor }) => tensor)).flatMap(({ members }) => {
    const layers = [...members.keys()].sort((a, b) => a - b);
    const sized = [...members].flatMap(([layer, positions]) =>
      positions.flatMap((at) => {
        const { stats } = all[at];
        const size = stats && stats.count >= MIN_VALUES ? Math.hypot(stats.mean ?? 0, stats.std ?? 0) : 0;
        return stats && size > 0 ? { at, stats, size, isOuter: layer === layers[0] || layer === layers.at(-1) } : [];
      }),
    );
    return [...groupBy(sized, ({ at }) => all[at].tensor.shape.join()).values()].flatMap((group) => {
      const sizes = Float64Array.from(group, ({ size }) => size).sort();
      const [low, median, high] = [0.25, 0.5, 0.75].map((share) => sizes[Math.round(share * (sizes.length - 1))]);
      if (group.length < MIN_SIBLINGS || high > ALIKE * low) return [];
      return group.flatMap(({ at, stats, size, isOuter }): [number, Finding][] => {
        const { tensor } = all[at];
        const ratio = Math.max(size / median, median / size);
        const place = isOuter || !isMatrix(tensor.shape) ? 'outer' : 'inner';
        // Biases start at zero, and grow as each layer needs them.
        if (ratio < NOTE[place] || roleOf(tensor) === 'offset' || notLearned(tensor, stats)) return [];
        const times = `${figure(Number(ratio.toPrecision(2)), 6)} times ${size > median ? 'larger' : 'smaller'}`;
        const finding = toFinding(tensor.name, {
          kind: 'unlike-siblings',
          severity: size > median && ratio >= FAULT[place] && isMatrix(tensor.shape) ? 'fault' : 'note',
          what: `is ${times} than its ${counted(group.length - 1, 'sibling')}: its root mean square is ${figure(size, 3)}, and their median is ${figure(median, 3)}`,
        });
        return [[at, finding]];
      });
    });
  });
}
