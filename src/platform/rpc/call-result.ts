import { cancellation } from '../../core/io/job';
import { isAbort, ProblemError, toProblem, type Problem } from '../../core/model/problem';

/** Errors lose their class and fields between threads, so they cross as data. */
export type CallResult<Value> = { value: Value } | { problem: Problem; others?: Problem[] } | { cancelled: true };

export async function resultOf<Value>(work: () => Value | Promise<Value>): Promise<CallResult<Value>> {
  try {
    return { value: await work() };
  } catch (thrown) {
    if (isAbort(thrown)) return { cancelled: true };
    const problem = toProblem(thrown, 'The checkpoint');
    return thrown instanceof ProblemError && thrown.others.length > 0
      ? { problem, others: thrown.others }
      : { problem };
  }
}

export function valueOf<Value>(result: CallResult<Value>): Value {
  if ('value' in result) return result.value;
  throw 'problem' in result ? new ProblemError(result.problem, result.others) : cancellation();
}
