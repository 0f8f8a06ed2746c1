import { expose } from 'comlink';
import type { JobState, Progress } from '../src/core/job';
import { outcomeOf, type Outcome } from '../src/core/outcome';
import type { DroppedFile } from '../src/engine/dispatcher';
import type { CheckpointId } from '../src/engine/platform';
import type { ScanTask } from '../src/engine/scan-batch';
import { HelperScanner } from '../src/engine/scan-helper';
import type { TensorScan } from '../src/engine/scan-tensor';
import { browserFile } from './browser-file';

let scanner: HelperScanner<DroppedFile>;

const api = {
  open(checkpoints: CheckpointId<DroppedFile>[], onWork: (more: Progress) => void): void {
    scanner = new HelperScanner(checkpoints, browserFile, onWork);
  },
  scan(tasks: ScanTask[]): Promise<Outcome<TensorScan[]>> {
    return outcomeOf(() => scanner.scan(tasks));
  },
  control(state: JobState): void {
    scanner.control(state);
  },
};

export type HelperApi = typeof api;

expose(api);
