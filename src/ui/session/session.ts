import { create } from 'zustand';
import type { SessionClient } from '../../client/session-client';
import { cancelJob } from './jobs';
import { clientsOf, INITIAL_SESSION, reduce, type Session, type SessionEvent } from './machine';
import { failureOf } from './outcome';
import { dismissNotice } from './page';
import { queries } from './queries';
import { PER_EPOCH, useView } from './view';

export const useSession = create<Session>(() => INITIAL_SESSION);

/** The only way in which the state changes. It releases whatever the new state does not need. */
export function dispatch(event: SessionEvent): void {
  const before = useSession.getState();
  const after = reduce(before, event);
  if (after.epoch !== before.epoch) {
    cancelJob('dataset');
    cancelJob('probe');
    dismissNotice();
    useView.setState(PER_EPOCH);
  }
  useSession.setState(after, true);
  if (after.epoch !== before.epoch) queries.clear();
  for (const client of clientsOf(before)) if (!clientsOf(after).includes(client)) client.close();
}

/** The session of the files that are open. */
export function currentClient(): SessionClient {
  const { source } = useSession.getState();
  if (!source) throw new DOMException('The files were closed', 'AbortError');
  return source.client;
}

export function showFailure(thrown: unknown): void {
  const failure = failureOf(thrown);
  if (failure !== undefined) dispatch({ type: 'failure-changed', failure });
}

export function dismissFailure(): void {
  dispatch({ type: 'failure-changed' });
}
