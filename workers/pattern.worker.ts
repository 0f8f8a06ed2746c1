import { expose } from 'comlink';
import { resultOf, type CallResult } from '../src/core/io/call-result';
import { applyPattern } from '../src/platform/pattern';
import type { PatternRequest } from '../src/platform/platform';

const api = {
  /** Answers once the worker has loaded. */
  ready(): void {},
  apply: (request: PatternRequest): Promise<CallResult<(string | null)[]>> => resultOf(() => applyPattern(request)),
};

export type PatternApi = typeof api;

expose(api);
