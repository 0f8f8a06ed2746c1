import type { View } from '../saved-tensor';
import { groupBy } from '../../../core/collections';

interface Listed {
  index: number;
  view: View;
}

/**
 * For each tensor that adds no bytes to an earlier one, the index of that one: it is the same view, or it uses every
 * byte of a range that holds this one. Views that only share a storage, such as the parts of a flat buffer, are not tied.
 */
export function tiesAmong(listed: Listed[]): Map<number, number> {
  const ties = new Map<number, number>();
  const filled = listed.filter(({ view }) => view.length > 0);
  for (const sharers of groupBy(filled, ({ view }) => view.storage.key).values()) {
    if (sharers.length === 1) continue;
    const byLayout = new Map<string, Listed>();
    const ranges = new Ranges(sharers.map(({ view }) => view.offset));
    for (const tensor of sharers) {
      const { view } = tensor;
      const layout = [view.dtype, view.offset, view.shape.join(), view.strides.join()].join(' ');
      const earlier = byLayout.get(layout) ?? ranges.holding(view);
      if (earlier) {
        ties.set(tensor.index, earlier.index);
        continue;
      }
      byLayout.set(layout, tensor);
      if (leavesNoHoles(view)) ranges.add(tensor);
    }
  }
  return ties;
}

function leavesNoHoles({ shape, strides }: View): boolean {
  const axes = shape.map((_, axis) => axis).filter((axis) => shape[axis] > 1);
  let covered = 1;
  for (const axis of axes.sort((a, b) => strides[a] - strides[b])) {
    if (strides[axis] > covered) return false;
    covered += (shape[axis] - 1) * strides[axis];
  }
  return true;
}

function endOf({ offset, length }: View): number {
  return offset + length;
}

/** A Fenwick tree of the furthest end among ranges that start no later: one buffer can have 100,000 views. */
class Ranges {
  readonly #rankOf: Map<number, number>;
  readonly #furthest: (Listed | undefined)[];

  constructor(starts: number[]) {
    this.#rankOf = new Map([...new Set(starts)].sort((a, b) => a - b).map((start, rank) => [start, rank + 1]));
    this.#furthest = new Array<Listed | undefined>(this.#rankOf.size + 1).fill(undefined);
  }

  add(tensor: Listed): void {
    for (let at = this.#rankOf.get(tensor.view.offset) ?? Infinity; at < this.#furthest.length; at += at & -at) {
      const held = this.#furthest[at];
      if (!held || endOf(held.view) < endOf(tensor.view)) this.#furthest[at] = tensor;
    }
  }

  holding(view: View): Listed | undefined {
    for (let at = this.#rankOf.get(view.offset) ?? 0; at > 0; at -= at & -at) {
      const held = this.#furthest[at];
      if (held && endOf(held.view) >= endOf(view)) return held;
    }
    return undefined;
  }
}
