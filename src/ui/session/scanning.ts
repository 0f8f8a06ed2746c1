import { replaceEqualDeep } from '@tanstack/react-query';
import type { SessionClient } from '../../client/session-client';
import type { Progress } from '../../core/io/job';
import { cancelJob, runJob, scanJobs } from './jobs';
import { scanOf, type Scan, type Source } from './machine';
import { LIVE, queries } from './queries';
import { dismissFailure, dispatch, showFailure, useSession } from './session';

/** A scan that fetches no more than this, and only from the page's own server, starts by itself. */
const MAX_UNASKED_BYTES = 64 * 2 ** 20;

const { getState } = useSession;
let generation = 0;

/** Cancels the running scan. The function that it returns is true until the next such call. */
export function supersedeScan(): () => boolean {
  const own = ++generation;
  cancelJob('scan');
  for (const job of scanJobs()) job.setPaused?.(false);
  return () => generation === own;
}

/** The next scan starts by itself, unless it is a download that the user must agree to. */
export async function nextScan({ client, files, secondFiles = [] }: Source): Promise<Scan> {
  const bytes = await client.remote.scanDownload();
  const foreign = [...files, ...secondFiles].some(
    ({ file }) => 'url' in file && new URL(file.url).origin !== location.origin,
  );
  return bytes > (foreign ? 0 : MAX_UNASKED_BYTES) ? { status: 'offered', bytes } : { status: 'running' };
}

export async function startScan(): Promise<void> {
  const { source, epoch } = getState();
  if (!source) return;
  const isCurrent = supersedeScan();
  let last = { time: performance.now(), done: 0, paused: false };
  const onTick = async (progress: Progress | undefined): Promise<void> => {
    const before = last;
    last = { time: performance.now(), done: progress?.done ?? 0, paused: scanOf(getState())?.status === 'paused' };
    if (!isCurrent() || (before.paused && last.paused)) return;
    const bytesASecond = ((last.done - before.done) / (last.time - before.time)) * 1000;
    dispatch({ type: 'scan-progressed', epoch, progress: progress && { ...progress, bytesASecond } });
    await refresh(isCurrent, false);
  };
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'running' } });
  // React draws now, before the scan's threads compete with it.
  await Promise.resolve();
  if (!isCurrent()) return;
  const outcome = await runJob('scan', (options) => source.client.start('scan', [], options), { isScan: true, onTick });
  if (outcome.status === 'failed' && isCurrent()) showFailure(outcome.error);
  if (isCurrent()) await refresh(isCurrent, true).catch(() => {});
  if (!isCurrent()) return;
  const isDone = outcome.status === 'done' && !getState().overview?.interrupted;
  dispatch(isDone ? { type: 'scan-finished', epoch } : { type: 'scan-changed', epoch, scan: { status: 'stopped' } });
}

/** Brings the overview and the live views up to date. */
async function refresh(isCurrent: () => boolean, final: boolean): Promise<void> {
  const { source, epoch } = getState();
  const overview = await source?.client.remote.overview();
  if (!overview || !isCurrent()) return;
  // What has not changed keeps its identity, and so is not drawn again.
  dispatch({ type: 'overview-changed', epoch, overview: replaceEqualDeep(getState().overview, overview) });
  if (final) await queries.cancelQueries({ queryKey: [LIVE] });
  await queries.invalidateQueries({ queryKey: [LIVE] }, { cancelRefetch: false });
}

/** For what is learned outside a scan. */
export function refreshViews(): Promise<void> {
  return refresh(() => true, true);
}

/** Stops the scan, changes what there is to scan, and goes on. If the change fails, all stays as it was. */
export async function rescan(change: (client: SessionClient) => Promise<void>): Promise<void> {
  const { source, overview, epoch } = getState();
  if (!source || !(overview?.checkpoint ?? overview?.savedReport)) return;
  const isCurrent = supersedeScan();
  dismissFailure();
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'preparing' } });
  try {
    await change(source.client);
    const changed = await source.client.remote.overview();
    if (isCurrent()) dispatch({ type: 'overview-changed', epoch, overview: changed });
  } catch (thrown) {
    if (isCurrent()) showFailure(thrown);
  }
  const scan = await nextScan(getState().source ?? source).catch((): Scan => ({ status: 'stopped' }));
  if (!isCurrent()) return;
  if (scan.status === 'running') await startScan();
  else dispatch({ type: 'scan-changed', epoch, scan });
}

export function pauseScan(paused: boolean): void {
  const session = getState();
  const scan = scanOf(session);
  if (scan?.status !== 'running' && scan?.status !== 'paused') return;
  for (const job of scanJobs()) job.setPaused?.(paused);
  dispatch({ type: 'scan-changed', epoch: session.epoch, scan: { ...scan, status: paused ? 'paused' : 'running' } });
}

export function cancelScan(): void {
  for (const job of scanJobs()) job.cancel();
}

/** Shows what a view has read by itself. A running scan does that at each tick. */
export function refreshIfIdle(): void {
  const status = scanOf(getState())?.status;
  const own = generation;
  if (status && status !== 'running') refresh(() => generation === own, false).catch(() => {});
}
