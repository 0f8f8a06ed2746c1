import { describe, expect, test } from 'vitest';
import type { SessionClient } from '../../client/session-client';
import type { Overview } from '../../client/types';
import { clientsOf, INITIAL_SESSION, reduce, type Scan, type Session, type SessionEvent } from './machine';

const clientNamed = (name: string) => ({ name }) as unknown as SessionClient;
const overviewOf = (name?: string) => ({ checkpoint: name && { name } }) as Overview;
const progress = { done: 1, total: 2 };

/** Each event belongs to the epoch that it arrives in. */
function after(session: Session, ...events: object[]): Session {
  return events.reduce<Session>(
    (state, event) => reduce(state, { epoch: state.epoch, ...event } as SessionEvent),
    session,
  );
}

const starting = (name: string) => ({ type: 'opening-started', client: clientNamed(name) });
const opened = (name: string, scan: Scan = { status: 'running' }, overview = overviewOf(name)) => ({
  type: 'opened',
  source: { client: clientNamed(name), files: [] },
  overview,
  scan,
});

const scanning = after(INITIAL_SESSION, starting('a'), opened('a'));
const SETTLED = {
  empty: INITIAL_SESSION,
  failed: after(INITIAL_SESSION, starting('a'), opened('a', undefined, overviewOf())),
  scanning,
  offered: after(INITIAL_SESSION, starting('a'), opened('a', { status: 'offered', bytes: 5 })),
  ready: after(scanning, { type: 'scan-finished' }),
};

test('a checkpoint is opened, scanned and ready, and a drop without one has failed', () => {
  expect(Object.values(SETTLED).map(({ phase }) => phase)).toEqual([
    'empty',
    'failed',
    'scanning',
    'scanning',
    'ready',
  ]);
});

describe.each(Object.entries(SETTLED))('an opening that begins when %s', (_, before) => {
  const opening = after(before, starting('b'), { type: 'opening-progressed', progress });

  test('shows nothing of what was open, but keeps its session', () => {
    expect(opening).toMatchObject({ phase: 'opening', progress });
    expect(opening.overview).toBeUndefined();
    expect(clientsOf(opening)).toEqual([...clientsOf(before), clientNamed('b')]);
  });

  test('goes back when cancelled, even after a second has taken its place', () => {
    for (const state of [opening, after(opening, starting('c'))]) {
      expect(after(state, { type: 'opening-cancelled' })).toEqual({ ...before, epoch: state.epoch + 1 });
    }
  });

  test('lets the earlier session go when it ends', () => {
    expect(clientsOf(after(opening, opened('b')))).toEqual([clientNamed('b')]);
    expect(clientsOf(after(opening, { type: 'opening-failed', failure: 'No.' }))).toEqual([]);
    expect(clientsOf(after(opening, { type: 'closed' }))).toEqual([]);
  });

  test('has no effect once it is cancelled or overtaken', () => {
    for (const state of [after(opening, { type: 'opening-cancelled' }), after(opening, starting('c'))]) {
      for (const late of [opened('b'), { type: 'opening-failed' }, { type: 'opening-progressed', progress }]) {
        expect(after(state, { ...late, epoch: opening.epoch })).toBe(state);
      }
    }
  });
});

test("an earlier checkpoint's scan cannot make the next one ready", () => {
  const next = after(scanning, starting('b'), opened('b'));
  expect(after(next, { type: 'scan-finished', epoch: scanning.epoch })).toBe(next);
  expect(after(SETTLED.failed, { type: 'scan-finished' })).toBe(SETTLED.failed);
});

test('progress neither resumes a paused scan nor revives a stopped one', () => {
  const progressed = (scan: Scan) =>
    after(scanning, { type: 'scan-changed', scan }, { type: 'scan-progressed', progress });
  expect(progressed({ status: 'paused' })).toHaveProperty('scan', { status: 'paused', progress });
  expect(progressed({ status: 'stopped' })).toHaveProperty('scan', { status: 'stopped' });
});

test('a failure stays through the opening that it is about, and not into the next', () => {
  const told = after(INITIAL_SESSION, starting('a'), { type: 'failure-changed', failure: 'It crashed.' }, opened('a'));
  expect(told.failure).toBe('It crashed.');
  expect(after(told, starting('b')).failure).toBeUndefined();
});
