import { expose } from 'comlink';
import type { JobState } from '../src/core/job';
import { outcomeOf, type Outcome } from '../src/core/outcome';
import type { DroppedFile } from '../src/engine/dispatcher';
import type { CheckpointId } from '../src/engine/platform';
import { HelperScanner } from '../src/engine/scan-helper';
import type { TensorScan } from '../src/engine/scan-tensor';
import { browserFile } from './browser-file';

let scanner: HelperScanner;

const api = {
  open(files: DroppedFile[], checkpoint: CheckpointId): void {
    scanner = new HelperScanner(files.map(browserFile), checkpoint);
  },
  scan(tensors: number[], onWork: (amount: number) => void): Promise<Outcome<TensorScan[]>> {
    return outcomeOf(() => scanner.scan(tensors, onWork));
  },
  control(state: JobState): void {
    scanner.control(state);
  },
};

export type HelperApi = typeof api;

expose(api);
