// Steps whose weights are those of an earlier step.
import { sumOf } from '../../core/collections';
import { volume } from '../../core/model/box';
import { haveAlikeMoments } from '../findings/findings';
import type { StepLabel, RunEvent, Snapshot } from './run-event';
import { isBestCopy, isFloat, isLearned, type TensorAtStep } from './series';

/** What training should move. Of an optimizer, that is all. Empty if the step is broken in another way. */
function weightsOf({ tensors, damaged }: Snapshot): [name: string, TensorAtStep][] {
  const floats = tensors.entries().filter(([, one]) => isFloat(one) && !isBestCopy(one));
  if (damaged || floats.some(([, { stats, nonFinite }]) => !stats || nonFinite.length > 0)) return [];
  // A lone number, such as a loss, changes even where the weights do not.
  const learned = floats.filter(([, one]) => isLearned(one) && volume(one.shape) > 1);
  return learned.length > 0 ? learned : floats;
}

function haveSameStats({ stats: a }: TensorAtStep, other: TensorAtStep | undefined): boolean {
  const b = other?.stats;
  return a !== undefined && a.min === b?.min && a.max === b.max && a.zeros === b.zeros && haveAlikeMoments(a, b);
}

/** One event for each stretch of steps that are the same. */
export function stalls(snapshots: Snapshot[], named: StepLabel): RunEvent[] {
  const byExtremes = new Map<number, Snapshot>();
  const stretches: { like: Snapshot; first: number; last: number; returned: boolean; bitwise: boolean }[] = [];
  for (const [at, snapshot] of snapshots.entries()) {
    const weights = weightsOf(snapshot);
    if (weights.length === 0) continue;
    // This spares comparing every step with every other.
    const key = sumOf(weights, ([, { stats }]) => Number(stats?.max) - Number(stats?.min) / 3);
    const isLike = ({ tensors }: Snapshot): boolean =>
      weights.every(([name, one]) => haveSameStats(one, tensors.get(name)));
    const moved = weights.some(([, { change }]) => change && !change.identical && change.relativeL2 !== 0);
    const isUnchanged = at > 0 && !moved && isLike(snapshots[at - 1]);
    const earlier = byExtremes.get(key);
    if (!earlier) byExtremes.set(key, snapshot);
    const open = stretches.at(-1);
    const bitwise = weights.every(([, { change }]) => change?.identical);
    if (isUnchanged && open?.last === at - 1) Object.assign(open, { last: at, bitwise: open.bitwise && bitwise });
    else if (isUnchanged) stretches.push({ like: snapshots[at - 1], first: at, last: at, returned: false, bitwise });
    else if (earlier && earlier !== snapshots[at - 1] && isLike(earlier))
      stretches.push({ like: earlier, first: at, last: at, returned: true, bitwise: false });
  }
  return stretches.map(({ like, first, last, returned, bitwise }) => {
    const [from, to] = [first, last].map((at) => named(snapshots[at].step));
    return {
      kind: 'stalled',
      severity: 'fault',
      step: snapshots[first].step,
      phrase: returned
        ? `The weights are back at those of ${named(like.step)} ${first === last ? `at ${from}` : `from ${from} to ${to}`}`
        : `The weights do not change from ${named(like.step)} to ${to}`,
      detail: bitwise ? 'They are bit-identical.' : 'Each has the same minimum, maximum, mean and std as then.',
    };
  });
}
