/** How far B's values are from A's. */
export class Distance {
  #squares = 0;
  #squaredDifferences = 0;

  add(a: Float32Array, b: Float32Array): this {
    let [squares, differences] = [0, 0];
    for (let at = 0; at < a.length; at++) {
      squares += a[at] * a[at];
      differences += (a[at] - b[at]) * (a[at] - b[at]);
    }
    this.#squares += squares;
    this.#squaredDifferences += differences;
    return this;
  }

  get relativeL2(): number {
    return this.#squaredDifferences === 0 ? 0 : Math.sqrt(this.#squaredDifferences / this.#squares);
  }
}

/** Both are NaN if any value is. */
export function sizeOf(values: Float32Array): { rms: number; max: number } {
  let [squares, max] = [0, 0];
  for (let at = 0; at < values.length; at++) {
    squares += values[at] * values[at];
    max = Math.max(max, Math.abs(values[at]));
  }
  return { rms: Math.sqrt(squares / values.length), max };
}
