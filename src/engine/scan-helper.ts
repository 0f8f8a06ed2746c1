import { FileSet, type InputFile } from '../core/file-set';
import { Job, type JobState } from '../core/job';
import { discover } from './discover';
import { Inspection } from './inspection';
import type { CheckpointId } from './platform';
import { scanEntries } from './scan';
import { scanTensor, type TensorScan } from './scan-tensor';

/** The far end of a `ScanHelper`. */
export class HelperScanner {
  readonly #opening: Promise<Inspection>;
  readonly #job = new Job(() => this.#report());
  #onWork: (amount: number) => void = () => {};
  #reported = 0;

  constructor(inputs: InputFile[], checkpoint: CheckpointId) {
    this.#opening = reopen(new FileSet(inputs), checkpoint);
  }

  async scan(tensors: number[], onWork: (amount: number) => void): Promise<TensorScan[]> {
    const inspection = await this.#opening;
    this.#onWork = onWork;
    const results = await scanEntries(
      inspection,
      tensors.map((id) => inspection.entries[id]),
      ({ tensor }) => scanTensor(tensor, this.#job),
    );
    this.#report();
    return results;
  }

  control(state: JobState): void {
    this.#job.control(state);
  }

  #report(): void {
    this.#onWork(this.#job.progress.done - this.#reported);
    this.#reported = this.#job.progress.done;
  }
}

async function reopen(files: FileSet, { name, format }: CheckpointId): Promise<Inspection> {
  const { found } = await discover(files, new Job());
  const same = found.find((candidate) => candidate.name === name && candidate.format.id === format);
  if (!same) throw new Error(`${name} was not found again`);
  return Inspection.open(same, files);
}
