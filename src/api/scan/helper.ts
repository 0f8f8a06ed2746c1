import type { Job, JobState, Progress } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { RpcClient, type CallOptions, type Task } from '../../platform/rpc/rpc-client';
import type { Transport } from '../../platform/rpc/transport';
import { Inspection } from '../open/inspection';
import { open } from '../open/open';
import { withFiles } from '../open/origin';
import { scanBatch, scanConfirmedShare, type ScanTask } from './batch';
import type { TensorScan } from './scan-tensor';
import type { Share, ShareScan } from './shared-tensor';

/** Slices are closures and cannot cross threads, so a helper opens the checkpoint for itself from this. */
interface CheckpointId<Ref> {
  refs: Ref[];
  format: string;
  /** Its first file's path. Two checkpoints can share a name. */
  root?: string;
  joins?: boolean;
  outline: string;
}

/** Only its own files are named, so that a helper need not search the whole drop again. */
export function idOf(inspection: Inspection): CheckpointId<FileRef> {
  const { paths, origin, found } = inspection;
  const refs = paths.flatMap((path) => origin.refOf(path) ?? []);
  return {
    refs,
    format: found.format.id,
    root: found.roots.at(0)?.path,
    joins: found.joins,
    outline: outlineOf(inspection),
  };
}

/** Tensors are asked for by position, so a helper that sees another listing must not take part. */
function outlineOf({ checkpoint, all }: Inspection): string {
  return [checkpoint.tensors, all, checkpoint.files, checkpoint.problems].map(({ length }) => length).join();
}

interface Done<Result> {
  result: Result;
  progress: Progress;
}

/** The service of a helper thread. It serves one scan at a time, and can then be used for the next. */
export class ScanHelper<Ref extends FileRef = FileRef> {
  readonly #platform: Platform<Ref>;
  #opening: Promise<Inspection[]> = Promise.resolve([]);

  constructor(platform: Platform<Ref>) {
    this.#platform = platform;
  }

  /** The first checkpoint is the one to scan, and any second holds its partners. */
  async open(job: Job, checkpoints: CheckpointId<Ref>[]): Promise<void> {
    this.#opening = Promise.all(checkpoints.map((id) => this.#reopen(id, job)));
    await this.#opening;
  }

  scan(job: Job, tasks: ScanTask[]): Promise<Done<TensorScan[]>> {
    return this.#working(job, (inspections) => scanBatch(inspections[0], inspections.at(1), tasks, job));
  }

  scanShare(job: Job, id: number, share: Share): Promise<Done<ShareScan>> {
    return this.#working(job, ([inspection]) => scanConfirmedShare(inspection, id, share, job));
  }

  async #working<Result>(job: Job, work: (inspections: Inspection[]) => Promise<Result>): Promise<Done<Result>> {
    const inspections = await this.#opening;
    const origins = inspections.map(({ origin }) => origin);
    return { result: await withFiles(origins, () => work(inspections)), progress: job.progress };
  }

  async #reopen({ refs, root, format, joins, outline }: CheckpointId<Ref>, job: Job): Promise<Inspection> {
    const catalog = await open(this.#platform, refs, job);
    const index = catalog.discovery.found.findIndex(
      (found) => found.roots.at(0)?.path === root && found.format.id === format && found.joins === joins,
    );
    const inspection = index < 0 ? undefined : await catalog.require(index);
    if (!inspection || outlineOf(inspection) !== outline) throw new Error(`${root} was not found again`);
    return inspection;
  }
}

/** The near end of a `ScanHelper`. Its work counts as the job's, and follows the job's pauses. */
export class BorrowedHelper {
  readonly #client: RpcClient<ScanHelper>;
  readonly #job: Job;

  constructor(thread: Transport, inspections: Inspection[], job: Job) {
    this.#client = new RpcClient(thread);
    this.#job = job;
    // Each batch meets its failure again.
    this.#client.call('open', [inspections.map(idOf)]).catch(() => {});
  }

  scan(tasks: ScanTask[]): Promise<TensorScan[]> {
    return this.#follow((options) => this.#client.start('scan', [tasks], options));
  }

  scanShare(id: number, share: Share): Promise<ShareScan> {
    return this.#follow((options) => this.#client.start('scanShare', [id, share], options));
  }

  async #follow<Result>(start: (options: CallOptions) => Task<Done<Result>>): Promise<Result> {
    const job = this.#job;
    let counted: Progress = { done: 0, total: 0 };
    const onProgress = (progress: Progress): void => {
      job.expect(progress.total - counted.total);
      job.step(progress.done - counted.done).catch(() => {});
      counted = progress;
    };
    const task = start({ onProgress });
    const follow = (state: JobState): void =>
      state === 'cancelled' ? task.cancel() : task.setPaused(state === 'paused');
    const { result, progress } = await job.followedBy(follow, task.result);
    onProgress(progress);
    return result;
  }

  giveBack(): void {
    this.#client.close();
  }
}
