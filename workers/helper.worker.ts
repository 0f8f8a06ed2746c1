import { expose } from 'comlink';
import type { JobState, Progress } from '../src/core/io/job';
import { resultOf, type CallResult } from '../src/core/io/call-result';
import type { DroppedFile } from '../src/session/dispatcher';
import type { CheckpointId } from '../src/platform/platform';
import type { ScanTask } from '../src/api/scan/batch';
import { HelperScanner } from '../src/api/scan/helper';
import type { TensorScan } from '../src/api/scan/scan-tensor';
import { browserFile } from '../src/platform/browser/file';

let scanner: HelperScanner<DroppedFile>;

const api = {
  open(checkpoints: CheckpointId<DroppedFile>[], onWork: (more: Progress) => void): void {
    scanner = new HelperScanner(checkpoints, browserFile, onWork);
  },
  scan(tasks: ScanTask[]): Promise<CallResult<TensorScan[]>> {
    return resultOf(() => scanner.scan(tasks));
  },
  control(state: JobState): void {
    scanner.control(state);
  },
};

export type HelperApi = typeof api;

expose(api);
