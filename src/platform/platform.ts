import type { Destination } from '../convert/save';
import type { InputFile } from '../core/io/file-set';
import type { Job } from '../core/io/job';
import type { OpenSpill } from '../core/io/spill';
import type { FileRef, FileLocation } from './file-ref';
import type { HubAccess } from '../core/remote/hub-address';
import type { PatternRequest } from './pattern';
import type { Transport } from './rpc/transport';
import type { ScanStore } from './scan-store';

/** All that the engine needs from where it runs. `Target` is a place to save to, as the user chose it. */
export interface Platform<Ref extends FileRef = FileRef, Target = unknown> {
  /** What lies at these addresses: URLs, and paths where there is a disk. `hub` overrides the platform's own settings. */
  locate(addresses: string[], job: Job, hub?: HubAccess): Promise<FileLocation<Ref>[]>;
  openFile(ref: Ref): InputFile;
  /** Its URL or its place on disk, where that is known. */
  addressOf(ref: Ref): string | undefined;
  /** Whether to read the file is to download it. */
  isRemote(ref: Ref): boolean;
  destination(target: Target): Destination<Ref>;
  /** Runs a user's regular expression somewhere that it can be stopped. */
  applyPattern(request: PatternRequest): Promise<(string | null)[]>;
  threads: Threads;
  openSpill: OpenSpill;
  /** A folder beside the data that a conversion may be saved in. */
  outputFolder?: string;
  scans?: ScanStore<Ref>;
}

/** The threads that help with a scan, beside the caller's own. */
export interface Threads {
  /** How many stretches of a file each thread should read at once. */
  streamsEach: number;
  /** As many as are free, up to `max`. Closing one gives it back. */
  borrow(max: number): Transport[];
}

export const NO_THREADS: Threads = { streamsEach: 1, borrow: () => [] };
