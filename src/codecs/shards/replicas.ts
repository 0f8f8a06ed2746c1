import { groupBy } from '../../core/collections';
import type { Slice } from '../../core/model/tensor';

/** One slice for each box: the first, with the others as its replicas. */
export function withReplicas(slices: Slice[]): Slice[] {
  const byBox = groupBy(slices, ({ start, size }) => [start, size].join(' '));
  return Array.from(byBox.values(), ([first, ...replicas]) => (replicas.length > 0 ? { ...first, replicas } : first));
}
