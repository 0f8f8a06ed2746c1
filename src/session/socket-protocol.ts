// What the page and the launcher agree on, beyond the session's own methods.
import type { PlannedFile } from '../convert/save';
import type { Job } from '../core/io/job';

/** Where the launcher is to put a conversion: in the page's hands, or in the folder of its `--out`. */
export type LauncherTarget = 'page' | 'out';

/** What the launcher asks of the page. All but the first are the steps of a `Destination`. */
export interface PageService {
  filesChanged(): void;
  prepare(job: Job, files: PlannedFile[]): Promise<void>;
  create(job: Job, file: PlannedFile): Promise<void>;
  write(job: Job, chunk: Uint8Array): Promise<void>;
  close(): Promise<void>;
  /** The files, if they can be read back. */
  commit(): Promise<{ path: string; size: number }[] | undefined>;
  discard(): Promise<void>;
  /** Of the last output alone. */
  readBack(job: Job, path: string, offset: number, length: number): Promise<Uint8Array>;
}
