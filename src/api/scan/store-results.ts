// Puts what was read into a checkpoint's scans.
import { failWith, ProblemError, toProblem } from '../../core/model/problem';
import type { RecordDiscoveries } from '../../core/model/records';
import { checkCounts } from '../open/entries';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { TensorScan } from './scan-tensor';

/** Damage that was found before stays. Throws, and leaves the entry to be scanned again, if a file could not be reached. */
export function storeScan(checkpoint: OpenCheckpoint, entry: Entry, scan: TensorScan): void {
  const { scans } = checkpoint;
  const { tensor, scan: earlier, recipe, partOf } = entry;
  const found = scan.faults.filter(([index]) => !tensor.slices[index].fault);
  const unreachable = found.find(([, { code }]) => code === 'unreachable');
  if (unreachable) throw new ProblemError(unreachable[1]);
  const isIntact = found.length === 0 && isWhole(entry);
  if (isIntact && scan.sha256) scans.hashes.set(entry.id, scan.sha256);
  if (isIntact && !scan.difference && !scan.sha256) scans.setTensor(entry.id, scan);
  else {
    const { sha256: _, ...stats } = scan;
    scans.setTensor(entry.id, {
      ...stats,
      summary: isIntact || (scan.summary?.stats.count && !recipe) ? scan.summary : undefined,
      faults: [...(earlier?.faults ?? []), ...found],
      bytes: scan.bytes ?? earlier?.bytes,
      difference: undefined,
    });
  }
  scans.changed(found.length > 0);
  // A checksum is checked only as the part itself is read.
  if (typeof partOf === 'object' && found.length > 0) storeScan(checkpoint, partOf, { faults: [[0, found[0][1]]] });
}

/** Throws if the records' tensors are past a limit. */
export function storeWalk({ scans, found }: OpenCheckpoint, discoveries: RecordDiscoveries): void {
  scans.records = { ...discoveries, tensors: [] };
  scans.changed(true);
  checkCounts(discoveries.tensors, found.name);
  scans.records = discoveries;
}

export function storeFailure({ scans, found }: OpenCheckpoint, thrown: unknown, subject = found.name): void {
  scans.addProblem(toProblem(thrown, subject));
}

/** Gives the files that could not be reached another try. */
export function retryUnreachable({ origin, paths, scans }: OpenCheckpoint): void {
  origin.fileSet.refresh(paths);
  if (scans.unreachable.size === 0) return;
  scans.unreachable.clear();
  scans.changed(true);
}

/** Throws what stopped the last scan, if a file could not be reached. */
export function throwIfInterrupted({ scans }: OpenCheckpoint): void {
  if (scans.unreachable.size > 0) failWith([...scans.unreachable.values()]);
}

/** Adds a problem if one of its files is no longer the one that was opened. */
export async function lookForChanges(checkpoint: OpenCheckpoint): Promise<void> {
  const { origin, paths } = checkpoint;
  origin.fileSet.refresh(paths);
  await origin.confirmUnchanged().catch((thrown: unknown) => storeFailure(checkpoint, thrown));
}
