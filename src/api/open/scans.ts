// What reading has shown about a checkpoint. It is kept apart from the checkpoint, under the identity of the bytes, so a
// file that changes starts with nothing, and one that is opened again has all that was learned before.
import { LRUCache } from 'lru-cache';
import type { Finding } from '../../analysis/findings/findings';
import { Mutex } from '../../core/io/concurrently';
import type { Job } from '../../core/io/job';
import type { Problem } from '../../core/model/problem';
import type { RecordDiscoveries } from '../../core/model/records';
import type { DatasetCheck } from '../records/dataset-check';
import type { TensorScan } from '../scan/scan-tensor';

/** Some 50 MB of summaries, beside those of the checkpoints that are open. */
const MAX_CACHED_TENSORS = 25_000;

const NO_FAULTS: TensorScan['faults'] = [];

/** Tensors go by their entries' ids. Only the functions of `api/scan` write here. */
export class Scans {
  /** Rises with every change, so that what was derived from these can tell that it is stale. */
  revision = 0;
  /** Rises whenever a problem may have come or gone, which is far more seldom. */
  problemRevision = 0;
  /** By id. It is looked up far too often to be a Map. */
  readonly tensors: (TensorScan | undefined)[] = [];
  /** How many `tensors` has. */
  scanned = 0;
  /** The SHA-256 of the tensors that were hashed while they were scanned. These are never saved. */
  readonly hashes = new Map<number, string>();
  /** The keys of the checksums and replicas that took a pass of their own, and the tensors that those vouch for. */
  readonly verified = { keys: new Set<string>(), tensors: new Set<number>() };
  /** Absent until they have been sought. */
  duplicates: Map<number, Finding> | undefined;
  /** What the walk through a record file found. */
  records: RecordDiscoveries | undefined;
  /** Absent until it is asked for, as it reads every record. */
  dataset: DatasetCheck | undefined;
  /** By message. */
  readonly problems = new Map<string, Problem>();
  /** By file. What is in these is not damaged, only not yet read. */
  readonly unreachable = new Map<string | undefined, Problem>();
  /** The job that is reading each tensor now. */
  readonly readers = new Map<number, Job>();
  /** A cancelled scan runs on to its next step, and two walks at once would count records twice. */
  readonly turn = new Mutex();

  setTensor(id: number, scan: TensorScan): void {
    // A gap would make a slow, sparse array of it.
    while (this.tensors.length < id) this.tensors.push(undefined);
    if (!this.tensors[id]) this.scanned++;
    if (scan.faults.length === 0) scan.faults = NO_FAULTS;
    this.tensors[id] = scan;
  }

  addProblem(problem: Problem): void {
    if (problem.code === 'unreachable') this.unreachable.set(problem.file, problem);
    else this.problems.set(problem.message, problem);
    this.changed(true);
  }

  changed(problemsToo = false): void {
    this.revision++;
    if (problemsToo) this.problemRevision++;
  }
}

export class ScanCache {
  readonly #byIdentity = new LRUCache<string, Scans>({ maxSize: MAX_CACHED_TENSORS });

  of(identity: string, tensors: number): Scans {
    const scans = this.#byIdentity.get(identity) ?? new Scans();
    this.#byIdentity.set(identity, scans, { size: tensors + 1 });
    return scans;
  }
}
