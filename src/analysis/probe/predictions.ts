// What follows from the logits. They come a range of the vocabulary at a time, and only running sums are kept.
import { indices, sumOf } from '../../core/collections';
import { rowOf, type Activations } from '../../models/forward/activations';
import { Distance } from './distance';

const LIKELIEST = 5;

/** A sum of exponentials, as `sum * exp(top)` so that it cannot overflow. */
class ExponentialSum {
  top = -Infinity;
  sum = 0;

  /** Gives the factor by which the earlier sum was scaled. */
  add(logits: Float32Array): number {
    let top = this.top;
    for (let at = 0; at < logits.length; at++) if (logits[at] > top) top = logits[at];
    const scale = Math.exp(this.top - top);
    let sum = this.sum * scale;
    for (let at = 0; at < logits.length; at++) sum += Math.exp(logits[at] - top);
    [this.top, this.sum] = [top, sum];
    return scale;
  }

  get log(): number {
    return this.top + Math.log(this.sum);
  }
}

function keepBest(best: { id: number; logit: number }[], logits: Float32Array, start: number): void {
  for (let at = 0; at < logits.length; at++) {
    const least = best.length < LIKELIEST ? -Infinity : best[LIKELIEST - 1].logit;
    while (at < logits.length && !(logits[at] > least)) at++;
    if (at === logits.length) return;
    best.push({ id: start + at, logit: logits[at] });
    best.sort((a, b) => b.logit - a.logit).splice(LIKELIEST);
  }
}

/** Of one model. Each position has a `target`, which is the token that follows it. */
export class Predictions {
  readonly #positions: { target: number; logit: number; all: ExponentialSum; best: { id: number; logit: number }[] }[];

  constructor(targets: number[]) {
    this.#positions = targets.map((target) => ({ target, logit: NaN, all: new ExponentialSum(), best: [] }));
  }

  /** `start` is the id of the first column. */
  add(logits: Activations, start: number): void {
    for (const [token, position] of this.#positions.entries()) {
      const [row, { target, all, best }] = [rowOf(logits, token), position];
      all.add(row);
      if (target >= start && target < start + row.length) position.logit = row[target - start];
      keepBest(best, row, start);
    }
  }

  get losses(): number[] {
    return this.#positions.map(({ all, logit }) => all.log - logit);
  }

  get likeliest(): { id: number; probability: number }[][] {
    return this.#positions.map(({ all, best }) =>
      Number.isFinite(all.log) ? best.map(({ id, logit }) => ({ id, probability: Math.exp(logit - all.log) })) : [],
    );
  }
}

/** Of two models, over the tokens that both have. */
export class PredictionDifference {
  readonly logits = new Distance();
  /** `weighted` sums A's logit less B's, each times its share of A's sum. */
  readonly #positions: { a: ExponentialSum; b: ExponentialSum; weighted: number }[];

  constructor(positions: number) {
    this.#positions = indices(positions).map(() => ({ a: new ExponentialSum(), b: new ExponentialSum(), weighted: 0 }));
  }

  add(ofA: Activations, ofB: Activations): void {
    const width = Math.min(ofA.width, ofB.width);
    for (const [token, position] of this.#positions.entries()) {
      const [a, b] = [ofA, ofB].map((logits) => rowOf(logits, token).subarray(0, width));
      this.logits.add(a, b);
      position.b.add(b);
      let weighted = position.weighted * position.a.add(a);
      for (let at = 0, { top } = position.a; at < width; at++) weighted += Math.exp(a[at] - top) * (a[at] - b[at]);
      position.weighted = weighted;
    }
  }

  get klDivergence(): number {
    const sum = sumOf(this.#positions, ({ a, b, weighted }) => weighted / a.sum - a.log + b.log);
    // Rounding can leave it a hair below zero.
    return Math.max(0, sum / this.#positions.length);
  }
}
