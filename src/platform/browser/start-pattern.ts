import { wrap } from 'comlink';
import { valueOf } from '../../core/io/call-result';
import { error, ProblemError } from '../../core/model/problem';
import type { PatternRequest } from '../platform';
import { crashOf } from './crash';
import type { PatternApi } from '../../../workers/pattern.worker';

const MAX_SECONDS = 3;

/** A regular expression can backtrack for ever, and only ending its thread stops it. So each gets its own. */
export async function applyPatternApart(request: PatternRequest): Promise<(string | null)[]> {
  const worker = new Worker(new URL('../../../workers/pattern.worker.ts', import.meta.url), { type: 'module' });
  const remote = wrap<PatternApi>(worker);
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await Promise.race([remote.ready(), crashOf(worker)]);
    const tooSlow = new Promise<never>((_, reject) => {
      const message = `The regular expression was stopped at the limit of ${MAX_SECONDS} seconds. Avoid nested repeats such as (a+)+.`;
      timer = setTimeout(() => reject(new ProblemError(error('limit', message))), MAX_SECONDS * 1000);
    });
    return valueOf(await Promise.race([remote.apply(request), tooSlow]));
  } finally {
    clearTimeout(timer);
    worker.terminate();
  }
}
