import type { Job } from '../core/io/job';
import type { Platform } from '../platform/platform';
import * as opening from './methods/opening';
import type * as rest from './methods/rest';
import * as table from './methods/table';
import { SessionState } from './state';

export const FIRST_METHODS = { ...opening, ...table };

/** A session for a page, which has less code to wait for before its first drop. */
export function startSession(platform: Platform): {
  first: Bound<typeof FIRST_METHODS>;
  loadRest: () => Promise<Bound<typeof rest>>;
} {
  const state = new SessionState(platform);
  return { first: bound(FIRST_METHODS, state), loadRest: async () => bound(await import('./methods/rest'), state) };
}

/** Each method is a function of the state and a job, and then takes and gives only data that can cross between threads. */
export type Bound<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (state: SessionState, job: Job, ...args: infer Args) => infer Result
    ? (job: Job, ...args: Args) => Result
    : never;
};

export function bound<Methods extends Record<string, (state: SessionState, ...args: never[]) => unknown>>(
  methods: Methods,
  state: SessionState,
): Bound<Methods> {
  const entries = Object.entries(methods).map(([name, method]) => [name, method.bind(undefined, state)]);
  return Object.fromEntries(entries) as Bound<Methods>;
}
