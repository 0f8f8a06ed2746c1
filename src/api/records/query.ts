import { LRUCache } from 'lru-cache';
import type { Job } from '../../core/io/job';
import type { Ranges } from '../../core/model/records';
import { firstIndex } from '../../core/search';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import { filterRecords } from './filter';
import { sortRecords, type RecordSort } from './sort';
import { walkedRecords } from './walked';

export interface RecordQuery {
  filter: string;
  sort: RecordSort;
}

/** Enough for a filter, its sorted form, and the order that stays on screen until that is ready. */
const CACHED_ORDERS = 3;
const FILE_ORDER: RecordSort = { column: 'number', descending: false };

const recentOrders = new WeakMap<OpenCheckpoint, LRUCache<string, Uint32Array>>();

/** The numbers of the records that pass the filter, as sorted. They must not be changed. */
export async function orderOf(
  checkpoint: OpenCheckpoint,
  { filter, sort }: RecordQuery,
  job: Job,
): Promise<Uint32Array> {
  const recent = recentOrders.get(checkpoint) ?? new LRUCache<string, Uint32Array>({ max: CACHED_ORDERS });
  recentOrders.set(checkpoint, recent);
  const key = JSON.stringify([filter.trim(), sort.column, sort.descending]);
  const compute = async (): Promise<Uint32Array> => {
    if (sort.column === 'number' && !sort.descending) return filterRecords(checkpoint, filter, job);
    const filtered = await orderOf(checkpoint, { filter, sort: FILE_ORDER }, job);
    return sortRecords(walkedRecords(checkpoint), filtered, sort, job);
  };
  const order = recent.get(key) ?? (await withUnchangedFiles([checkpoint.origin], compute));
  recent.set(key, order);
  return order;
}

/** Those of `among` that pass a filter. Each range is made when it is asked for, as there can be millions. */
export async function rangesWhere(
  checkpoint: OpenCheckpoint,
  filter: string,
  among: Ranges,
  job: Job,
): Promise<Ranges> {
  const numbers = await orderOf(checkpoint, { filter, sort: FILE_ORDER }, job);
  return {
    *[Symbol.iterator]() {
      for (const [from, to] of among) {
        for (let at = firstIndex(numbers.length, (index) => numbers[index] >= from); numbers[at] < to; at++) {
          const start = numbers[at];
          while (numbers[at + 1] === numbers[at] + 1 && numbers[at + 1] < to) at++;
          yield [start, numbers[at] + 1];
        }
      }
    },
  };
}
