import type { Interval } from '../analysis/statistics/distribution';
import type { CellTest } from '../analysis/findings/findings';
import type { HeatPicture, HeatRequest } from '../analysis/statistics/heat';
import type { Histogram } from '../analysis/statistics/histogram';
import type { Summary } from '../analysis/statistics/summary';
import type { Box, Shape } from '../core/model/box';
import { readUpTo } from '../core/io/byte-source';
import type { Job } from '../core/io/job';
import type { RecordRow, RecordSet } from '../core/model/records';
import { byteMapOf, type ByteMap } from './views/byte-map';
import { differenceReader, findCell, heatOf, numbersOf } from './views/cell-search';
import type { Comparison, Pair } from '../api/compare/comparison';
import { pairHistograms } from './views/pair';
import type { Alignment } from '../api/compare/pairing';
import { pairRow, sortedPairs, type PairRow, type PairSort } from './views/comparison';
import { Converter, type Converted, type PlanView } from '../api/convert/converter';
import type { ConvertRequest } from '../api/convert/request';
import type { Verdict } from '../api/convert/verify';
import { Desk, need } from './state';
import { healthOf, profileOf, type Health, type ProfileColumn } from './views/health';
import type { Entry } from '../api/open/entry';
import { metadataRows } from './views/metadata';
import { overviewOf, type Overview } from './views/overview';
import type { Platform } from '../platform/platform';
import {
  recordDetail,
  recordImage,
  recordPayload,
  sizeHistogram,
  type NamedBytes,
  type RecordDetail,
} from './views/records';
import { reportOf, reportText } from '../api/report/report';
import { NO_FILTER, type TablePage, type TableQuery, type TensorTable } from './views/tensor-table';
import {
  cellsOf,
  detailOf,
  histogramOf,
  placesOf,
  summaryOf,
  type SlicePlace,
  type TensorDetail,
} from './views/tensor';

/** A tensor's values, or the difference of a pair's. `serial` tells one comparison's pairs from the next one's. */
export type HeatSource = { tensor: number } | { pair: number; serial: number };

/**
 * All that the page can ask about one drop of files. Every method takes a job first, and then and in return only
 * data that can cross between threads.
 */
export class Engine<Handle, Target = never> {
  readonly #platform: Platform<Handle, Target>;
  readonly #converter: Converter<Handle>;
  #opened: Desk<Handle, Target> | undefined;

  constructor(platform: Platform<Handle, Target>) {
    this.#platform = platform;
    this.#converter = new Converter((handle) => platform.openFile(handle));
  }

  /** The files to open for these URLs. */
  locate(job: Job, urls: string[]): Promise<Handle[]> {
    return need(this.#platform.network, 'network').locate(urls, job);
  }

  async open(job: Job, handles: Handle[]): Promise<Overview> {
    this.#opened = await Desk.open(this.#platform, handles, job);
    return this.overview();
  }

  /** Shows another of the drop's checkpoints. */
  async choose(_: Job, choice: number): Promise<Overview> {
    await this.#desk.choose(choice);
    return this.overview();
  }

  overview(): Overview {
    const { catalog, shown, comparison } = this.#desk;
    return overviewOf(catalog, shown?.inspection, comparison, this.#desk.remoteBytes);
  }

  scanDownload(): number {
    return this.#desk.scanDownload;
  }

  scan(job: Job): Promise<void> {
    return this.#desk.scan(job);
  }

  async report(job: Job): Promise<string> {
    const { catalog, shown, comparison } = this.#desk;
    return reportText(await this.#desk.keepingStreams(() => reportOf(catalog, shown?.inspection, comparison, job)));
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
    return this.#desk.inspection.entries.find(({ tensor }) => tensor.name === name)?.id;
  }

  tensor(_: Job, tensor: number): TensorDetail {
    return detailOf(this.#entry(tensor));
  }

  slicePlaces(job: Job, tensor: number, start: number, end: number): Promise<SlicePlace[]> {
    return this.#desk.reading(() => placesOf(this.#entry(tensor), start, end, job));
  }

  summary(job: Job, tensor: number): Promise<Summary | undefined> {
    return this.#desk.keepingStreams(() => summaryOf(this.#desk.inspection, this.#entry(tensor), job));
  }

  histogram(job: Job, tensor: number, range: Interval): Promise<Histogram> {
    return this.#desk.reading(() => histogramOf(this.#entry(tensor), range, job));
  }

  cells(_: Job, tensor: number, box: Box): ReturnType<typeof cellsOf> {
    return this.#desk.reading(() => cellsOf(this.#entry(tensor), box));
  }

  findCell(
    job: Job,
    tensor: number,
    test: CellTest,
    from: Shape | undefined,
    step: 1 | -1,
  ): Promise<Shape | undefined> {
    return this.#desk.reading(() => findCell(this.#entry(tensor).tensor, test, from, step, job));
  }

  heat(job: Job, source: HeatSource, request: HeatRequest): Promise<HeatPicture> {
    const read =
      'tensor' in source ? numbersOf(this.#entry(source.tensor).tensor) : differenceReader(this.#pair(source.pair));
    return this.#desk.reading(() => heatOf(read, request, job));
  }

  health(): Health {
    return healthOf(this.#desk.inspection);
  }

  async profile(_: Job, maxColumns: number): Promise<ProfileColumn[]> {
    return profileOf(await this.#table.matching(NO_FILTER), maxColumns);
  }

  byteMap(job: Job, path: string): Promise<ByteMap> {
    const { inspection } = this.#desk;
    const file = inspection.files.find((candidate) => candidate.path === path);
    return this.#desk.reading(() => byteMapOf(inspection, need(file, 'such file'), job));
  }

  metadata(_: Job, path: string[], start: number, end: number): ReturnType<typeof metadataRows> {
    return metadataRows(this.#desk.inspection.metadata, path, start, end);
  }

  recordRows(_: Job, start: number, end: number): Promise<RecordRow[]> {
    return this.#desk.reading(() => this.#records.rows(start, end));
  }

  findRecord(_: Job, key: string): number | undefined {
    return this.#records.find(key);
  }

  record(_: Job, record: number): Promise<RecordDetail> {
    return this.#desk.reading(() => recordDetail(this.#records, record));
  }

  recordBytes(_: Job, record: number, offset: number, length: number): Promise<Uint8Array> {
    return this.#desk.reading(async () => readUpTo(await this.#records.payload(record), offset, length));
  }

  recordImage(_: Job, record: number): Promise<NamedBytes | undefined> {
    return this.#desk.reading(() => recordImage(this.#records, record));
  }

  recordPayload(_: Job, record: number): Promise<NamedBytes> {
    return this.#desk.reading(() => recordPayload(this.#records, record));
  }

  recordSizes(_: Job, range?: Interval): Histogram | undefined {
    return sizeHistogram(this.#records, range);
  }

  /** The next scan compares the values. `second` is other files, or another of this drop's checkpoints. */
  compareWith(job: Job, second: Handle[] | number): Promise<void> {
    return this.#desk.compareWith(second, job);
  }

  align(_: Job, alignment: Alignment): Promise<void> {
    return this.#desk.align(alignment);
  }

  stopComparing(): void {
    this.#desk.comparison = undefined;
  }

  pairPage(_: Job, sort: PairSort, start: number, end: number): { start: number; rows: PairRow[]; total: number } {
    const comparison = this.#comparison;
    const rows = sortedPairs(comparison, sort)
      .slice(start, end)
      .map((pair) => pairRow(comparison, pair));
    return { start, rows, total: comparison.pairs.length };
  }

  pairHistograms(job: Job, pair: number, range: Interval | undefined): ReturnType<typeof pairHistograms> {
    return this.#desk.reading(() => pairHistograms(this.#pair(pair), range, job));
  }

  plan(job: Job, request: ConvertRequest): Promise<PlanView> {
    return this.#converter.plan(this.#desk, request, job);
  }

  convert(job: Job, request: ConvertRequest, target: Target): Promise<Converted> {
    return this.#desk.keepingStreams(() =>
      this.#converter.run(this.#desk, request, this.#platform.destination(target), job),
    );
  }

  /** Reads the last conversion's output back. */
  verify(job: Job): Promise<Verdict> {
    return this.#desk.reading(() => this.#converter.verify(job));
  }

  get #desk(): Desk<Handle, Target> {
    return need(this.#opened, 'open file');
  }

  get #table(): TensorTable {
    return need(this.#desk.shown, 'open checkpoint').table;
  }

  get #records(): RecordSet {
    return need(this.#desk.inspection.checkpoint.records, 'record file');
  }

  get #comparison(): Comparison {
    return need(this.#desk.comparison, 'comparison');
  }

  #entry(tensor: number): Entry {
    return need(this.#desk.inspection.entries.at(tensor), 'such tensor');
  }

  #pair(pair: number): Pair {
    return need(this.#comparison.pairs.at(pair), 'such pair');
  }
}
