import type { ByteRange, ByteSource } from '../../../core/io/byte-source';
import { decodeText, uint32At } from '../../../core/io/bytes';
import type { Job } from '../../../core/io/job';
import type { Note } from '../../../core/model/output';
import { grouped } from '../../../core/text/humanize';
import { fail } from '../../../core/model/problem';
import type {
  DecodedRecord,
  FeatureChoice,
  RecordDiscoveries,
  RecordItem,
  RecordRow,
  RecordSummary,
} from '../../../core/model/records';
import { firstIndex } from '../../../core/search';
import { labelCounts, type LabelCounter } from '../label-counter';
import { rowLabels } from '../labels';
import type { IndexSnapshot } from '../record-index';
import { startOfText, type Sample } from '../samples';
import { payloadBatches, PREVIEW_BYTES, SHOWN_LABELS, type Extraction, type WalkedFile } from '../walked-file';
import { HEADER_BYTES, payloadOf, readFrame, type Dialect, type Defect } from './framing';
import { decodeAs, text, type Guess } from './payloads/guess-payload';
import { KeyIndex } from './companions/key-index';
import { LabelTable } from './companions/label-table';
import type { ListLine } from './companions/list-line';
import { matchList, notingHeaders, ownId, type ListMatch } from './companions/list-match';
import { ListedRecords } from './companions/listed-records';
import { NameList } from './companions/name-list';
import type { Brief, PayloadKind, Survey } from './payloads/payload-kind';
import { tensorRecords } from './payloads/tensor-records';
import { withReadLimit } from './walk/resync';
import { Walk } from './walk/walk';
import { damageProblems, indexProblems } from './walk/walk-problems';

const NO_SURVEY: Survey = { headBytes: 0, visit() {} };

export interface Companions {
  idx?: ByteSource;
  lst?: ByteSource;
}

/** What the walk has learnt of how the file was written. */
interface RecordStorage {
  dialect: Dialect;
  /** Greater than every number that is a key. */
  nextKey: number;
  /** The `.lst`, if there is one, and the result of checking it against the records. */
  list?: { file: string; used: boolean; addsLabels: boolean };
}

interface Snapshot {
  dialect: Dialect;
  walk: IndexSnapshot<Defect>;
  survey: unknown;
  match?: ListMatch;
}

/** What filters and sorts go by. A snapshot leaves it out. */
interface Columns {
  labels: Survey['firstLabels'];
  listed?: ListedRecords;
}

/** The records that the walk has reached come first, and then those that only the `.idx` knows of so far. */
export class RecordFile implements WalkedFile {
  readonly file: string;
  readonly size: number;
  readonly #source: ByteSource;
  readonly #companions: Companions;
  #guess: Guess;
  #survey: Survey;
  #walk: Walk;
  #keys: KeyIndex | undefined;
  #names: NameList | undefined;
  /** What the walked records say of themselves, until the `.lst` has been checked against it. */
  #headers = new LabelTable();
  #match: ListMatch | undefined;
  #columns: Columns | undefined;
  #isRestored = false;

  constructor(source: ByteSource, companions: Companions, guess: Guess) {
    this.file = source.path;
    this.size = source.size;
    this.#source = source;
    this.#companions = companions;
    this.#guess = guess;
    [this.#survey, this.#walk] = this.#startWalk(this.#headers);
  }

  async index(job: Job): Promise<RecordDiscoveries> {
    const { idx, lst } = this.#companions;
    const { size } = this.#source;
    job.expect(size - this.#walk.position + (this.#keys ? 0 : (idx?.size ?? 0)) + (this.#names ? 0 : (lst?.size ?? 0)));
    this.#keys ??= idx && (await KeyIndex.read(idx, job));
    this.#names ??= lst && (await NameList.read(lst, job));
    while ((await this.#walk.run(job)) === 'other-dialect') {
      job.expect(this.#walk.position);
      this.#guess = { ...this.#guess, dialect: 'ml-io' };
      this.#headers = new LabelTable();
      [this.#survey, this.#walk] = this.#startWalk(this.#headers);
    }
    this.#match ??=
      this.#names && matchList(this.#names, this.#headers, this.file, this.#keys && ((at) => this.keyOf(at)));
    if (!this.#isRestored) this.#columns ??= this.#columnsFrom(this.#survey, this.#headers);
    this.#headers = new LabelTable();
    const found = this.#survey.finish?.(this);
    return {
      tensors: found?.tensors ?? [],
      damage: new Map([[this.file, this.#walk.damagedRegions()]]),
      metadata: { payload: this.kind.name, framing: this.#guess.dialect },
      problems: [
        ...damageProblems(this.#walk, this.file),
        ...(idx && this.#keys ? indexProblems(this.#walk, this.#keys, this.file, idx.path, size) : []),
        ...[this.#keys, this.#names, this.#match, found].flatMap((part) => part?.problems ?? []),
      ],
    };
  }

  snapshot(): Snapshot {
    return {
      dialect: this.#guess.dialect,
      walk: this.#walk.snapshot(),
      survey: this.#survey.state,
      match: this.#match,
    };
  }

  restore(snapshot: unknown): void {
    const { dialect, walk, survey, match } = snapshot as Snapshot;
    this.#guess = { ...this.#guess, dialect };
    this.#isRestored = true;
    [this.#survey, this.#walk] = this.#startWalk(this.#headers, survey);
    this.#walk.restore(walk);
    this.#match = match;
  }

  async preview(job: Job): Promise<void> {
    // At a record of the other dialect it stops, and leaves it to `index` to start again.
    await this.#walk.run(job, PREVIEW_BYTES);
  }

  summary(): RecordSummary {
    const { offsets, multipart, bytes } = this.#walk;
    const labels = this.#survey.labels ? labelCounts(this.#survey.labels) : this.#match?.labels;
    return {
      count: this.#count,
      walked: offsets.length,
      complete: this.#walk.position >= this.#source.size,
      multipart,
      bytes,
      payload: this.kind.name,
      hasChecksums: false,
      hasParts: true,
      hasFeatures: false,
      hasKeys: this.#companions.idx !== undefined,
      hasWordKeys: this.#keys?.hasWords ?? false,
      hasText: this.kind === text,
      hasNames: this.#usesList && (this.#names?.hasPaths ?? true),
      hasImages: this.#guess.hasImages,
      holdsTensors: this.#survey.finish !== undefined,
      labels: labels?.distinct === 0 ? undefined : labels,
      hasTextLabels: false,
      shards: 1,
    };
  }

  get kind(): PayloadKind {
    return this.#guess.kind;
  }

  get labelCounter(): LabelCounter | undefined {
    return this.#survey.labels ?? this.#match?.counter;
  }

  choose({ image, label }: FeatureChoice): void {
    if (image ?? label) fail('bad-option', `${this.file} is RecordIO, whose records have no features to choose among.`);
  }

  storage(): RecordStorage {
    const list = this.#names && {
      file: this.#names.file,
      used: this.#usesList,
      addsLabels: this.#match?.addsLabels ?? false,
    };
    return { dialect: this.#guess.dialect, nextKey: this.#keys?.nextKey ?? 0, list };
  }

  get damage(): readonly ByteRange[] {
    return this.#walk.damage;
  }

  extraction(): Extraction {
    const { list } = this.storage();
    const notes: Note[] = [];
    if (list?.used === false) {
      const message = `The files are named by their record numbers, because ${list.file} does not match ${this.file}.`;
      notes.push({ kind: 'warning', message });
    } else if (list?.addsLabels) {
      notes.push({ kind: 'info', message: `The labels are those of ${list.file}, some of which ${this.file} lacks.` });
    }
    return { notes, namesFrom: 'the .lst' };
  }

  extensionOf(content: Sample): string | undefined {
    return tensorRecords.fits(content) ? 'safetensors' : undefined;
  }

  place(record: number): ByteRange {
    return { offset: this.#walk.offsets.at(record), length: this.#walk.lengths.at(record) };
  }

  keyOf(record: number): string | undefined {
    return this.#keys?.keyAt(this.#offsetOf(record));
  }

  async rows(start: number, end: number, maxLabels = SHOWN_LABELS): Promise<RecordRow[]> {
    const rows: RecordRow[] = [];
    for (let number = start; number < Math.min(end, this.#count); number++)
      rows.push(await this.#row(number, maxLabels));
    return rows;
  }

  lengths(): Uint32Array[] {
    return this.#walk.lengths.pages();
  }

  async firstLabels(job: Job): Promise<(record: number) => number> {
    if (!this.summary().labels) return () => NaN;
    const { labels, listed } = await this.#walkedColumns(job);
    return (record) => (labels ? labels.at(record) : (listed?.firstLabel(record) ?? NaN));
  }

  async visitNames(job: Job, visit: (record: number, name: string) => void): Promise<void> {
    await (await this.#walkedColumns(job)).listed?.visitNames(job, visit);
  }

  contentOf(payload: Uint8Array): Uint8Array | undefined {
    return this.kind.contentOf ? this.kind.contentOf(payload) : payload;
  }

  imagesOf(): undefined {
    return undefined;
  }

  textOf(payload: Uint8Array): string {
    return decodeText(this.contentOf(payload) ?? new Uint8Array(0));
  }

  async itemsOf(payloads: Uint8Array[], first: number): Promise<RecordItem[]> {
    const items: RecordItem[] = [];
    for (const payload of payloads) {
      const number = first + items.length;
      const [key, own] = [this.keyOf(number), this.kind.brief?.read(payload)];
      const line = this.#names && (await this.#listLine(key, own));
      const content = this.contentOf(payload) ?? payload.subarray(0, 0);
      items.push({
        number,
        payload,
        content,
        key,
        name: line?.path || undefined,
        labels: fullerLabels(own, line),
        ids: own?.ids,
      });
    }
    return items;
  }

  find(key: string): number | undefined {
    const offset = this.#keys?.offsetOf(key);
    if (offset === undefined) return undefined;
    const record = firstIndex(this.#count, (number) => this.#offsetOf(number) >= offset);
    return record < this.#count && this.#offsetOf(record) === offset ? record : undefined;
  }

  async payload(record: number): Promise<ByteSource> {
    const offset = this.#offsetOf(record);
    const frame = await readFrame(this.#source, offset);
    if (typeof frame === 'string')
      fail('index-mismatch', `No whole record begins at byte ${grouped(offset)} of ${this.file}.`);
    return payloadOf(this.#source, frame, this.#guess.dialect);
  }

  payloads(start: number, end: number): AsyncIterable<Uint8Array[]> {
    const isPlain = (bytes: Uint8Array, at: number, length: number): boolean => uint32At(bytes, at - 4) === length;
    const framing = { source: this.#source, index: this.#walk, headerBytes: HEADER_BYTES, isPlain };
    return payloadBatches(this, framing, start, end);
  }

  async decode(record: number): Promise<DecodedRecord> {
    return decodeAs(this.kind, await this.payload(record));
  }

  async #walkedColumns(job: Job): Promise<Columns> {
    if (this.#columns) return this.#columns;
    const headers = new LabelTable();
    const [survey, walk] = this.#startWalk(headers);
    job.expect(this.#source.size);
    await walk.run(job);
    return (this.#columns = this.#columnsFrom(survey, headers));
  }

  #columnsFrom({ firstLabels }: Survey, headers: LabelTable): Columns {
    const by = this.#match?.by;
    const idOf = (record: number): number | undefined => {
      const id = (by === 'id' ? ownId(headers, record) : undefined) ?? Number(this.keyOf(record));
      return Number.isNaN(id) ? undefined : id;
    };
    return {
      labels: firstLabels,
      listed: by && this.#names && new ListedRecords(this.#names, headers.ids.length, idOf),
    };
  }

  #startWalk(headers: LabelTable, surveyed?: unknown): [Survey, Walk] {
    const survey = this.kind.survey?.(this.file, surveyed) ?? NO_SURVEY;
    const visitor = this.#companions.lst ? notingHeaders(this.kind, survey, headers) : survey;
    return [survey, new Walk(withReadLimit(this.#source), this.#guess.dialect, visitor)];
  }

  get #usesList(): boolean {
    return this.#match ? this.#match.by !== undefined : this.#companions.lst !== undefined;
  }

  /** Until the whole list has been checked, a line must at least agree with its own record. */
  async #listLine(key: string | undefined, own: Brief | undefined): Promise<ListLine | undefined> {
    if (!this.#names || !this.#usesList) return undefined;
    const byKey = this.#match ? this.#match.by === 'key' : this.#names.kind === 'insightface';
    const id = byKey ? key : (own?.ids?.[0].toString() ?? key);
    const line = id === undefined ? undefined : await this.#names.lineOf(Number(id));
    if (this.#match || !own || !line?.labels.length) return line;
    return Math.fround(line.labels[0]) === own.labels.values[0] && (byKey || key === undefined || key === id)
      ? line
      : undefined;
  }

  get #count(): number {
    const keys = this.#keys;
    const ahead = keys ? keys.entryFrom(this.#source.size) - keys.entryFrom(this.#walk.position) : 0;
    return this.#walk.offsets.length + ahead;
  }

  #offsetOf(record: number): number {
    const { offsets, position } = this.#walk;
    if (record < offsets.length) return offsets.at(record);
    if (this.#keys && record < this.#count)
      return this.#keys.offset(this.#keys.entryFrom(position) + record - offsets.length);
    return fail('index-mismatch', `${this.file} has no record ${grouped(record)}.`);
  }

  async #row(number: number, maxLabels: number): Promise<RecordRow> {
    const offset = this.#offsetOf(number);
    const key = this.#keys?.keyAt(offset);
    const frame = await readFrame(this.#source, offset);
    if (typeof frame === 'string') return { number, file: this.file, offset, key };
    const payload = payloadOf(this.#source, frame, this.#guess.dialect);
    const { brief } = this.kind;
    const head = await brief?.head(payload);
    const own = head && brief?.read(head);
    const line = await this.#listLine(key, own);
    return {
      number,
      file: this.file,
      offset,
      key,
      length: payload.size,
      parts: frame.parts.length,
      name: line?.path || undefined,
      text: this.kind === text ? await startOfText(payload) : undefined,
      labels: rowLabels(fullerLabels(own, line), maxLabels),
    };
  }
}

/** A list can have labels that were not packed. */
function fullerLabels(own: Brief | undefined, line: ListLine | undefined): Brief['labels'] | undefined {
  const isRicher = line && line.labels.length > (own?.labels.values.length ?? 0);
  return isRicher ? { type: 'float64', values: line.labels } : own?.labels;
}
