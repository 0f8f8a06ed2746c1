// The views of one tensor, which is named by its id.
import { aligned } from '../../api/compare/pair';
import type { Finding } from '../../analysis/findings/findings';
import type { Spectrum } from '../../analysis/matrix/singular-values';
import type { Interval } from '../../analysis/statistics/distribution';
import type { HeatPicture, HeatRequest } from '../../analysis/statistics/heat';
import type { Histogram } from '../../analysis/statistics/histogram';
import type { Summary } from '../../analysis/statistics/summary';
import { withFiles } from '../../api/open/origin';
import { valueFindings } from '../../api/scan/findings';
import { histogramOf } from '../../api/values/histogram';
import { numbersOf } from '../../api/values/numbers';
import { spectrumOf, type PlaneBox } from '../../api/values/spectrum';
import type { Job } from '../../core/io/job';
import type { Box, Shape } from '../../core/model/box';
import type { Notation } from '../../core/text/notation';
import { need, type SessionState } from '../state';
import {
  differenceReader,
  exactValuesOf,
  findCell as findCellIn,
  findExtreme as findExtremeIn,
  findChannel,
  findNaNInChannels,
  type Extreme,
  heatOf,
} from '../views/tensor/cell-search';
import { channelRankings } from '../views/tensor/matrix';
import {
  cellsOf,
  detailOf,
  placesOf,
  summaryOf,
  type SlicePlace,
  type TensorDetail,
  type TensorView,
  viewedTensor,
} from '../views/tensor/tensor';

/** A tensor's values, or the difference of a pair's. `serial` tells one comparison's pairs from the next one's. */
export type HeatSource = TensorView | { pair: number; serial: number };

export function tensor(state: SessionState, _: Job, id: number): TensorDetail {
  return detailOf(state.checkpoint, state.entry(id));
}

export async function python(state: SessionState, _: Job, id: number): Promise<string | undefined> {
  const [entry, { found, origin }] = [state.entry(id), state.checkpoint];
  // The libraries open files on disk, and neither a URL nor a member of an archive.
  const isOnDisk = ({ path }: { path: string }): boolean => {
    const ref = origin.refOf(path);
    return ref !== undefined && !origin.platform.addressOf(ref)?.includes('://');
  };
  const { pythonFor } = await import('../../formats/python-loader');
  return entry.recipe || !found.roots.every(isOnDisk) ? undefined : pythonFor(found.format, entry.tensor, found);
}

export function slicePlaces(
  state: SessionState,
  job: Job,
  id: number,
  start: number,
  end: number,
): Promise<SlicePlace[]> {
  return state.reading(() => placesOf(state.entry(id), start, end, job));
}

export function summary(state: SessionState, job: Job, id: number): Promise<Summary | undefined> {
  const { checkpoint } = state;
  return withFiles([checkpoint.origin], () => summaryOf(checkpoint, state.entry(id), job));
}

export function histogram(state: SessionState, job: Job, id: number, range: Interval): Promise<Histogram> {
  return state.reading(() => histogramOf(state.entry(id), range, job));
}

export function cells(
  state: SessionState,
  _: Job,
  id: number,
  box: Box,
  { shape, notation = 'exact' }: { shape?: Shape; notation?: Notation } = {},
): ReturnType<typeof cellsOf> {
  return state.reading(() => cellsOf(viewedTensor(state, { tensor: id, shape }), box, notation));
}

export function findCell(
  state: SessionState,
  job: Job,
  id: number,
  test: NonNullable<Finding['cells']>,
  from: Shape | undefined,
  step: 1 | -1,
): Promise<Shape | undefined> {
  if (typeof test === 'object' && 'channelsOf' in test) {
    const entry = state.entry(id);
    const finding = need(
      valueFindings(entry).find(({ kind }) => kind === test.channelsOf),
      'such finding',
    );
    if (finding.kind === 'nan') return state.reading(() => findNaNInChannels(entry.tensor, finding, from, step, job));
    return Promise.resolve(findChannel(entry.tensor, finding, from, step));
  }
  return state.reading(() => findCellIn(state.entry(id).tensor, test, from, step, job));
}

export function heat(state: SessionState, job: Job, source: HeatSource, request: HeatRequest): Promise<HeatPicture> {
  const read = 'tensor' in source ? numbersOf(viewedTensor(state, source)) : differenceReader(state.pair(source.pair));
  return state.reading(() => heatOf(read, request, job));
}

export function findExtreme(
  state: SessionState,
  job: Job,
  source: HeatSource,
  extreme: Extreme,
): Promise<Shape | undefined> {
  const searched = 'tensor' in source ? viewedTensor(state, source) : aligned(state.pair(source.pair), 'b');
  const read = 'tensor' in source ? exactValuesOf(searched) : differenceReader(state.pair(source.pair));
  return state.reading(() => findExtremeIn(read, searched.shape, extreme, job));
}

export function channels(
  state: SessionState,
  job: Job,
  id: number,
  plane: PlaneBox,
): ReturnType<typeof channelRankings> {
  return state.reading(() => channelRankings(state.checkpoint, state.entry(id), plane, job));
}

export function spectrum(state: SessionState, job: Job, id: number, plane: PlaneBox): Promise<Spectrum> {
  const entry = state.entry(id);
  return state.reading(async () => {
    if (!entry.scanned) await summaryOf(state.checkpoint, entry, job);
    return spectrumOf(entry, plane, job);
  });
}
