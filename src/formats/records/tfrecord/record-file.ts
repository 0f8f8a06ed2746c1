import { imageTypeOf } from '../../../codecs/image-type';
import { readBytes, subSource, type ByteRange, type ByteSource } from '../../../core/io/byte-source';
import { decodeText, encodeText } from '../../../core/io/bytes';
import type { Job } from '../../../core/io/job';
import { limit } from '../../../core/model/limits';
import { fail, type Problem } from '../../../core/model/problem';
import type { DecodedRecord, RecordDiscoveries, RecordRow, RecordSummary } from '../../../core/model/records';
import { byteSize, grouped, listed } from '../../../core/text/humanize';
import { Column } from '../column';
import { countLabel, labelCounter, labelCounts, type LabelCounter } from '../label-counter';
import type { IndexSnapshot } from '../record-index';
import { decodePlain, startOfText } from '../samples';
import { payloadBatches, PREVIEW_BYTES, SHOWN_LABELS, type Extraction, type WalkedFile } from '../walked-file';
import type { Contents } from './contents';
import { findFeature, parseExample, parseFeature, type Feature } from './example';
import { exampleFields, exampleLine, valueTexts } from './example-fields';
import { HEADER_BYTES } from './framing';
import { isPicture, type Schema } from './schema';
import { Walk, type Defect } from './walk';

const CAUSES: Record<Defect, string> = {
  'bad-length': "a record's length fails its checksum",
  'bad-checksum': "a record's payload fails its checksum",
  cut: 'a record runs past the end of the file',
};

interface Snapshot {
  walk: IndexSnapshot<Defect>;
  labels: LabelCounter;
  compressionProblem?: Problem;
}

/** Its records are those whose two checksums are right. In a compressed file, offsets count inflated bytes. */
export class TfRecordFile implements WalkedFile {
  readonly file: string;
  readonly schema: Schema;
  readonly #contents: Contents;
  readonly #walk: Walk;
  /** The names of the schema's features, as a payload has them. */
  readonly #keys: Record<'image' | 'label' | 'name', Uint8Array | undefined>;
  #labels = labelCounter();
  /** A snapshot leaves them out. */
  #firstLabels: Column<Float64Array> | undefined = new Column(Float64Array);
  #compressionProblem: Problem | undefined;

  constructor(contents: Contents, schema: Schema) {
    this.file = contents.file.path;
    this.schema = schema;
    this.#contents = contents;
    const [image, label, name] = [schema.image, schema.label, schema.name].map((key) =>
      key === undefined ? key : encodeText(key),
    );
    this.#keys = { image, label, name };
    this.#walk = new Walk(contents, (payload) => {
      if (!label) return;
      const first = payload && this.#firstLabel(payload);
      if (first !== undefined) countLabel(this.#labels, first);
      this.#firstLabels?.push(first ?? NaN);
    });
  }

  get damage(): readonly ByteRange[] {
    return this.#walk.damage;
  }

  get compression(): Contents['compression'] {
    return this.#contents.compression;
  }

  get compressionProblem(): Problem | undefined {
    return this.#compressionProblem;
  }

  async index(job: Job): Promise<RecordDiscoveries> {
    const [walk, contents, { kind, ...features }] = [this.#walk, this.#contents, this.schema];
    if (!walk.isDone) job.expect(contents.file.size - contents.fileOffset(walk.position));
    await this.#walkOn(job);
    const isPlain = this.compression === 'none';
    const where = isPlain ? '' : ' of the inflated data';
    const problems = walk.damageProblems(
      this.file,
      ({ flaw: defect }, skipped) =>
        `${CAUSES[defect]}. ${skipped}${where} are left out. TensorFlow stops there, but can read a copy of the valid records.`,
    );
    const told = Object.entries({
      features: features.features,
      'image feature': features.image,
      'label feature': features.label,
      'name feature': features.name,
    });
    return {
      tensors: [],
      damage: isPlain ? walk.damagedRegions() : [],
      metadata: {
        payload: kind,
        compression: this.compression,
        ...Object.fromEntries(told.flatMap(([key, value]) => (value?.length ? [[key, value]] : []))),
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
    return { walk: this.#walk.snapshot(), labels: this.#labels, compressionProblem: this.#compressionProblem };
  }

  restore(snapshot: unknown): void {
    const { walk, labels, compressionProblem } = snapshot as Snapshot;
    this.#walk.restore(walk);
    this.#walk.isDone = true;
    [this.#labels, this.#firstLabels, this.#compressionProblem] = [labels, undefined, compressionProblem];
  }

  summary(): RecordSummary {
    const { offsets, bytes, isDone } = this.#walk;
    const { kind, image, name } = this.schema;
    const labels = labelCounts(this.#labels);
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
      hasImages: kind === 'images' || image !== undefined,
      holdsTensors: false,
      labels: labels.distinct === 0 ? undefined : labels,
    };
  }

  extraction(): Extraction {
    const { features, image, label, name } = this.schema;
    const others = features.filter((feature) => ![image, label, name].includes(feature));
    const message = `Of each Example, only the image in "${image}", its name and its labels are extracted${others.length > 0 ? `, and not ${listed(others, 20)}` : ''}.`;
    return {
      notes: image === undefined ? [] : [{ kind: others.length > 0 ? 'loss' : 'info', message }],
      namesFrom: `"${name}"`,
      extensionOf: () => undefined,
    };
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
      const labels = held && this.labelsOf(held, maxLabels ?? SHOWN_LABELS);
      const example = held && maxLabels === undefined ? parseExample(held) : undefined;
      rows.push({
        number,
        ...this.place(number),
        parts: 1,
        features: example && exampleLine(example, [this.schema.image, this.schema.label, this.schema.name]),
        name: held && this.nameOf(held),
        text: this.schema.kind === 'text' ? await startOfText(await this.payload(number)) : undefined,
        labels: labels?.count ? { first: valueTexts(labels), count: labels.count } : undefined,
      });
    }
    return rows;
  }

  async firstLabels(job: Job): Promise<(record: number) => number> {
    if (!this.#keys.label) return () => NaN;
    const column = this.#firstLabels ?? new Column(Float64Array);
    if (!this.#firstLabels)
      await this.#visitAll(job, (_, payload) => column.push((payload && this.#firstLabel(payload)) ?? NaN));
    this.#firstLabels = column;
    return (record) => column.at(record);
  }

  async visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void> {
    if (!this.#keys.name) return;
    await this.#visitAll(job, (record, payload) => {
      const name = payload && this.nameOf(payload);
      if (name !== undefined) visit(record, name);
    });
  }

  contentOf(payload: Uint8Array): Uint8Array {
    return this.#firstBytes(payload, this.#keys.image) ?? payload;
  }

  /** An Example's strings, but for its images. */
  textOf(payload: Uint8Array): string {
    const example = this.#holdsExamples ? parseExample(payload) : undefined;
    if (!example) return decodeText(payload);
    return [...example.features.values(), ...[...(example.lists?.values() ?? [])].flat()]
      .map((stored) => parseFeature(stored, Infinity))
      .flatMap((feature) =>
        feature?.kind === 'bytes' ? feature.values.filter((value) => !isPicture(value)).map(decodeText) : [],
      )
      .join('\n');
  }

  labelsOf(payload: Uint8Array, maxLabels: number): Extract<Feature, { kind: 'float' | 'int64' }> | undefined {
    const feature = this.#keys.label && findFeature(payload, this.#keys.label, maxLabels);
    return feature?.kind === 'float' || feature?.kind === 'int64' ? feature : undefined;
  }

  nameOf(payload: Uint8Array): string | undefined {
    const name = this.#firstBytes(payload, this.#keys.name);
    return name?.length ? decodeText(name.subarray(0, 4096)) : undefined;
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

  #firstLabel(payload: Uint8Array): number | undefined {
    const first = this.labelsOf(payload, 1)?.values.at(0);
    return first === undefined ? first : Number(first);
  }

  #firstBytes(payload: Uint8Array, key: Uint8Array | undefined): Uint8Array | undefined {
    const feature = key && findFeature(payload, key, 1);
    return feature?.kind === 'bytes' ? feature.values.at(0) : undefined;
  }

  /** Another walk, which meets the same records as the first. */
  async #visitAll(job: Job, visit: (record: number, payload: Uint8Array | undefined) => void): Promise<void> {
    let record = 0;
    const contents = { ...this.#contents, fileOffset: (position: number) => position };
    job.expect(this.#walk.position);
    await new Walk(contents, (payload) => visit(record++, payload)).run(job);
  }
}
