import type { Job } from '../core/io/job';
import type { Platform } from '../platform/platform';
import * as adapter from './methods/adapter';
import * as checkpoint from './methods/checkpoint';
import * as comparison from './methods/comparison';
import * as conversion from './methods/conversion';
import * as history from './methods/history';
import * as opening from './methods/opening';
import * as records from './methods/records';
import * as selection from './methods/selection';
import * as table from './methods/table';
import * as tensor from './methods/tensor';
import { SessionState } from './state';

/** Each is a function of the state and a job, and then takes and gives only data that can cross between threads. */
const METHODS = {
  ...opening,
  ...checkpoint,
  ...table,
  ...tensor,
  ...selection,
  ...records,
  ...comparison,
  ...conversion,
  ...adapter,
  ...history,
};

type Bound<Method> = Method extends (state: SessionState, job: Job, ...args: infer Args) => infer Result
  ? (job: Job, ...args: Args) => Result
  : never;

/** All that a page can ask. */
export type Session = { [Name in keyof typeof METHODS]: Bound<(typeof METHODS)[Name]> };

export function createSession(platform: Platform): Session {
  const state = new SessionState(platform);
  const methods = Object.entries<(state: SessionState, ...args: never[]) => unknown>(METHODS);
  return Object.fromEntries(methods.map(([name, method]) => [name, method.bind(undefined, state)])) as Session;
}
