// Every long job of the page runs here, under a name by which any view can show its progress or cancel it.
import { create } from 'zustand';
import type { Task } from '../../client/session-client';
import type { JobOptions, Progress } from '../../core/io/job';
import { outcomeOf, type Outcome } from './outcome';

/** Progress is shown at this interval, as each update redraws a view and takes time from the job. */
const TICK_MS = 250;

export type JobName =
  | 'open'
  | 'scan'
  | 'history'
  | 'dataset'
  | 'choose-model'
  | 'probe'
  | 'report'
  | 'convert'
  | 'verify'
  | `answer ${string}`;

interface Controls extends Partial<Pick<Task<unknown>, 'setPaused'>> {
  cancel(): void;
  isScan?: boolean;
}

interface RunningJob {
  controls: Controls;
  progress?: Progress;
}

interface Options {
  /** The scan's Pause and Cancel buttons apply to it. */
  isScan?: boolean;
  /** Called at every tick, even without new progress. The next tick waits for it. */
  onTick?: (progress: Progress | undefined) => unknown;
}

const useJobs = create<Partial<Record<JobName, RunningJob>>>(() => ({}));

/** Undefined unless the job is running. */
export function useJob(name: JobName): Pick<RunningJob, 'progress'> | undefined {
  return useJobs((jobs) => jobs[name]);
}

export function useProgress(name: JobName): Progress | undefined {
  return useJobs((jobs) => jobs[name]?.progress);
}

export function cancelJob(name: JobName): void {
  useJobs.getState()[name]?.controls.cancel();
}

export function scanJobs(): Controls[] {
  return Object.values(useJobs.getState()).flatMap((job) => (job?.controls.isScan ? job.controls : []));
}

/** `start` passes its options on to its calls, and returns a Task if the job can be paused. It replaces any job of that name. */
export async function runJob<Value>(
  name: JobName,
  start: (options: Required<JobOptions>) => Promise<Value> | Task<Value>,
  { isScan, onTick }: Options = {},
): Promise<Outcome<Value>> {
  const cancelling = new AbortController();
  const controls: Controls = { cancel: () => cancelling.abort(), isScan };
  const entry = (): RunningJob | undefined => useJobs.getState()[name];
  const isListed = (): boolean => entry()?.controls === controls;
  let progress: Progress | undefined;
  const tick = async (): Promise<void> => {
    if (!isListed()) return;
    if (progress !== entry()?.progress) useJobs.setState({ [name]: { controls, progress } });
    // Whatever makes a tick fail also ends the job, which reports it.
    await outcomeOf(async () => onTick?.(progress));
    setTimeout(() => void tick(), TICK_MS);
  };
  useJobs.setState({ [name]: { controls } });
  setTimeout(() => void tick(), TICK_MS);

  const outcome = await outcomeOf(() => {
    const work = start({ signal: cancelling.signal, onProgress: (latest) => (progress = latest) });
    if (work instanceof Promise) return work;
    controls.setPaused = (paused) => work.setPaused(paused);
    controls.cancel = () => work.cancel();
    return work.result;
  });
  if (isListed()) useJobs.setState(({ [name]: _ended, ...others }) => others, true);
  return outcome;
}
