import { readFileSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import type { Part } from '../../api/scan/parts';

type Environment = Record<string, string | undefined>;

/** Reads `I/N` or `slurm`. */
export function parsePart(text: string, environment: Environment, stepOf = runningStep): Part {
  if (text === 'slurm') return slurmPart(environment, stepOf(environment.SLURM_TASK_PID));
  const [, index, count] = (/^(\d+)\/(\d+)$/.exec(text.trim()) ?? []).map(Number);
  if (index < count) return { index, count };
  throw new InvalidArgumentError('Write it as I/N, where I counts from 0 up to N - 1, or as "slurm".');
}

/** The step that a task belongs to, such as `0` or `batch`. Its parent, slurmstepd, has that in its title. */
function runningStep(taskPid = ''): string | undefined {
  try {
    const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${taskPid}/status`, 'utf8'))?.[1];
    return /^slurmstepd: \[\d+\.(\w+)/.exec(readFileSync(`/proc/${parent}/cmdline`, 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}

/** Tasks of srun within the jobs of an array share out that job's share. */
function slurmPart(environment: Environment, step: string | undefined): Part {
  const number = (name: string): number | undefined => {
    const text = environment[`SLURM_${name}`];
    return text === undefined ? undefined : Number(text);
  };
  const job = number('ARRAY_TASK_ID') === undefined ? undefined : arrayPart(number);
  // A batch script has a task's variables too, and one that was submitted from inside srun even has that step's. In doubt,
  // each task of an array's job does all of that job's share, which is slow but leaves nothing out.
  const isStated = number('STEP_ID') !== undefined || number('JOB_ID') === undefined;
  const inStep = isStated && (step === undefined ? !job : step !== 'batch');
  const [index, count] = [number('PROCID'), number('STEP_NUM_TASKS') ?? number('NTASKS')];
  const task = inStep && index !== undefined && count !== undefined ? { index, count } : undefined;
  if (!job && !task) throw new InvalidArgumentError('It is not running under srun, nor in a job array.');
  const [outer, inner] = [job, task].map((part) => part ?? { index: 0, count: 1 });
  const part = { index: outer.index * inner.count + inner.index, count: outer.count * inner.count };
  if ([outer, inner].every((one) => Number.isInteger(one.index) && one.index >= 0 && one.index < one.count))
    return part;
  throw new InvalidArgumentError("Slurm's variables do not give a task's number and the number of tasks.");
}

function arrayPart(number: (name: string) => number | undefined): Part {
  const [id = NaN, min = 0, count = NaN, step = 1] = ['ID', 'MIN', 'COUNT', 'STEP'].map((name) =>
    number(`ARRAY_TASK_${name}`),
  );
  const max = number('ARRAY_TASK_MAX') ?? min + (count - 1) * step;
  if (max !== min + (count - 1) * step) {
    throw new InvalidArgumentError(
      'The job array has gaps, so its jobs cannot tell their shares. Use a range, or --part I/N.',
    );
  }
  return { index: (id - min) / step, count };
}
