import { isAbort, ProblemError, toProblem, type Problem } from '../model/problem';

/** Errors lose their class and fields between threads, so they cross as data. */
export type CallResult<Value> = { value: Value } | { problem: Problem } | { cancelled: true };

export async function resultOf<Value>(work: () => Value | Promise<Value>): Promise<CallResult<Value>> {
  try {
    return { value: await work() };
  } catch (thrown) {
    return isAbort(thrown) ? { cancelled: true } : { problem: toProblem(thrown, 'The checkpoint') };
  }
}

export function valueOf<Value>(outcome: CallResult<Value>): Value {
  if ('value' in outcome) return outcome.value;
  throw 'problem' in outcome
    ? new ProblemError(outcome.problem)
    : new DOMException('The job was cancelled', 'AbortError');
}
