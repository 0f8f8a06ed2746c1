import type { Interval } from '../analysis/distribution';
import type { Histogram } from '../analysis/histogram';
import type { Summary } from '../analysis/summary';
import type { Box } from '../core/box';
import { readUpTo } from '../core/byte-source';
import type { Job } from '../core/job';
import { ProblemError } from '../core/problem';
import type { RecordRow, RecordSet } from '../core/records';
import { byteMapOf, type ByteMap } from './byte-map';
import { Converter, type Converted, type PlanView } from './conversion/converter';
import type { Material } from './conversion/planner';
import type { ConvertRequest } from './conversion/request';
import type { Verdict } from './conversion/verify';
import type { Entry, Inspection } from './inspection';
import { Library } from './library';
import { metadataRows } from './metadata-view';
import { overviewOf, type Overview } from './overview';
import type { Platform } from './platform';
import {
  recordDetail,
  recordImage,
  recordPayload,
  sizeHistogram,
  type NamedBytes,
  type RecordDetail,
} from './record-views';
import { reportOf, reportText } from './report';
import { scan } from './scan';
import { TensorTable, type TablePage, type TableQuery } from './table/tensor-table';
import {
  cellsOf,
  detailOf,
  histogramOf,
  placesOf,
  summaryOf,
  type SlicePlace,
  type TensorDetail,
} from './tensor-views';

function need<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`There is no ${what}`);
  return value;
}

/**
 * All that the page can ask about one drop of files. Every method takes a job first, and then and in return only
 * data that can cross between threads.
 */
export class Engine<Handle, Target = never> {
  readonly #platform: Platform<Handle, Target>;
  readonly #converter: Converter<Handle>;
  #handles: Handle[] = [];
  #library: Library | undefined;
  #shown: { inspection: Inspection; table: TensorTable } | undefined;
  #readers = 0;

  constructor(platform: Platform<Handle, Target>) {
    this.#platform = platform;
    this.#converter = new Converter((handle) => platform.openFile(handle));
  }

  async open(job: Job, handles: Handle[]): Promise<Overview> {
    this.#handles = handles;
    const library = await Library.open(
      handles.map((handle) => this.#platform.openFile(handle)),
      job,
    );
    this.#library = library;
    this.#show(await library.inspectFirst());
    return this.overview();
  }

  /** Shows another of the drop's checkpoints. */
  async choose(_: Job, choice: number): Promise<Overview> {
    const library = need(this.#library, 'open file');
    const inspection = await library.inspect(choice);
    if (!inspection) throw new ProblemError(need(library.failure(choice), 'such checkpoint'));
    this.#show(inspection);
    return this.overview();
  }

  overview(): Overview {
    return overviewOf(need(this.#library, 'open file'), this.#shown?.inspection);
  }

  scan(job: Job): Promise<void> {
    const inspection = this.#inspection;
    const id = { name: inspection.found.name, format: inspection.found.format.id };
    const helpers = { most: this.#platform.helpers, start: () => this.#platform.startHelper(this.#handles, id) };
    return this.#keepingStreams(() => scan(inspection, helpers, job));
  }

  async report(job: Job): Promise<string> {
    const library = need(this.#library, 'open file');
    const make = async (): Promise<string> => reportText(await reportOf(library, this.#shown?.inspection, job));
    return this.#shown ? this.#reading(make) : make();
  }

  tablePage(_: Job, query: TableQuery, start: number, end: number): Promise<TablePage> {
    return this.#table.page(query, start, end);
  }

  tableRowOf(_: Job, query: TableQuery, tensor: number): Promise<number> {
    return this.#table.rowOf(query, tensor);
  }

  tableCsv(_: Job, query: TableQuery): Promise<string> {
    return this.#table.csv(query);
  }

  findTensor(_: Job, name: string): number | undefined {
    return this.#inspection.entries.find(({ tensor }) => tensor.name === name)?.id;
  }

  tensor(_: Job, tensor: number): TensorDetail {
    return detailOf(this.#entry(tensor));
  }

  slicePlaces(job: Job, tensor: number, start: number, end: number): Promise<SlicePlace[]> {
    return this.#reading(() => placesOf(this.#entry(tensor), start, end, job));
  }

  summary(job: Job, tensor: number): Promise<Summary | undefined> {
    return this.#keepingStreams(() => summaryOf(this.#inspection, this.#entry(tensor), job));
  }

  histogram(job: Job, tensor: number, range: Interval): Promise<Histogram> {
    return this.#reading(() => histogramOf(this.#entry(tensor), range, job));
  }

  cells(_: Job, tensor: number, box: Box): ReturnType<typeof cellsOf> {
    return this.#reading(() => cellsOf(this.#entry(tensor), box));
  }

  byteMap(job: Job, path: string): Promise<ByteMap> {
    const inspection = this.#inspection;
    const file = need(
      inspection.files.find((candidate) => candidate.path === path),
      'such file',
    );
    return this.#reading(() => byteMapOf(inspection, file, job));
  }

  metadata(_: Job, path: string[], start: number, end: number): ReturnType<typeof metadataRows> {
    return metadataRows(this.#inspection.metadata, path, start, end);
  }

  recordRows(_: Job, start: number, end: number): Promise<RecordRow[]> {
    return this.#reading(() => this.#records.rows(start, end));
  }

  findRecord(_: Job, key: string): number | undefined {
    return this.#records.find(key);
  }

  record(_: Job, record: number): Promise<RecordDetail> {
    return this.#reading(() => recordDetail(this.#records, record));
  }

  recordBytes(_: Job, record: number, offset: number, length: number): Promise<Uint8Array> {
    return this.#reading(async () => readUpTo(await this.#records.payload(record), offset, length));
  }

  recordImage(_: Job, record: number): Promise<NamedBytes | undefined> {
    return this.#reading(() => recordImage(this.#records, record));
  }

  recordPayload(_: Job, record: number): Promise<NamedBytes> {
    return this.#reading(() => recordPayload(this.#records, record));
  }

  recordSizes(_: Job, range?: Interval): Histogram | undefined {
    return sizeHistogram(this.#records, range);
  }

  plan(job: Job, request: ConvertRequest): Promise<PlanView> {
    return this.#converter.plan(this.#material, request, job);
  }

  convert(job: Job, request: ConvertRequest, target: Target): Promise<Converted> {
    return this.#keepingStreams(() =>
      this.#converter.run(this.#material, request, this.#platform.destination(target), job),
    );
  }

  /** Reads the last conversion's output back. */
  verify(job: Job): Promise<Verdict> {
    return this.#reading(() => this.#converter.verify(job));
  }

  get #material(): Material {
    return {
      library: need(this.#library, 'open file'),
      shown: this.#shown,
      replace: (names, pattern, replacement) =>
        this.#platform.applyPattern({ names, pattern, replacement, flags: 'g' }),
    };
  }

  get #inspection(): Inspection {
    return need(this.#shown, 'open checkpoint').inspection;
  }

  get #table(): TensorTable {
    return need(this.#shown, 'open checkpoint').table;
  }

  get #records(): RecordSet {
    return need(this.#inspection.checkpoint.records, 'record file');
  }

  #entry(tensor: number): Entry {
    return need(this.#inspection.entries.at(tensor), 'such tensor');
  }

  #show(inspection: Inspection | undefined): void {
    this.#shown = inspection && {
      inspection,
      table: new TensorTable(inspection, (request) => this.#platform.applyPattern(request)),
    };
  }

  /** Runs work that reads files, and withholds its result if one of them changed meanwhile. */
  #reading<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#keepingStreams(async () => {
      const result = await work();
      await this.#library?.fileSet.confirmUnchanged();
      return result;
    });
  }

  async #keepingStreams<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#readers++;
    try {
      return await work();
    } finally {
      if (--this.#readers === 0) await this.#library?.fileSet.rest();
    }
  }
}
