import type { Destination } from '../convert/save';
import type { InputFile } from '../core/io/file-set';
import type { Job, JobState, Progress } from '../core/io/job';
import type { ScanTask } from '../api/scan/batch';
import type { TensorScan } from '../api/scan/scan-tensor';

/**
 * What the engine needs from where it runs. `Handle` is a file, and `Target` a place to save to, in a form that can be
 * sent to another thread.
 */
export interface Platform<Handle, Target = never> {
  openFile(handle: Handle): InputFile;
  /** Absent where all files are local. */
  network?: Network<Handle>;
  destination(target: Target): Destination<Handle>;
  /** Runs a user's regular expression somewhere that it can be stopped. */
  applyPattern(request: PatternRequest): Promise<(string | null)[]>;
  /** How many threads may help with a scan, beside the engine's own. */
  helpers: number;
  /** The first checkpoint is the one to scan, and any second holds its partners. */
  startHelper(checkpoints: CheckpointId<Handle>[], onWork: (more: Progress) => void): ScanHelper;
}

export interface Network<Handle> {
  /** The files at these URLs, with those that belong with them. */
  locate(urls: string[], job: Job): Promise<Handle[]>;
  /** The file's path, if to read it is to download it. */
  remotePath(handle: Handle): string | undefined;
}

export interface CheckpointId<Handle> {
  /** All the files that it was found among. */
  handles: Handle[];
  name: string;
  format: string;
}

export interface PatternRequest {
  names: string[];
  pattern: string;
  flags: string;
  replacement: string;
}

/** Another thread, which opens the same checkpoint for itself and scans the tensors that it is given. */
export interface ScanHelper {
  scan(tasks: ScanTask[]): Promise<TensorScan[]>;
  control(state: JobState): void;
  close(): void;
}
