import type { Job, JobState, Progress } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { RpcClient, type CallOptions, type Task } from '../../platform/rpc/rpc-client';
import type { Transport } from '../../platform/rpc/transport';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { scanBatch, scanConfirmedShare } from './batch';
import { HandedCheckpoint, idOf, tensorIdOf, type CheckpointId, type TensorId } from './handover';
import { packScans, unpackScans, type PackedScans } from './packed-scans';
import type { TensorScan } from './scan-tensor';
import type { Share, ShareScan } from './shared-tensor';

interface Done<Result> {
  result: Result;
  progress: Progress;
}

/** The service of a helper thread. It serves one scan at a time, and can then be used for the next. */
export class ScanHelper<Ref extends FileRef = FileRef> {
  readonly #platform: Platform<Ref>;
  #sides: HandedCheckpoint<Ref>[] = [];

  constructor(platform: Platform<Ref>) {
    this.#platform = platform;
  }

  /** The first checkpoint is the one to scan, and any second holds its partners. */
  open(_: Job, checkpoints: CheckpointId<Ref>[]): void {
    this.#sides = checkpoints.map((id) => new HandedCheckpoint(this.#platform, id));
  }

  async scan(
    job: Job,
    tensors: TensorId[],
    baseline: [place: number, partner: TensorId][] = [],
  ): Promise<Done<PackedScans>> {
    const [own, other] = [this.#sides[0], this.#sides.at(1)];
    const batch = await own.subjectsOf(tensors);
    const others = (await other?.subjectsOf(baseline.map(([, partner]) => partner))) ?? [];
    const byPlace = new Map(baseline.map(([place], at) => [place, others[at]]));
    return this.#working(job, async () =>
      packScans(await scanBatch(own, batch, job, other && { side: other, byPlace })),
    );
  }

  async scanShare(job: Job, tensor: TensorId, share: Share): Promise<Done<ShareScan>> {
    const [own] = this.#sides;
    const [subject] = await own.subjectsOf([tensor]);
    return this.#working(job, () => scanConfirmedShare(own, subject, share, job));
  }

  async #working<Result>(job: Job, work: () => Promise<Result>): Promise<Done<Result>> {
    return {
      result: await withFiles(
        this.#sides.flatMap(({ origins }) => origins),
        work,
      ),
      progress: job.progress,
    };
  }
}

/** The near end of a `ScanHelper`. Its work counts as the job's, and follows the job's pauses. */
export class BorrowedHelper {
  readonly #client: RpcClient<ScanHelper>;
  readonly #sides: OpenCheckpoint[];
  readonly #job: Job;

  constructor(thread: Transport, checkpoints: OpenCheckpoint[], job: Job) {
    this.#client = new RpcClient(thread);
    this.#sides = checkpoints;
    this.#job = job;
    // Each batch meets its failure again.
    this.#client.call('open', [checkpoints.map(idOf)]).catch(() => {});
  }

  /** `partners` are by their tensors' places in the batch. */
  scan(batch: Entry[], baseline: Map<number, Entry>): Promise<TensorScan[]> {
    const [own, other] = this.#sides;
    const tensors = batch.map((entry) => tensorIdOf(own, entry));
    const others = Array.from(baseline, ([place, entry]): [number, TensorId] => [place, tensorIdOf(other, entry)]);
    return this.#follow((options) => this.#client.start('scan', [tensors, others], options)).then(unpackScans);
  }

  scanShare(entry: Entry, share: Share): Promise<ShareScan> {
    return this.#follow((options) =>
      this.#client.start('scanShare', [tensorIdOf(this.#sides[0], entry), share], options),
    );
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
