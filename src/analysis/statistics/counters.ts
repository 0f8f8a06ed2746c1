import { Kernels } from '../../kernels/kernels';

const MAX_COUNT = 2 ** 32 - 1;

/** A table of counts. It counts in 32 bits, which is quick, and carries over to float64 before any could overflow. */
export class Counters {
  /** Present if `live` is in their memory. */
  readonly kernels: Kernels | undefined;
  readonly live: Uint32Array;
  #carried: Float64Array | undefined;
  #sinceCarry = 0;

  constructor(length: number) {
    const kernels = length === 2 ** 16 ? Kernels.start() : undefined;
    this.kernels = kernels;
    this.live = kernels?.counters ?? new Uint32Array(length);
  }

  /** Call it before adding that many to `live`. */
  makeRoom(count: number): void {
    if (this.#sinceCarry + count > MAX_COUNT) this.#carry();
    this.#sinceCarry += count;
  }

  at(index: number): number {
    return this.live[index] + (this.#carried?.[index] ?? 0);
  }

  totals(): Uint32Array | Float64Array {
    return this.#carried ? this.#carry() : this.live;
  }

  clear(): void {
    this.live.fill(0);
    this.#carried = undefined;
    this.#sinceCarry = 0;
  }

  #carry(): Float64Array {
    const carried = (this.#carried ??= new Float64Array(this.live.length));
    this.live.forEach((count, index) => (carried[index] += count));
    this.live.fill(0);
    this.#sinceCarry = 0;
    return carried;
  }
}

/** Counters are too large to make for each tensor. */
export class CounterPool {
  readonly #spare: Counters[] = [];
  readonly #length: number;

  constructor(length: number) {
    this.#length = length;
  }

  borrow(): Counters {
    return this.#spare.pop() ?? new Counters(this.#length);
  }

  giveBack(counters: Counters): void {
    counters.clear();
    this.#spare.push(counters);
  }
}
