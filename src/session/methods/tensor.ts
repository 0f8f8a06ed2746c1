// The views of one tensor, which is named by its id.
import type { CellTest } from '../../analysis/findings/findings';
import type { Interval } from '../../analysis/statistics/distribution';
import type { HeatPicture, HeatRequest } from '../../analysis/statistics/heat';
import type { Histogram } from '../../analysis/statistics/histogram';
import type { Summary } from '../../analysis/statistics/summary';
import { withFiles } from '../../api/open/origin';
import type { Job } from '../../core/io/job';
import type { Box, Shape } from '../../core/model/box';
import type { SessionState } from '../state';
import { differenceReader, findCell as findCellIn, heatOf, numbersOf } from '../views/cell-search';
import {
  cellsOf,
  detailOf,
  histogramOf,
  placesOf,
  summaryOf,
  type SlicePlace,
  type TensorDetail,
} from '../views/tensor';

/** A tensor's values, or the difference of a pair's. `serial` tells one comparison's pairs from the next one's. */
export type HeatSource = { tensor: number } | { pair: number; serial: number };

export function tensor(state: SessionState, _: Job, id: number): TensorDetail {
  return detailOf(state.entry(id));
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
  const { inspection } = state;
  return withFiles([inspection.origin], () => summaryOf(inspection, state.entry(id), job));
}

export function histogram(state: SessionState, job: Job, id: number, range: Interval): Promise<Histogram> {
  return state.reading(() => histogramOf(state.entry(id), range, job));
}

export function cells(state: SessionState, _: Job, id: number, box: Box): ReturnType<typeof cellsOf> {
  return state.reading(() => cellsOf(state.entry(id), box));
}

export function findCell(
  state: SessionState,
  job: Job,
  id: number,
  test: CellTest,
  from: Shape | undefined,
  step: 1 | -1,
): Promise<Shape | undefined> {
  return state.reading(() => findCellIn(state.entry(id).tensor, test, from, step, job));
}

export function heat(state: SessionState, job: Job, source: HeatSource, request: HeatRequest): Promise<HeatPicture> {
  const read =
    'tensor' in source ? numbersOf(state.entry(source.tensor).tensor) : differenceReader(state.pair(source.pair));
  return state.reading(() => heatOf(read, request, job));
}
