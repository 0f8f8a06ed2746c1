import { areComparable, type Difference } from '../../analysis/comparison/difference';
import { haveAlikeMoments, likenessKey } from '../../analysis/findings/findings';
import { Mutex } from '../../core/io/concurrently';
import { sameShape } from '../../core/model/box';
import { groupBy, sumOf } from '../../core/collections';
import { kindOf } from '../../core/model/dtype';
import type { Job } from '../../core/io/job';
import { compareNames } from '../../core/io/paths';
import { toProblem } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import { comparePlaces } from '../../core/tensor/read-tensor';
import { isScannable, isWhole, type Entry } from '../open/entry';
import type { Inspection } from '../open/inspection';
import { replacerOf } from '../open/origin';
import type { Partners } from '../scan/scan';
import { compareEntries, pairBytes } from './compare-entries';
import { pairUp, type Alignment } from './pairing';

/** The only two unmatched tensors of a shape are one tensor renamed if they are at least this close. */
const CLOSE = { relativeL2: 0.5, cosine: 0.9 };
const MAX_TRIES = 16;

let nextSerial = 0;

export interface Pair {
  a: Entry;
  b: Entry;
  /** It was found by its values, and not by the alignment. */
  renamed: boolean;
  difference?: Difference;
  /** Why the values were not compared. */
  obstacle?: string;
}

function obstacleTo(a: Entry, b: Entry): string | undefined {
  if (!sameShape(a.tensor.shape, b.tensor.shape)) return 'other shape';
  if (![a, b].every((entry) => entry.scanned && isWhole(entry))) return 'values unreadable';
  return areComparable(a.tensor.dtype, b.tensor.dtype) ? undefined : 'other kind of value';
}

/** Other types are compared with a knowledge of their extremes, which only a finished scan has. */
function comparesInOnePass({ tensor: a }: Entry, { tensor: b }: Entry): boolean {
  return sameShape(a.shape, b.shape) && [a, b].every(({ dtype }) => kindOf(dtype) === 'float' && dtype !== 'float64');
}

/** Two checkpoints, held against each other once both are scanned. A was opened first. */
export class Comparison {
  readonly a: Inspection;
  readonly b: Inspection;
  readonly alignment: Alignment;
  pairs: Pair[] = [];
  onlyInA: Entry[] = [];
  onlyInB: Entry[] = [];
  done = false;
  /** Tells this comparison from earlier ones, whose pairs had other numbers. */
  readonly serial = nextSerial++;
  readonly running = new Mutex();
  #pairedAmong = -1;

  constructor(a: Inspection, b: Inspection, alignment: Alignment) {
    this.a = a;
    this.b = b;
    this.alignment = alignment;
  }

  /** Needs only the listings. A walk through records can add tensors to those. */
  async pair(): Promise<void> {
    const listed = this.a.entries.length + this.b.entries.length;
    if (listed === this.#pairedAmong) return;
    const { pairs, onlyInA, onlyInB } = await pairUp(
      this.a.entries,
      this.b.entries,
      this.alignment,
      replacerOf(this.a.origin),
    );
    Object.assign(this, { onlyInA, onlyInB, pairs: pairs.map(([a, b]) => ({ a, b, renamed: false })) });
    this.#pairedAmong = listed;
  }

  get pendingBytes(): number {
    return sumOf(this.#pending, ({ a, b }) => (sameShape(a.tensor.shape, b.tensor.shape) ? pairBytes(a, b) : 0));
  }

  /** The pairs that can be compared while B is scanned, so that it is read only once. */
  get partners(): Partners | undefined {
    const fit = this.#pending.filter(
      ({ a, b }) => !b.scanned && isScannable(b) && isWhole(b) && a.scanned && isWhole(a) && comparesInOnePass(a, b),
    );
    return fit.length > 0 ? { inspection: this.a, pairs: new Map(fit.map((pair) => [pair.b, pair])) } : undefined;
  }

  /** Goes on from where a cancelled call stopped. The job already expects `pendingBytes`. */
  async measure(job: Job): Promise<void> {
    if (this.done) return;
    await this.pair();
    const place = ({ b }: Pair): { file: string; offset: number } => b.tensor.slices.at(0) ?? { file: '', offset: 0 };
    for (const pair of this.#pending.sort((x, y) => comparePlaces(place(x), place(y))))
      await this.#measurePair(pair, job);
    await this.#findSameValues(job);
    await this.#findCloseValues(job);
    await Promise.all([this.a, this.b].map(({ origin }) => origin.fileSet.confirmUnchanged()));
    this.done = true;
  }

  get #pending(): Pair[] {
    return this.pairs.filter(({ difference, obstacle }) => !difference && !obstacle);
  }

  async #measurePair(pair: Pair, job: Job): Promise<void> {
    pair.obstacle = obstacleTo(pair.a, pair.b);
    if (pair.obstacle) return;
    try {
      pair.difference = await compareEntries(pair.a, pair.b, job);
    } catch (thrown) {
      pair.obstacle = toProblem(thrown, `Tensor "${pair.b.tensor.name}"`).message;
    }
  }

  async #tryRename(a: Entry, b: Entry, accept: (difference: Difference) => boolean, job: Job): Promise<boolean> {
    const pair: Pair = { a, b, renamed: true };
    job.expect(pairBytes(a, b));
    await this.#measurePair(pair, job);
    if (!pair.difference || !accept(pair.difference)) return false;
    this.pairs.push(pair);
    return true;
  }

  /** Runs a search for renamed pairs, and takes what it found off the unmatched lists however it ends. */
  async #searching(search: () => Promise<void>): Promise<void> {
    try {
      await search();
    } finally {
      const [inA, inB] = [new Set(this.pairs.map(({ a }) => a)), new Set(this.pairs.map(({ b }) => b))];
      this.onlyInA = this.onlyInA.filter((entry) => !inA.has(entry));
      this.onlyInB = this.onlyInB.filter((entry) => !inB.has(entry));
    }
  }

  #findSameValues(job: Job): Promise<void> {
    const key = ({ tensor, summary }: Entry): string =>
      summary ? likenessKey(tensor, summary.stats) : tensor.shape.join('x');
    const inOrder = (entries: Entry[]): Entry[] =>
      entries.toSorted((x, y) => compareNames(x.tensor.name, y.tensor.name));
    const candidates = groupBy(inOrder(this.onlyInA), key);
    return this.#searching(async () => {
      for (const b of inOrder(this.onlyInB)) {
        const group = candidates.get(key(b)) ?? [];
        for (const [index, a] of group.slice(0, MAX_TRIES).entries()) {
          if (a.summary && b.summary && !haveAlikeMoments(a.summary.stats, b.summary.stats)) continue;
          if (!(await this.#tryRename(a, b, ({ likeness }) => likeness !== 'different', job))) continue;
          group.splice(index, 1);
          break;
        }
      }
    });
  }

  #findCloseValues(job: Job): Promise<void> {
    const byShape = (entries: Entry[]): Map<string, Entry[]> =>
      groupBy(entries, ({ tensor }) => tensor.shape.join('x'));
    const isClose = ({ relativeL2, cosine }: Difference): boolean =>
      (relativeL2 ?? Infinity) <= CLOSE.relativeL2 && (cosine ?? 0) >= CLOSE.cosine;
    const inA = byShape(this.onlyInA);
    return this.#searching(async () => {
      for (const [shape, inB] of byShape(this.onlyInB)) {
        const group = inA.get(shape);
        if (group?.length === 1 && inB.length === 1) await this.#tryRename(group[0], inB[0], isClose, job);
      }
    });
  }
}

export function hasOtherShape({ a, b }: Pair): boolean {
  return !sameShape(a.tensor.shape, b.tensor.shape);
}

export function hasOtherType({ a, b }: Pair): boolean {
  return typeName(a.tensor) !== typeName(b.tensor);
}
