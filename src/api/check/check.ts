// Reads all that a verdict covers. One checkpoint is open at a time, and only its part of the verdict is kept.
import type { Job } from '../../core/io/job';
import { folderOf } from '../../core/io/paths';
import { folderOfCheckpoint } from '../../models/file-names';
import type { Catalog } from '../open/catalog';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { scan } from '../scan/scan';
import { publishedDigests, verifyDigests } from './file-digests';
import type { Part } from './part';
import { keyOfCheckpoint, keyOfFiles, partIn, type Scope } from './scope';
import { checkSideFiles } from './side-files';

export interface CheckOptions {
  /** Reads only indexes and side files. */
  quick?: boolean;
  /** Reads every record too, for broken images and duplicates. */
  dataset?: boolean;
  /** Hashes the tensors in the same pass, for a report that will ask for that. */
  hash?: boolean;
  /** Called for each checkpoint once it is checked, while it is still open. */
  visit?: (checkpoint: OpenCheckpoint) => Promise<void>;
}

/** What an earlier call has checked is not read again, unless it is to be visited. */
export async function check(scope: Scope, job: Job, options: CheckOptions = {}): Promise<void> {
  const { catalog } = scope;
  const { quick = false, dataset, hash, visit } = options;
  await checkFilesBeside(scope, job, quick);
  for (const at of scope.checkpoints) {
    const known = catalog.checked.get(keyOfCheckpoint(catalog, catalog.discovery.found[at]));
    if (known?.at(0)?.progress === 'read' && !visit) continue;
    const checkpoint = await job.abandoning(catalog.borrow(at));
    if (!checkpoint) continue;
    if (!quick) await readWhole(checkpoint, job, hash);
    if (dataset && checkpoint.contents.records && !checkpoint.recordsPending)
      await (await import('../records/check')).checkDataset(checkpoint, job);
    await visit?.(checkpoint);
    keepResult(catalog, checkpoint, quick);
  }
}

/** Every value, and then the SHA-256 of each file that came with one. */
export async function readWhole(checkpoint: OpenCheckpoint, job: Job, hash = false): Promise<void> {
  await scan(checkpoint, job, { hash });
  if (!checkpoint.isInterrupted) await verifyFiles(checkpoint, job);
}

export async function verifyFiles(checkpoint: OpenCheckpoint, job: Job): Promise<void> {
  const { origin, contents } = checkpoint;
  const digests = publishedDigests(
    origin,
    contents.files.map(({ path }) => path),
  );
  for (const problem of await verifyDigests(origin, digests, job)) checkpoint.scans.addProblem(problem);
}

export function keepResult(catalog: Catalog, checkpoint: OpenCheckpoint, quick = false): Part {
  const part = partIn(catalog, checkpoint, quick);
  catalog.checked.set(keyOfCheckpoint(catalog, checkpoint.found), [part]);
  return part;
}

async function checkFilesBeside({ catalog, sideFiles, sums }: Scope, job: Job, quick: boolean): Promise<void> {
  for (const files of sideFiles) {
    const key = keyOfFiles(catalog, files);
    const known = catalog.checked.get(key);
    if (known && !known.some(({ problems }) => problems.some(({ code }) => code === 'unreachable'))) continue;
    catalog.checked.set(key, await checkSideFiles(catalog, files, quick, job));
  }
  for (const file of sums) {
    const { checkSumsAmong } = await import('./against-sums');
    catalog.checked.set(keyOfFiles(catalog, [file]), [await checkSumsAmong(catalog.origin, file, quick, job)]);
  }
}

/** The scope with only the checkpoints that pass, and the side files in their folders and in that of `shown`. */
export function narrowed(scope: Scope, shown: OpenCheckpoint, keeps: (position: number) => boolean): Scope {
  const { found } = scope.catalog.discovery;
  const checkpoints = scope.checkpoints.filter(keeps);
  const isAll = scope.checkpoints.every((at) => checkpoints.includes(at) || found[at] === shown.found);
  if (isAll) return { ...scope, checkpoints };
  const folders = new Set(
    [shown.found, ...checkpoints.map((at) => found[at])].map((one) => folderOfCheckpoint(one.name)),
  );
  const sideFiles = scope.sideFiles.filter(([{ path }]) => folders.has(folderOf(path)));
  return { ...scope, checkpoints, sideFiles, sums: [] };
}
