import type { TensorAtStep } from '../../analysis/history/series';
import type { Job } from '../../core/io/job';
import { historyOf } from '../run-history';
import type { SessionState } from '../state';
import { eventsOfGroup, historyView, type EventGroup, type HistoryQuery, type HistoryView } from '../views/history';

/** Goes on from where a cancelled call stopped. */
export function readHistory(state: SessionState, job: Job): Promise<void> {
  return historyOf(state).read(job);
}

export function historyMap(state: SessionState, _: Job, query: HistoryQuery): HistoryView {
  return historyView(historyOf(state), query);
}

export function historyEvents(
  state: SessionState,
  _: Job,
  group: EventGroup['key'],
  count: number,
): ReturnType<typeof eventsOfGroup> {
  return eventsOfGroup(historyOf(state), group, count);
}

/** For each step. Null where it has no such tensor, or is not yet read. */
export function tensorHistory(state: SessionState, _: Job, name: string): (TensorAtStep | null)[] {
  return historyOf(state).steps.map(({ tensors }) => tensors?.get(name, true) ?? null);
}
