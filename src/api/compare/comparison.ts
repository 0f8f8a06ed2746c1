import { Mutex } from '../../core/io/concurrently';
import { sameShape } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import { kindOf } from '../../core/model/dtype';
import type { Problem } from '../../core/model/problem';
import type { Job } from '../../core/io/job';
import { comparePlaces } from '../../core/tensor/read-tensor';
import { isScannable, isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { filterNeedsScan } from '../table/filter';
import type { ChangeSummary, MetadataComparison, RecordDifference } from '../report/schema';
import type { Baseline } from '../scan/scan-tensors';
import { findOtherLayouts } from './layouts';
import { bytesOfPair, hasOtherShape, measurePairs, type Pair } from './pair';
import type { Alignment } from './alignment';
import { pairAndFilter } from './pairing';
import { compareRecords } from './records';
import { findRenamed, findReordered } from './same-values';

let nextSerial = 0;

/** Comparing other types needs their extremes, so their scan must finish first. */
export function comparesInOnePass({ tensor: a }: Entry, { tensor: b }: Entry): boolean {
  return sameShape(a.shape, b.shape) && [a, b].every(({ dtype }) => kindOf(dtype) === 'float' && dtype !== 'float64');
}

/** Two checkpoints, held against each other once both are scanned. A was opened first. */
export class Comparison {
  readonly a: OpenCheckpoint;
  readonly b: OpenCheckpoint;
  readonly alignment: Alignment;
  pairs: Pair[] = [];
  onlyInA: Entry[] = [];
  onlyInB: Entry[] = [];
  idleRules: string[] = [];
  filteredOut = 0;
  /** Both are absent until it is done. */
  summary: ChangeSummary | undefined;
  metadata: MetadataComparison | undefined;
  /** For two record files that do not both hold tensors. */
  records: RecordDifference | undefined;
  /** Why checkpoints did not open that may have been meant in the place of these two. */
  unopened: Problem[] = [];
  done = false;
  /** Tells this comparison from earlier ones, whose pairs had other numbers. */
  readonly serial = nextSerial++;
  readonly running = new Mutex();
  #pairedAmong = -1;

  constructor(a: OpenCheckpoint, b: OpenCheckpoint, alignment: Alignment) {
    this.a = a;
    this.b = b;
    this.alignment = alignment;
  }

  /** Needs only the listings. A walk through records can add tensors to those. */
  async pair(): Promise<void> {
    const listed = this.a.entries.length + this.b.entries.length;
    if (listed === this.#pairedAmong && !this.filtersByValues) return;
    Object.assign(this, await pairAndFilter(this.a, this.b, this.alignment));
    this.#pairedAmong = listed;
  }

  get filtersByValues(): boolean {
    return filterNeedsScan({ text: this.alignment.filter ?? '', regex: false });
  }

  get pendingBytes(): number {
    return sumOf(this.#pending, (pair) => (hasOtherShape(pair) ? 0 : bytesOfPair(pair)));
  }

  /** The pairs that can be compared while B is scanned, so that it is read only once. */
  get baseline(): Baseline | undefined {
    if (this.a === this.b) return undefined;
    const fit = this.#pending.filter(
      ({ a, b, layout, forms }) =>
        !layout &&
        !forms &&
        b === b.stored &&
        !b.scanned &&
        isScannable(b) &&
        isWhole(b) &&
        a.scanned &&
        isWhole(a) &&
        comparesInOnePass(a, b),
    );
    return fit.length > 0 ? { checkpoint: this.a, pairs: new Map(fit.map((pair) => [pair.b, pair])) } : undefined;
  }

  /** Goes on from where a cancelled call stopped. The job already expects `pendingBytes`. */
  async measure(job: Job): Promise<void> {
    if (this.done) return;
    await this.pair();
    const place = ({ b }: Pair): { file: string; offset: number } => b.tensor.slices.at(0) ?? { file: '', offset: 0 };
    const pending = this.#pending.sort((x, y) => comparePlaces(place(x), place(y)));
    await measurePairs(pending, [this.a, this.b], job);
    await findRenamed(this, job);
    await findReordered(this.pairs, job);
    await findOtherLayouts(this.pairs, this.a.metadata, this.b.metadata, job);
    this.records = await compareRecords(this.a, this.b, job);
    const [{ summaryOf }, { compareMetadata }] = await Promise.all([import('./summary'), import('./metadata')]);
    this.summary = summaryOf(this.a, this.pairs);
    if (!this.alignment.tensorsOnly && this.a !== this.b) this.metadata = await compareMetadata(this.a, this.b, job);
    await Promise.all([this.a, this.b].map(({ origin }) => origin.confirmUnchanged()));
    this.done = true;
  }

  get #pending(): Pair[] {
    return this.pairs.filter(({ difference, obstacle }) => !difference && !obstacle);
  }
}
