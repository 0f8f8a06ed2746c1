import type { Job } from '../core/io/job';
import * as opening from './methods/opening';
import * as table from './methods/table';
import type { SessionState } from './state';

export const FIRST_METHODS = { ...opening, ...table };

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
