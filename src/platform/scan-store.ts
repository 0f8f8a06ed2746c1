import type { FileRef } from './file-ref';

/** Where a file is from, and what changes when its bytes do. */
export interface FileIdentity {
  address: string;
  version: string;
}

/** Where the results of scans are kept, each under a name of its own. */
export interface ScanStore<Ref extends FileRef = FileRef> {
  /** Undefined for a file in which a change could not be noticed. */
  identify(ref: Ref): Promise<FileIdentity | undefined>;
  list(prefix: string, fresh?: boolean): Promise<string[]>;
  read(name: string): Promise<Uint8Array>;
  /** All of it or nothing. Absent for a store that is only read. */
  write?: (name: string, bytes: Uint8Array) => Promise<void>;
  /** Hears of one that cannot be used. `why` ends a sentence that begins with its name. `keep` says that it is valid. */
  reject(name: string, why: string, keep: boolean): Promise<void>;
  /** Hears of what is about to be scanned, for want of a saved scan. */
  noteAbsent(what: string): void;
}
