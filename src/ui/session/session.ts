import { create } from 'zustand';
import type { SessionClient } from '../../client/session-client';
import { isAbort } from '../../core/model/problem';
import { clientsOf, INITIAL_SESSION, reduce, type Session, type SessionEvent } from './machine';
import { queries } from './queries';

export const useSession = create<Session>(() => INITIAL_SESSION);

/** The only way in which the state changes. It lets go of all that the new state has no use for. */
export function dispatch(event: SessionEvent): void {
  const before = useSession.getState();
  const after = reduce(before, event);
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

/** Undefined for a cancellation, which is no failure. */
export function failureOf(thrown: unknown): string | undefined {
  if (isAbort(thrown)) return undefined;
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function showFailure(thrown: unknown): void {
  if (!isAbort(thrown)) dispatch({ type: 'failure-changed', failure: failureOf(thrown) });
}

export function dismissFailure(): void {
  dispatch({ type: 'failure-changed' });
}
