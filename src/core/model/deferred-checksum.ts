import type { Job } from '../io/job';

/** A stored checksum that no read of a tensor checks, as it covers more than one, or none. A scan gives it a pass of its own. */
export interface DeferredChecksum {
  /** The same whenever the same files are opened, and unique among them. It has the file's path in double quotes. */
  key: string;
  /** As stored. */
  bytes: number;
  /** Throws a ProblemError unless the checksum matches. */
  verify(job: Pick<Job, 'step'>): Promise<void>;
}
