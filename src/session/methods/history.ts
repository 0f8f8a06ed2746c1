import type { Moment } from '../../analysis/history/series';
import type { Job } from '../../core/io/job';
import type { SessionState } from '../state';
import { eventsOfGroup, historyView, type EventGroup, type HistoryQuery, type HistoryView } from '../views/history';

/** Goes on from where a cancelled call stopped. */
export function readHistory({ history }: SessionState, job: Job): Promise<void> {
  return history.read(job);
}

export function historyMap({ history }: SessionState, _: Job, query: HistoryQuery): HistoryView {
  return historyView(history, query);
}

export function historyEvents(
  { history }: SessionState,
  _: Job,
  group: Pick<EventGroup, 'kind' | 'step'>,
  count: number,
): ReturnType<typeof eventsOfGroup> {
  return eventsOfGroup(history, group, count);
}

/** For each step. Null where it has no such tensor, or is not yet read. */
export function tensorHistory({ history }: SessionState, _: Job, name: string): (Moment | null)[] {
  return history.steps.map(({ tensors }) => tensors?.get(name) ?? null);
}
