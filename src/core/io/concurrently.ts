import { indices } from '../collections';

/** A small read is mostly waiting, for the browser's file process or for a server. */
const MAX_AT_ONCE = 8;

/** Does a few at a time. The results are in the items' order. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  const drain = async (): Promise<void> => {
    for (let index = next++; index < items.length; index = next++) results[index] = await work(items[index]);
  };
  try {
    await Promise.all(indices(MAX_AT_ONCE).map(drain));
  } finally {
    // After a failure, no more are begun.
    next = items.length;
  }
  return results;
}

/** Runs pieces of work one after another, however each ends. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
