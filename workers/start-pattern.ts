import { wrap } from 'comlink';
import { valueOf } from '../src/core/outcome';
import { error, ProblemError } from '../src/core/problem';
import type { PatternRequest } from '../src/engine/platform';
import { crashOf } from './crash';
import type { PatternApi } from './pattern.worker';

const MOST_SECONDS = 3;

/** A regular expression can backtrack for ever, and only ending its thread stops it. So each gets its own. */
export async function applyPatternApart(request: PatternRequest): Promise<(string | null)[]> {
  const worker = new Worker(new URL('./pattern.worker.ts', import.meta.url), { type: 'module' });
  const remote = wrap<PatternApi>(worker);
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await Promise.race([remote.ready(), crashOf(worker)]);
    const tooSlow = new Promise<never>((_, reject) => {
      const message = `The regular expression was stopped at the limit of ${MOST_SECONDS} seconds. Avoid nested repeats such as (a+)+.`;
      timer = setTimeout(() => reject(new ProblemError(error('limit', message))), MOST_SECONDS * 1000);
    });
    return valueOf(await Promise.race([remote.apply(request), tooSlow]));
  } finally {
    clearTimeout(timer);
    worker.terminate();
  }
}
