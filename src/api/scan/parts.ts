import { groupBy, sumOf } from '../../core/collections';
import { storedBytes } from '../../core/model/tensor';
import { entriesInFileOrder, isScannable, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';

/** One of several shares of the work, counted from 0. */
export interface Part {
  index: number;
  count: number;
}

/**
 * The tensors of each checkpoint that fall to a part, or `all` of one that is a record file. Shares are unbroken runs of
 * about equal bytes, which depend on the listings alone, so that tasks need not talk to each other.
 */
export function shareOf(inspections: Inspection[], { index, count }: Part): Map<Inspection, Entry[] | 'all'> {
  const units = inspections.flatMap((inspection): { inspection: Inspection; entry?: Entry; bytes: number }[] => {
    const { checkpoint, all } = inspection;
    // Each record's length says where the next begins, so a walk cannot be shared.
    if (checkpoint.records) return [{ inspection, bytes: sumOf(checkpoint.files, ({ size }) => size) }];
    const scannable = entriesInFileOrder(all.filter(isScannable));
    return scannable.map((entry) => ({ inspection, entry, bytes: Math.max(1, storedBytes(entry.tensor)) }));
  });
  const total = sumOf(units, ({ bytes }) => bytes);
  let before = 0;
  const own = units.filter(({ bytes }) => Math.floor((((before += bytes) - bytes / 2) / total) * count) === index);
  return new Map(
    Array.from(
      groupBy(own, ({ inspection }) => inspection),
      ([inspection, members]) => [
        inspection,
        inspection.checkpoint.records ? 'all' : members.flatMap(({ entry }) => entry ?? []),
      ],
    ),
  );
}
