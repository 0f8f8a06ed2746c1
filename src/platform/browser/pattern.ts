import type { Job } from '../../core/io/job';
import type { ProblemError } from '../../core/model/problem';
import { MAX_PATTERN_MS, patternTooSlow, type PatternRequest } from '../pattern';
import { RpcClient } from '../rpc/rpc-client';
import { workerTransport } from './worker';

export interface PatternService {
  /** Answers once the worker has loaded. */
  ready(): void;
  apply(job: Job, request: PatternRequest): (string | null)[];
}

/** Only ending its thread stops a regular expression, so each gets its own. */
export async function applyPatternApart(request: PatternRequest): Promise<(string | null)[]> {
  const worker = new Worker(new URL('../../../workers/pattern.worker.ts', import.meta.url), { type: 'module' });
  let failure: ProblemError | undefined;
  const client = new RpcClient<PatternService>(workerTransport(worker), (reason) => (failure = reason));
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await client.call('ready', []);
    timer = setTimeout(() => {
      failure = patternTooSlow();
      client.close();
    }, MAX_PATTERN_MS);
    return await client.call('apply', [request]);
  } catch (thrown) {
    throw failure ?? thrown;
  } finally {
    clearTimeout(timer);
    client.close();
  }
}
