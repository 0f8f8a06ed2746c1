import { replaceEqualDeep } from '@tanstack/react-query';
import type { SessionClient, Task } from '../../client/session-client';
import type { Progress } from '../../core/io/job';
import { scanOf, type Scan, type Source } from './machine';
import { LIVE, queries, viewScans } from './queries';
import { dismissFailure, dispatch, showFailure, useSession } from './session';

/** How often the views catch up with a running scan. */
const REFRESH_MS = 300;
/** A scan that fetches no more than this, and only from the page's own server, starts by itself. */
const MAX_UNASKED_BYTES = 64 * 2 ** 20;

const { getState } = useSession;
let task: Task<void> | undefined;
let turns = 0;

/** Cancels the scan under way, and returns a way to tell whether the caller's turn is over too. */
export function supersedeScan(): () => boolean {
  const turn = ++turns;
  for (const own of viewScans) own.setPaused(false);
  task?.cancel();
  return () => turns === turn;
}

/** Whether the next scan may run, or is a download to ask about. */
export async function nextScan({ client, files }: Source): Promise<Scan> {
  const bytes = await client.call('scanDownload', []);
  const foreign = files.some(({ file }) => 'url' in file && new URL(file.url).origin !== location.origin);
  return bytes > (foreign ? 0 : MAX_UNASKED_BYTES) ? { status: 'offered', bytes } : { status: 'running' };
}

export async function startScan(): Promise<void> {
  const { source, epoch } = getState();
  if (!source) return;
  const isCurrent = supersedeScan();
  let latest: Progress | undefined;
  let ended = false;
  // By the clock and not on progress, or what was learned just before a pause or a slow read would not show.
  const follow = async (): Promise<void> => {
    for (let last = { time: performance.now(), done: 0, paused: false }; ;) {
      await new Promise((resume) => setTimeout(resume, REFRESH_MS));
      if (ended || !isCurrent()) return;
      const now = { time: performance.now(), done: latest?.done ?? 0, paused: scanOf(getState())?.status === 'paused' };
      const bytesASecond = ((now.done - last.done) / (now.time - last.time)) * 1000;
      if (!now.paused || !last.paused) {
        dispatch({ type: 'scan-progressed', epoch, progress: latest && { ...latest, bytesASecond } });
        await refresh(isCurrent, false);
      }
      last = now;
    }
  };
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'running' } });
  // React draws now, before the scan's threads compete with it.
  await Promise.resolve();
  if (!isCurrent()) return;
  task = source.client.start('scan', [], { onProgress: (progress) => (latest = progress) });
  // Whatever stops the session also ends the scan, which reports it.
  follow().catch(() => {});
  const finished = await task.result.then(
    () => true,
    (thrown: unknown) => {
      if (isCurrent()) showFailure(thrown);
      return false;
    },
  );
  ended = true;
  if (isCurrent()) await refresh(isCurrent, true).catch(() => {});
  if (!isCurrent()) return;
  const isDone = finished && !getState().overview?.interrupted;
  dispatch(isDone ? { type: 'scan-finished', epoch } : { type: 'scan-changed', epoch, scan: { status: 'stopped' } });
}

/** Brings the overview and the live views up to date. */
async function refresh(isCurrent: () => boolean, final: boolean): Promise<void> {
  const { source, epoch } = getState();
  const overview = await source?.client.call('overview', []);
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
  if (!source || !overview?.checkpoint) return;
  const isCurrent = supersedeScan();
  dismissFailure();
  dispatch({ type: 'scan-changed', epoch, scan: { status: 'preparing' } });
  try {
    await change(source.client);
    const changed = await source.client.call('overview', []);
    if (isCurrent()) dispatch({ type: 'overview-changed', epoch, overview: changed });
  } catch (thrown) {
    if (isCurrent()) showFailure(thrown);
  }
  const scan = await nextScan(source).catch((): Scan => ({ status: 'stopped' }));
  if (!isCurrent()) return;
  if (scan.status === 'running') await startScan();
  else dispatch({ type: 'scan-changed', epoch, scan });
}

export function pauseScan(paused: boolean): void {
  const session = getState();
  const scan = scanOf(session);
  if (scan?.status !== 'running' && scan?.status !== 'paused') return;
  for (const own of [task, ...viewScans]) own?.setPaused(paused);
  dispatch({ type: 'scan-changed', epoch: session.epoch, scan: { ...scan, status: paused ? 'paused' : 'running' } });
}

export function cancelScan(): void {
  for (const own of [task, ...viewScans]) own?.cancel();
}

/** For what a view has learned while no scan was running to tell of it. */
export function refreshIfIdle(): void {
  const status = scanOf(getState())?.status;
  const turn = turns;
  if (status && status !== 'running') refresh(() => turns === turn, false).catch(() => {});
}
