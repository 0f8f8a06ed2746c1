import { groupBy, sumOf } from '../../core/collections';
import { storedBytes } from '../../core/model/tensor';
import { entriesInFileOrder, isScannable, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';

/** One of several parts of the work, counted from 0. */
export interface Part {
  index: number;
  count: number;
}

/**
 * The tensors of each checkpoint that fall to a part, or `all` of one that is a record file. Parts are unbroken runs of
 * about equal bytes, which depend on the listings alone, so that tasks need not talk to each other.
 */
export function entriesOfPart(
  checkpoints: OpenCheckpoint[],
  { index, count }: Part,
): Map<OpenCheckpoint, Entry[] | 'all'> {
  const units = checkpoints.flatMap((checkpoint): { checkpoint: OpenCheckpoint; entry?: Entry; bytes: number }[] => {
    const { contents, all } = checkpoint;
    // Each record's length says where the next begins, so a walk cannot be split.
    if (contents.records) return [{ checkpoint, bytes: sumOf(contents.files, ({ size }) => size) }];
    const scannable = entriesInFileOrder(all.filter(isScannable));
    return scannable.map((entry) => ({ checkpoint, entry, bytes: Math.max(1, storedBytes(entry.tensor)) }));
  });
  const total = sumOf(units, ({ bytes }) => bytes);
  let before = 0;
  const own = units.filter(({ bytes }) => Math.floor((((before += bytes) - bytes / 2) / total) * count) === index);
  return new Map(
    Array.from(
      groupBy(own, ({ checkpoint }) => checkpoint),
      ([checkpoint, members]) => [
        checkpoint,
        checkpoint.contents.records ? 'all' : members.flatMap(({ entry }) => entry ?? []),
      ],
    ),
  );
}
