import { sumOf } from '../../core/collections';
import type { ByteRange, ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type {
  DecodedRecord,
  FeatureChoice,
  Label,
  RecordDiscoveries,
  RecordItem,
  RecordRow,
  RecordSet,
  RecordSummary,
} from '../../core/model/records';
import type { Tensor } from '../../core/model/tensor';
import { firstIndex } from '../../core/search';
import { listed } from '../../core/text/humanize';
import { addCounts, labelCounter, labelCounts } from './label-counter';
import type { WalkedFile } from './walked-file';

const FLAGS = ['hasKeys', 'hasWordKeys', 'hasNames', 'hasText', 'hasImages', 'holdsTensors'] as const;

/** A shard, and a range of its records by their numbers in it. */
interface ShardRange<File> {
  shard: File;
  /** The set's number of the shard's first record. */
  first: number;
  start: number;
  end: number;
}

/** One record file, or several as one. Shards are walked in order, so a record's number never changes. */
export class Dataset<File extends WalkedFile = WalkedFile> implements RecordSet {
  readonly file: string;
  readonly shards: readonly File[];
  readonly #joinTensors: (tensors: Tensor[][]) => Tensor[];
  /** Of the shards that have been walked. */
  readonly #found: RecordDiscoveries[] = [];
  readonly #labels = labelCounter();
  /** The first record of each shard, up to the one that is being walked. */
  readonly #starts = [0];

  constructor(file: string, shards: File[], joinTensors = (tensors: Tensor[][]) => tensors.flat()) {
    this.file = file;
    this.shards = shards;
    this.#joinTensors = joinTensors;
  }

  /** The shard to ask about what is the same in all. */
  get typical(): File {
    return this.shards.find(({ size }) => size > 0) ?? this.shards[0];
  }

  choose(features: FeatureChoice): void {
    for (const shard of this.shards) shard.choose(features);
  }

  async index(job: Job): Promise<RecordDiscoveries> {
    const [found, left] = [this.#found, this.shards.slice(this.#found.length)];
    job.expect(sumOf(left, ({ size }) => size));
    for (const shard of left) {
      // The shard adds its own remaining bytes to the total.
      job.expect(-shard.size);
      found.push(await shard.index(job));
      if (this.shards.length > 1 && shard.labelCounter) addCounts(this.#labels, shard.labelCounter);
      if (found.length < this.shards.length) this.#starts.push(this.#starts[found.length - 1] + shard.summary().count);
    }
    if (found.length === 1) return found[0];
    return {
      tensors: this.#joinTensors(found.map(({ tensors }) => tensors)),
      problems: found.flatMap(({ problems }) => problems),
      damage: new Map(found.flatMap(({ damage }) => [...damage])),
      metadata: { ...found[this.shards.indexOf(this.typical)].metadata, shards: found.length },
    };
  }

  preview(job: Job): Promise<void> {
    return this.shards[0].preview(job);
  }

  /** Saved scans have a single file's without a list around it. */
  snapshot(): unknown {
    const all = this.shards.map((shard) => shard.snapshot());
    return all.length > 1 ? all : all[0];
  }

  restore(snapshot: unknown): void {
    const all = this.shards.length > 1 ? (snapshot as unknown[]) : [snapshot];
    for (const [at, shard] of this.shards.entries()) if (at >= this.#found.length) shard.restore(all[at]);
  }

  summary(): RecordSummary {
    const typical = this.typical.summary();
    if (this.shards.length === 1) return typical;
    const all = this.shards.map((shard) => shard.summary());
    const begun = all.slice(0, this.#starts.length);
    const labels = this.#found.length > 0 ? labelCounts(this.#labels) : typical.labels;
    return {
      ...typical,
      ...Object.fromEntries(FLAGS.map((flag) => [flag, all.some((one) => one[flag])])),
      count: sumOf(begun, ({ count }) => count),
      walked: sumOf(begun, ({ walked }) => walked),
      multipart: sumOf(begun, ({ multipart }) => multipart),
      bytes: sumOf(begun, ({ bytes }) => bytes),
      complete: this.#found.length === all.length,
      payload: listed([...new Set([typical, ...begun.filter(({ bytes }) => bytes > 0)].map(({ payload }) => payload))]),
      labels: labels?.distinct === 0 ? undefined : labels,
      shards: all.length,
    };
  }

  /** The shard that has a record, and the record's number in it. */
  locate(record: number): [File, number] {
    const at = this.#shardAt(record);
    return [this.shards[at], record - this.#starts[at]];
  }

  fileOf(record: number): string {
    return this.shards[this.#shardAt(record)].file;
  }

  place(record: number): ByteRange {
    const at = this.#shardAt(record);
    return this.shards[at].place(record - this.#starts[at]);
  }

  keyOf(record: number): string | undefined {
    const at = this.#shardAt(record);
    return this.shards[at].keyOf(record - this.#starts[at]);
  }

  contentOf(payload: Uint8Array, record: number): Uint8Array | undefined {
    const at = this.#shardAt(record);
    return this.shards[at].contentOf(payload, record - this.#starts[at]);
  }

  textOf(payload: Uint8Array, record: number): string {
    const [shard, own] = this.locate(record);
    return shard.textOf(payload, own);
  }

  imagesOf(payload: Uint8Array): Uint8Array[] | undefined {
    return this.shards[0].imagesOf(payload);
  }

  payload(record: number): Promise<ByteSource> {
    const [shard, own] = this.locate(record);
    return shard.payload(own);
  }

  decode(record: number): Promise<DecodedRecord> {
    const [shard, own] = this.locate(record);
    return shard.decode(own);
  }

  find(key: string): number | undefined {
    const found = this.#starts.flatMap((first, at) => {
      const own = this.shards[at].find(key);
      return own === undefined ? [] : first + own;
    });
    if (found.length > 1) fail('bad-option', `Several shards have the key ${key}. The filter key:${key} lists them.`);
    return found.at(0);
  }

  async rows(from: number, to: number, maxLabels?: number): Promise<RecordRow[]> {
    const rows: RecordRow[] = [];
    for (const { shard, first, start, end } of this.#shardRanges(from, to))
      for (const row of await shard.rows(start, end, maxLabels)) rows.push({ ...row, number: first + row.number });
    return rows;
  }

  async *payloads(from: number, to: number): AsyncGenerator<Uint8Array[]> {
    for (const { shard, start, end } of this.#shardRanges(from, to)) yield* shard.payloads(start, end);
  }

  async *items(from: number, to: number): AsyncGenerator<RecordItem[]> {
    for (const { shard, first, start, end } of this.#shardRanges(from, to)) {
      let next = start;
      for await (const payloads of shard.payloads(start, end)) {
        const items = await shard.itemsOf(payloads, next);
        for (const item of items) item.number += first;
        next += items.length;
        yield items;
      }
    }
  }

  *lengths(): Generator<Uint32Array> {
    for (const shard of this.shards.slice(0, this.#starts.length)) yield* shard.lengths();
  }

  async firstLabels(job: Job): Promise<(record: number) => Label> {
    const lookUps: ((record: number) => Label)[] = [];
    for (const shard of this.shards) lookUps.push(await shard.firstLabels(job));
    return (record) => {
      const at = this.#shardAt(record);
      return lookUps[at](record - this.#starts[at]);
    };
  }

  async visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void> {
    for (const [at, first] of this.#starts.entries())
      await this.shards[at].visitNames(job, (record, name) => visit(first + record, name));
  }

  contentNotes(): Note[] {
    const notes = this.shards.flatMap((shard) => shard.extraction().notes);
    return [...new Map(notes.map((note) => [note.message, note])).values()];
  }

  #shardAt(record: number): number {
    const starts = this.#starts;
    return starts.length === 1 ? 0 : Math.max(0, firstIndex(starts.length, (at) => starts[at] > record) - 1);
  }

  *#shardRanges(from: number, to: number): Generator<ShardRange<File>> {
    const starts = this.#starts;
    for (let at = this.#shardAt(from); at < starts.length && starts[at] < to; at++) {
      const first = starts[at];
      const end = Math.min(to, starts.at(at + 1) ?? to) - first;
      yield { shard: this.shards[at], first, start: Math.max(0, from - first), end };
    }
  }
}
