import type { DropDecision } from '../../api/drops/decide';
import { survey, type Survey } from '../../api/drops/survey';
import { locate as locateFiles } from '../../api/open/locate';
import { open as openCatalog, openEarly, searchOn } from '../../api/open/open';
import { savedReportIn } from '../../api/open/saved-report';
import { listTensors, previewed, scan as scanCheckpoint } from '../../api/scan/scan';
import { lookForChanges } from '../../api/scan/store-results';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { FORMAT_NAMES } from '../../formats/registry';
import type { FileRef } from '../../platform/file-ref';
import type { HubAccess } from '../../core/remote/hub-address';
import { checkOthers } from '../checking';
import type { SessionState } from '../state';
import { overviewOf, type Overview } from '../views/overview';

export function formatNames(): string[] {
  return FORMAT_NAMES;
}

/** The files to open for these addresses. */
export function locate({ platform }: SessionState, job: Job, addresses: string[], hub?: HubAccess): Promise<FileRef[]> {
  return locateFiles(platform, addresses, job, hub);
}

/** If it is cancelled, what was open stays open. */
export async function open(state: SessionState, job: Job, refs: FileRef[]): Promise<Overview> {
  const catalog = await openEarly(state.platform, refs, job);
  const saved = await job.abandoning(savedReportIn(catalog));
  state.show(catalog, await job.abandoning(catalog.openFirst().then((first) => first && previewed(first, job))));
  state.saved = saved;
  return overview(state);
}

/** Updates the list of files, and keeps the checkpoint on screen. Undefined if that has changed and must be reopened. */
export async function refresh(state: SessionState, job: Job, refs: FileRef[]): Promise<Overview | undefined> {
  const catalog = await openCatalog(state.platform, refs, job, state.opened);
  if (!state.shown) return catalog.discovery.found.length > 0 ? undefined : overview(state);
  const own = state.sides.filter(({ found }) => state.catalog.discovery.found.includes(found));
  if (!own.every((side) => catalog.adopt(side))) return undefined;
  state.listings++;
  state.checking = {};
  state.opened = catalog;
  return overview(state);
}

/** Whether these files fall short of a whole checkpoint. What is open stays open. */
export async function needsMoreFiles({ platform }: SessionState, job: Job, refs: FileRef[]): Promise<boolean> {
  const { opens, missing } = await survey(platform, refs, job);
  return !opens || missing.length > 0;
}

/** `held` has the open files and then earlier drops. `known` has the surveys of those that need not be read again. */
export async function decideDrop(
  { platform }: SessionState,
  job: Job,
  added: FileRef[],
  held: FileRef[][],
  known: [FileRef[], Survey][],
): Promise<DropDecision> {
  const [drops, { evidenceOf }] = await Promise.all([
    import('../../api/drops/decide'),
    import('../../api/drops/evidence'),
  ]);
  return drops.decideDrop(added, held, evidenceOf(platform, job, known));
}

/** Finds out whether the files on screen are still those that were opened. */
export async function confirmFiles(state: SessionState): Promise<Overview> {
  await Promise.all(state.sides.map(lookForChanges));
  return overview(state);
}

/** Shows another of the drop's checkpoints. */
export async function choose(state: SessionState, job: Job, choice: number): Promise<Overview> {
  state.show(
    state.catalog,
    await job.abandoning(state.catalog.require(choice).then((chosen) => previewed(chosen, job))),
  );
  return overview(state);
}

/** As `choose`, and also looks up the given tensors in the new checkpoint, by name. */
export async function switchTo(
  state: SessionState,
  job: Job,
  choice: number,
  tensors: (number | string)[],
): Promise<{ overview: Overview; tensors: number[]; absent: string[] }> {
  const names = tensors.map((one) => (typeof one === 'string' ? one : state.entry(one).tensor.name));
  const checkpoint = await job.abandoning(state.catalog.require(choice));
  // Listing a remote record file's tensors is a download, which waits to be asked for.
  if (checkpoint.remoteBytes === 0) await listTensors(checkpoint, job);
  state.show(state.catalog, checkpoint);
  const ids = new Map([...checkpoint.entries, ...checkpoint.weights].map(({ id, tensor }) => [tensor.name, id]));
  return {
    overview: overview(state),
    tensors: names.flatMap((name) => ids.get(name) ?? []),
    absent: names.filter((name) => !ids.has(name)),
  };
}

export function overview(state: SessionState): Overview {
  return overviewOf(state);
}

/** Does whatever is not yet done, so a cancelled scan can be taken up again. */
export async function scan(state: SessionState, job: Job): Promise<void> {
  const { byHashes } = state;
  if (byHashes && !byHashes.report) {
    const { compareByHashes } = await import('../../api/compare/by-hashes');
    byHashes.report = await compareByHashes(byHashes.sides, state.platform, { by: 'name' }, job);
  }
  if (!state.shown) return;
  const { catalog, checkpoint, comparison } = state;
  const work = comparison
    ? import('../../api/compare/compare').then(({ compare }) => compare(comparison, job))
    : scanCheckpoint(checkpoint, job);
  // A read may be waiting out a rate limit, and Cancel must not wait with it.
  await (checkpoint.remoteBytes > 0 ? job.abandoning(work) : work);
  await searchOn(catalog, job);
  await job.abandoning(checkOthers(state, job));
}

/** About how much the next scan would fetch. A comparison reads both sides once more. */
export function scanDownload({ shown, comparison, byHashes }: SessionState): number {
  if (byHashes && !byHashes.report) return sumOf(byHashes.sides, (side) => ('report' in side ? 0 : side.remoteBytes));
  if (!shown) return 0;
  const { checkpoint } = shown;
  const comparing = (comparison?.pendingBytes ?? 0) > 0;
  const sides = comparison ? [checkpoint, comparison.b] : [checkpoint];
  return sumOf(sides, (side) => (Number(!side.isScanned) + Number(comparing)) * side.remoteBytes);
}
