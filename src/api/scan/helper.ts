import { FileSet, type InputFile } from '../../core/io/file-set';
import { Job, type JobState, type Progress } from '../../core/io/job';
import { discover } from '../open/discover';
import { Inspection } from '../open/inspection';
import type { CheckpointId } from '../../platform/platform';
import { scanBatch, type ScanTask } from './batch';
import type { TensorScan } from './scan-tensor';

/** The far end of a `ScanHelper`. */
export class HelperScanner<Handle> {
  readonly #opening: Promise<Inspection[]>;
  readonly #job = new Job(() => this.#report());
  readonly #onWork: (more: Progress) => void;

  constructor(
    checkpoints: CheckpointId<Handle>[],
    openFile: (handle: Handle) => InputFile,
    onWork: (more: Progress) => void,
  ) {
    this.#onWork = onWork;
    this.#opening = Promise.all(checkpoints.map((id) => reopen(new FileSet(id.handles.map(openFile)), id)));
  }

  async scan(tasks: ScanTask[]): Promise<TensorScan[]> {
    const [inspection, other] = await this.#opening;
    const results = await scanBatch(inspection, other, tasks, this.#job);
    this.#report();
    return results;
  }

  control(state: JobState): void {
    this.#job.control(state);
  }

  #report(): void {
    this.#onWork({ ...this.#job.progress });
    Object.assign(this.#job.progress, { done: 0, total: 0 });
  }
}

async function reopen(files: FileSet, { name, format }: CheckpointId<unknown>): Promise<Inspection> {
  const { found } = await discover(files, new Job());
  const same = found.find((candidate) => candidate.name === name && candidate.format.id === format);
  if (!same) throw new Error(`${name} was not found again`);
  return Inspection.open(same, files);
}
