import { imageTypeOf } from '../../../codecs/image-type';
import { readBytes, subSource, type ByteRange, type ByteSource } from '../../../core/io/byte-source';
import { decodeText } from '../../../core/io/bytes';
import type { Job } from '../../../core/io/job';
import { limit } from '../../../core/model/limits';
import { fail, type Problem } from '../../../core/model/problem';
import type {
  DecodedRecord,
  FeatureChoice,
  Label,
  RecordDiscoveries,
  RecordItem,
  RecordRow,
  RecordSummary,
} from '../../../core/model/records';
import { byteSize, grouped, listed } from '../../../core/text/humanize';
import { countLabel, labelCounter, labelCounts, type LabelCounter } from '../label-counter';
import { rowLabels } from '../labels';
import type { IndexSnapshot } from '../record-index';
import { decodePlain, startOfText } from '../samples';
import { payloadBatches, PREVIEW_BYTES, SHOWN_LABELS, type Extraction, type WalkedFile } from '../walked-file';
import type { RecordBytes } from './contents';
import { parseExample } from './example';
import { exampleFields, exampleLine } from './example-fields';
import { ExampleReader } from './example-reader';
import { HEADER_BYTES } from './framing';
import { LabelColumn } from './label-column';
import { choicesIn, withChoice, type Schema } from './schema';
import { Walk, type Defect } from './walk';

const CAUSES: Record<Defect, string> = {
  'bad-length': "a record's length fails its checksum",
  'bad-checksum': "a record's payload fails its checksum",
  cut: 'a record runs past the end of the file',
};

interface Snapshot {
  walk: IndexSnapshot<Defect>;
  labels: LabelCounter;
  /** The feature whose values `labels` counts. */
  label?: string;
  compressionProblem?: Problem;
}

/** Its records are those whose two checksums are right. In a compressed file, offsets count inflated bytes. */
export class TfRecordFile implements WalkedFile {
  readonly file: string;
  readonly size: number;
  labelCounter = labelCounter();
  readonly #contents: RecordBytes;
  readonly #walk: Walk;
  #examples: ExampleReader;
  #chosen: FeatureChoice = {};
  /** A snapshot leaves them out. */
  #firstLabels: LabelColumn | undefined = new LabelColumn();
  /** False after a snapshot that counted another feature. */
  #areLabelsCounted = true;
  #compressionProblem: Problem | undefined;

  constructor(contents: RecordBytes, schema: Schema) {
    this.file = contents.file.path;
    this.size = contents.file.size;
    this.#contents = contents;
    this.#examples = new ExampleReader(schema);
    this.#walk = new Walk(contents, (payload) => {
      if (this.#firstLabels && this.schema.label !== undefined)
        this.#noteLabel(payload, this.#firstLabels, this.labelCounter);
    });
  }

  get schema(): Schema {
    return this.#examples.schema;
  }

  choose(features: FeatureChoice): void {
    this.#examples = new ExampleReader(withChoice(this.schema, features, this.file));
    this.#chosen = features;
  }

  get damage(): readonly ByteRange[] {
    return this.#walk.damage;
  }

  get compression(): RecordBytes['compression'] {
    return this.#contents.compression;
  }

  get compressionProblem(): Problem | undefined {
    return this.#compressionProblem;
  }

  async index(job: Job): Promise<RecordDiscoveries> {
    const [walk, contents, { kind, ...features }] = [this.#walk, this.#contents, this.schema];
    if (!walk.isDone) job.expect(contents.file.size - contents.fileOffset(walk.position));
    await this.#walkOn(job);
    if (!this.#areLabelsCounted) await this.firstLabels(job);
    const isPlain = this.compression === 'none';
    const where = isPlain ? '' : ' of the inflated data';
    const problems = walk.damageProblems(
      this.file,
      ({ flaw: defect }, skipped) =>
        `${CAUSES[defect]}. ${skipped}${where} are left out. TensorFlow stops there, but can read a copy of the valid records.`,
    );
    const described = Object.entries({
      features: features.features,
      'image feature': features.image,
      'label feature': features.label,
      'name feature': features.name,
    });
    return {
      tensors: [],
      damage: new Map([[this.file, isPlain ? walk.damagedRegions() : []]]),
      metadata: {
        payload: kind,
        compression: this.compression,
        ...Object.fromEntries(described.flatMap(([key, value]) => (value?.length ? [[key, value]] : []))),
      },
      problems: [
        ...(this.#compressionProblem ? [this.#compressionProblem] : []),
        // Their offsets are not the file's, and the stream's own problem explains a cut.
        ...(isPlain
          ? problems
          : problems
              .filter(({ code }) => code !== 'truncated' || !this.#compressionProblem)
              .map((problem) => ({ ...problem, offset: undefined }))),
      ],
    };
  }

  preview(job: Job): Promise<void> {
    return this.#walkOn(job, () => this.#walk.position >= PREVIEW_BYTES);
  }

  snapshot(): Snapshot {
    const [{ label }, compressionProblem] = [this.schema, this.#compressionProblem];
    return { walk: this.#walk.snapshot(), labels: this.labelCounter, label, compressionProblem };
  }

  restore(snapshot: unknown): void {
    if (this.#walk.position > 0) return;
    const { walk, labels, label, compressionProblem } = snapshot as Snapshot;
    this.#walk.restore(walk);
    this.#walk.isDone = true;
    [this.#firstLabels, this.#compressionProblem] = [undefined, compressionProblem];
    this.#areLabelsCounted = label === this.schema.label;
    if (this.#areLabelsCounted) this.labelCounter = labels;
  }

  summary(): RecordSummary {
    const { offsets, bytes, isDone } = this.#walk;
    const { kind, image, label, name, having } = this.schema;
    const labels = labelCounts(this.labelCounter);
    return {
      count: offsets.length,
      walked: offsets.length,
      complete: isDone,
      multipart: 0,
      bytes,
      payload: kind,
      hasChecksums: true,
      hasParts: false,
      hasKeys: false,
      hasWordKeys: false,
      hasFeatures: this.#holdsExamples,
      hasText: kind === 'text',
      hasNames: name !== undefined,
      hasImages: kind === 'images' || (image !== undefined && having.pictures.includes(image)),
      holdsTensors: false,
      labels: labels.distinct === 0 ? undefined : labels,
      hasTextLabels: this.#examples.hasTextLabels,
      shards: 1,
      features: this.#holdsExamples ? { image, label, chosen: this.#chosen, ...choicesIn(this.schema) } : undefined,
    };
  }

  extraction(): Extraction {
    const { features, image, label, name } = this.schema;
    const others = features.filter((feature) => ![image, label, name].includes(feature));
    const message = `Of each Example, only the image in "${image}", its name and its labels are written${others.length > 0 ? `, and not ${listed(others, 20)}` : ''}.`;
    return {
      notes: image === undefined ? [] : [{ kind: others.length > 0 ? 'loss' : 'info', message }],
      namesFrom: `"${name}"`,
    };
  }

  extensionOf(): undefined {
    return undefined;
  }

  place(record: number): ByteRange {
    return { offset: this.#walk.offsets.at(record), length: this.#walk.lengths.at(record) };
  }

  lengths(): Uint32Array[] {
    return this.#walk.lengths.pages();
  }

  keyOf(): undefined {
    return undefined;
  }

  find(): undefined {
    return undefined;
  }

  async rows(start: number, end: number, maxLabels?: number): Promise<RecordRow[]> {
    const rows: RecordRow[] = [];
    for (let number = start; number < Math.min(end, this.#walk.offsets.length); number++) {
      const held = this.#holdsExamples ? await this.held(number) : undefined;
      const { labels, count } = held ? this.#examples.labels(held, maxLabels ?? SHOWN_LABELS) : {};
      const example = held && maxLabels === undefined ? parseExample(held) : undefined;
      rows.push({
        number,
        file: this.file,
        ...this.place(number),
        parts: 1,
        features: example && exampleLine(example, [this.schema.image, this.schema.label, this.schema.name]),
        name: held && this.#examples.name(held),
        text: this.schema.kind === 'text' ? await startOfText(await this.payload(number)) : undefined,
        labels: rowLabels(labels, Infinity, count),
      });
    }
    return rows;
  }

  async firstLabels(job: Job): Promise<(record: number) => Label> {
    if (this.schema.label === undefined) return () => NaN;
    const column = this.#firstLabels ?? new LabelColumn();
    if (!this.#firstLabels) {
      const counter = labelCounter();
      await this.#visitAll(job, (_, payload) => this.#noteLabel(payload, column, counter));
      [this.#firstLabels, this.labelCounter, this.#areLabelsCounted] = [column, counter, true];
    }
    return (record) => column.at(record);
  }

  async visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void> {
    if (this.schema.name === undefined) return;
    await this.#visitAll(job, (record, payload) => {
      const name = payload && this.#examples.name(payload);
      if (name !== undefined) visit(record, name);
    });
  }

  contentOf(payload: Uint8Array): Uint8Array {
    return this.#examples.content(payload);
  }

  imagesOf(payload: Uint8Array): Uint8Array[] | undefined {
    return this.#holdsExamples ? this.#examples.images(payload) : undefined;
  }

  textOf(payload: Uint8Array): string {
    return this.#holdsExamples ? this.#examples.text(payload) : decodeText(payload);
  }

  async itemsOf(payloads: Uint8Array[], first: number): Promise<RecordItem[]> {
    return payloads.map((payload, at) => this.#examples.item(payload, first + at));
  }

  async payload(record: number): Promise<ByteSource> {
    if (!(record >= 0 && record < this.#walk.offsets.length))
      fail('index-mismatch', `${this.file} has no record ${grouped(record)}.`);
    const { offset, length } = this.place(record);
    return subSource(this.#walked, { offset: offset + HEADER_BYTES, length });
  }

  /** Undefined for a payload that is too large to decode. */
  async held(record: number): Promise<Uint8Array | undefined> {
    const payload = await this.payload(record);
    return payload.size <= limit('decodedBytes') ? readBytes(payload, 0, payload.size) : undefined;
  }

  payloads(start: number, end: number): AsyncIterable<Uint8Array[]> {
    const framing = { source: this.#walked, index: this.#walk, headerBytes: HEADER_BYTES, isPlain: () => true };
    return payloadBatches(this, framing, start, end);
  }

  async decode(record: number): Promise<DecodedRecord> {
    if (!this.#holdsExamples) return decodePlain(await this.payload(record));
    const held = await this.held(record);
    const example = held && parseExample(held);
    if (!example) {
      const value = held
        ? 'This record is no Example.'
        : `A record of more than ${byteSize(limit('decodedBytes'))} is not decoded.`;
      return { fields: [{ name: 'payload', type: 'bytes', value }], contentOffset: 0 };
    }
    const content = this.contentOf(held);
    return {
      fields: exampleFields(example),
      contentOffset: content.byteOffset - held.byteOffset,
      contentLength: content.length,
      image: imageTypeOf(content),
    };
  }

  get #holdsExamples(): boolean {
    return this.schema.kind.endsWith('Example');
  }

  get #walked(): ByteSource {
    return this.#contents.upTo(this.#walk.position);
  }

  async #walkOn(job: Job, isEnough?: () => boolean): Promise<void> {
    if (this.#walk.isDone) return;
    try {
      await this.#walk.run(job, isEnough);
    } finally {
      // A job can be cancelled at the very last step.
      if (this.#walk.isDone) this.#compressionProblem = this.#contents.problem();
    }
  }

  #noteLabel(payload: Uint8Array | undefined, column: LabelColumn, counter: LabelCounter): void {
    const first = payload && this.#examples.firstLabel(payload);
    if (first !== undefined) countLabel(counter, first);
    column.push(first ?? NaN);
  }

  /** Another walk, which meets the same records as the first. */
  async #visitAll(job: Job, visit: (record: number, payload: Uint8Array | undefined) => void): Promise<void> {
    let record = 0;
    const contents = { ...this.#contents, fileOffset: (position: number) => position };
    job.expect(this.#walk.position);
    await new Walk(contents, (payload) => visit(record++, payload)).run(job);
  }
}
