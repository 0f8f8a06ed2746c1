import { expose } from 'comlink';
import { outcomeOf, type Outcome } from '../src/core/outcome';
import { applyPattern } from '../src/engine/pattern';
import type { PatternRequest } from '../src/engine/platform';

const api = {
  /** Answers once the worker has loaded. */
  ready(): void {},
  apply: (request: PatternRequest): Promise<Outcome<(string | null)[]>> => outcomeOf(() => applyPattern(request)),
};

export type PatternApi = typeof api;

expose(api);
