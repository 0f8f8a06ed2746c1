import { expect, test } from 'vitest';
import { parsePart } from './part';

const slurm = ({ step, ...variables }) =>
  parsePart(
    'slurm',
    Object.fromEntries(Object.entries(variables).map(([name, value]) => [`SLURM_${name}`, String(value)])),
    () => step,
  );
const ARRAY = {
  JOB_ID: 7,
  ARRAY_TASK_ID: 7,
  ARRAY_TASK_MIN: 1,
  ARRAY_TASK_MAX: 10,
  ARRAY_TASK_COUNT: 4,
  ARRAY_TASK_STEP: 3,
};

test.each([
  [{ PROCID: 2, NTASKS: 16 }, 2, 16],
  [{ ARRAY_TASK_ID: 3, ARRAY_TASK_MIN: 1, ARRAY_TASK_COUNT: 4 }, 2, 4],
  [{ ...ARRAY, PROCID: 0, NTASKS: 8 }, 2, 4],
  [{ ...ARRAY, STEP_ID: 0, PROCID: 1, NTASKS: 8, STEP_NUM_TASKS: 2, step: '0' }, 5, 8],
  // The array was submitted from inside srun.
  [{ ...ARRAY, STEP_ID: 0, PROCID: 0, STEP_NUM_TASKS: 2, step: 'batch' }, 2, 4],
  [{ ...ARRAY, STEP_ID: 0, PROCID: 0, STEP_NUM_TASKS: 2 }, 2, 4],
])('%j is share %i of %i', (variables, index, count) => expect(slurm(variables)).toEqual({ index, count }));

test.each([
  [{}, 'not running under srun'],
  [{ JOB_ID: 7, PROCID: 0, NTASKS: 8 }, 'not running under srun'],
  [{ ...ARRAY, ARRAY_TASK_COUNT: 3 }, 'has gaps'],
  [{ PROCID: 4, NTASKS: 4 }, "do not give a task's number"],
])('%j is refused', (variables, words) => expect(() => slurm(variables)).toThrow(words));

test.each(['4/4', '1', '-1/2', '0/0', '1.5/3'])('%s is refused', (text) =>
  expect(() => parsePart(text, {})).toThrow('counts from 0'),
);
