/**
 * Deals work out in unbroken runs, so that each stream reads one long stretch of a file. A stream that has run out takes
 * the far half of the longest run that is left.
 */
export class WorkQueue<Item> {
  readonly #runs: Item[][];

  constructor(items: readonly Item[], streams: number) {
    this.#runs = Array.from({ length: streams }, (_, stream) => (stream === 0 ? [...items] : []));
  }

  take(stream: number): Item | undefined {
    if (this.#runs[stream].length === 0) {
      const longest = this.#runs.reduce((a, b) => (b.length > a.length ? b : a));
      this.#runs[stream] = longest.splice(longest.length >> 1);
    }
    return this.#runs[stream].shift();
  }
}
