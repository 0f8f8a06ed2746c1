// A history is read apart from the scan, and goes on while the user turns from step to step.
import { create } from 'zustand';
import type { SessionClient, Task } from '../../client/session-client';
import type { HistoryQuery } from '../../client/types';
import type { Progress } from '../../core/io/job';
import { refreshViews } from '../session/scanning';
import { failureOf, useSession } from '../session/session';

const REFRESH_MS = 500;

export interface HistoryCell {
  tensor: string;
  step: number;
}

interface HistoryState {
  /** What all the rest is about. */
  subject?: { client: SessionClient; track: string };
  status: 'waiting' | 'running' | 'stopped';
  progress?: Progress;
  failure?: string;
  /** Rises whenever there may be more to show. */
  version: number;
  query: HistoryQuery;
  picked?: HistoryCell;
}

const INITIAL: HistoryState = { status: 'waiting', version: 0, query: { statistic: 'std', filter: '', unfolded: [] } };

export const useHistory = create<HistoryState>(() => INITIAL);

let task: Task<void> | undefined;

export function changeHistoryQuery(change: Partial<HistoryQuery>): void {
  useHistory.setState(({ query }) => ({ query: { ...query, ...change } }));
}

/** Lets go of any other run's. */
export function followTrack(track: string): void {
  const client = useSession.getState().source?.client;
  const { subject } = useHistory.getState();
  if (!client || (subject?.client === client && subject.track === track)) return;
  task?.cancel();
  task = undefined;
  useHistory.setState({ ...INITIAL, subject: { client, track } }, true);
}

export async function readHistory(): Promise<void> {
  const { subject, status } = useHistory.getState();
  if (!subject || status === 'running') return;
  let progress: Progress | undefined;
  const own = (task = subject.client.start('readHistory', [], { onProgress: (latest) => (progress = latest) }));
  const show = (change: Partial<HistoryState>): void => {
    if (task === own) useHistory.setState(({ version }) => ({ ...change, version: version + 1 }));
  };
  show({ status: 'running', failure: undefined, progress });
  const timer = setInterval(() => show({ progress }), REFRESH_MS);
  await own.result.then(
    () => show({ status: 'waiting' }),
    (thrown: unknown) => show({ status: 'stopped', failure: failureOf(thrown) }),
  );
  clearInterval(timer);
  // What the steps showed belongs to the header's verdict too.
  if (useSession.getState().phase === 'ready') await refreshViews().catch(() => {});
}

export function cancelHistory(): void {
  task?.cancel();
}
