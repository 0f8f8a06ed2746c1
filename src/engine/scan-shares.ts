/**
 * Deals work out in unbroken runs, so that each thread reads one long stretch of a file. A thread that has run out takes
 * the far half of the longest run that is left.
 */
export class Shares<Item> {
  readonly #runs: Item[][];

  constructor(items: readonly Item[], threads: number) {
    this.#runs = Array.from({ length: threads }, (_, thread) => (thread === 0 ? [...items] : []));
  }

  take(thread: number): Item | undefined {
    if (this.#runs[thread].length === 0) {
      const longest = this.#runs.reduce((a, b) => (b.length > a.length ? b : a));
      this.#runs[thread] = longest.splice(longest.length >> 1);
    }
    return this.#runs[thread].shift();
  }
}
