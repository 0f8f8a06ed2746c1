import { expect, test } from 'vitest';
import { missingFile, ProblemError } from '../../core/model/problem';
import { resultOf, valueOf } from './call-result';

test('every reason for a failure crosses between threads', async () => {
  const [problem, ...others] = ['a', 'b', 'c'].map((path) => missingFile(path, 'the model'));
  const result = structuredClone(await resultOf(() => Promise.reject(new ProblemError(problem, others))));
  expect(() => valueOf(result)).toThrow(expect.objectContaining({ problem, others }));
});
