// Statistics and exports of a selected part of a tensor.
import type { Stats } from '../../analysis/statistics/summary';
import type { Job } from '../../core/io/job';
import type { Selection } from '../../core/model/selection';
import type { SessionState } from '../state';
import * as views from '../views/tensor/selection';
import { viewedTensor, type TensorView } from '../views/tensor/tensor';

export function selectionStats(state: SessionState, job: Job, view: TensorView, selection: Selection): Promise<Stats> {
  return state.reading(() => views.selectionStats(viewedTensor(state, view), selection, job));
}

export function selectionNumbers(
  state: SessionState,
  _: Job,
  view: TensorView,
  selection: Selection,
): ReturnType<typeof views.selectionNumbers> {
  return state.reading(() => views.selectionNumbers(viewedTensor(state, view), selection));
}

export function selectionAsText(
  state: SessionState,
  _: Job,
  view: TensorView,
  selection: Selection,
  form: views.TextForm,
): Promise<string> {
  return state.reading(() => views.selectionAsText(viewedTensor(state, view), selection, form));
}

export function selectionAsNpy(
  state: SessionState,
  job: Job,
  view: TensorView,
  selection: Selection,
): ReturnType<typeof views.selectionAsNpy> {
  return state.reading(() => views.selectionAsNpy(viewedTensor(state, view), selection, job));
}

export function differenceAsText(state: SessionState, _: Job, pair: number, selection: Selection): Promise<string> {
  return state.reading(() => views.differenceAsText(state.pair(pair), selection));
}
