// The one place that decides what an error becomes in the page.
import { isAbort, ProblemError, type Problem } from '../../core/model/problem';

export type Outcome<Value> =
  | { status: 'done'; value: Value; failure?: undefined }
  | { status: 'cancelled'; error: unknown; value?: undefined; failure?: undefined }
  | { status: 'failed'; error: unknown; failure: string; value?: undefined };

/** The sentence for the user. A cancellation has none. */
export function failureOf(thrown: unknown): string | undefined {
  if (isAbort(thrown)) return undefined;
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** The engine's account of an error, for a view that offers a remedy. */
export function problemOf(thrown: unknown): Problem | undefined {
  return thrown instanceof ProblemError ? thrown.problem : undefined;
}

/** Never rejects. */
export async function outcomeOf<Value>(work: () => Promise<Value>): Promise<Outcome<Value>> {
  try {
    return { status: 'done', value: await work() };
  } catch (error) {
    const failure = failureOf(error);
    return failure === undefined ? { status: 'cancelled', error } : { status: 'failed', error, failure };
  }
}
