// A history is read apart from the scan, and goes on while the user moves from step to step.
import { createJSONStorage, persist } from 'zustand/middleware';
import { createStore } from 'zustand/vanilla';
import type { HistoryQuery, HistoryView } from '../../client/types';
import { cancelJob, runJob } from '../session/jobs';
import { refreshViews } from '../session/scanning';
import { useSession } from '../session/session';
import { INITIAL_HISTORY, useView, type HistoryState } from '../session/view';

export type HistoryCell = NonNullable<HistoryState['picked']>;

/** How the last run was looked at. It lasts as long as the browser's tab, so a reload keeps it. */
const lastView = createStore(
  persist(() => ({ track: '', query: INITIAL_HISTORY.query }), {
    name: 'tensorglass-history',
    storage: createJSONStorage(() => sessionStorage),
  }),
);

/** Where to look for an event. One of the whole run has no tensor, and its step need not have been saved. */
export function cellOf(
  { names, steps }: HistoryView,
  event: { tensor?: string; step: number },
): HistoryCell | undefined {
  const tensor = event.tensor ?? names.at(0);
  const { step } = steps.find((saved) => saved.step >= event.step) ?? steps[steps.length - 1];
  return tensor === undefined ? undefined : { tensor, step };
}

export function changeHistory(change: Partial<HistoryState>): void {
  useView.setState(({ history }) => ({ history: { ...history, ...change } }));
}

export function changeHistoryQuery(change: Partial<HistoryQuery>): void {
  const { subject, query: before } = useView.getState().history;
  const query = { ...before, ...change };
  changeHistory({ query });
  if (subject) lastView.setState({ track: subject.track, query });
}

/** Changes when more steps were read, and when the run's files have changed. */
export function useHistoryVersion(): string {
  return `${useView(({ history }) => history.version)} ${useSession(({ overview }) => overview?.run?.version)}`;
}

/** Stops reading any other run. */
export function followTrack(track: string): void {
  const client = useSession.getState().source?.client;
  const { subject } = useView.getState().history;
  if (!client || (subject?.client === client && subject.track === track)) return;
  cancelJob('history');
  const last = lastView.getState();
  const { query } = last.track === track ? last : INITIAL_HISTORY;
  useView.setState({ history: { ...INITIAL_HISTORY, query, subject: { client, track } } });
}

export async function readHistory(): Promise<void> {
  const { subject, status } = useView.getState().history;
  if (!subject || status === 'running') return;
  const show = (change?: Partial<HistoryState>): void => {
    const { history } = useView.getState();
    if (history.subject === subject) changeHistory({ ...change, version: history.version + 1 });
  };
  show({ status: 'running', failure: undefined });
  const outcome = await runJob('history', (options) => subject.client.with(options).readHistory(), {
    onTick: () => show(),
  });
  show({ status: outcome.status === 'done' ? 'waiting' : 'stopped', failure: outcome.failure });
  // The header's verdict covers the history too.
  if (useSession.getState().phase === 'ready') await refreshViews().catch(() => {});
}
