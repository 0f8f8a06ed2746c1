import { replaceEqualDeep } from '@tanstack/react-query';
import { create } from 'zustand';
import { completedWith } from '../../client/dropped-files';
import { SessionClient, type Task } from '../../client/session-client';
import type { DroppedFile, Overview } from '../../client/types';
import type { Progress } from '../../core/io/job';
import { isAbort } from '../../core/model/problem';
import { LIVE, queries } from './queries';
import { resetView } from './view';

/** How often the views catch up with a running scan. */
const REFRESH_MS = 300;
/** A scan that fetches no more than this, and only from the page's own server, starts by itself. */
const MAX_UNASKED_BYTES = 64 * 2 ** 20;

type Lister = (client: SessionClient) => Promise<DroppedFile[]>;

/** The values of the `status` element's `data-state`. */
type Phase = 'empty' | 'opening' | 'scanning' | 'ready' | 'failed';

interface Session {
  phase: Phase;
  files: DroppedFile[];
  /** Lists the same files afresh. Only a drop or a URL allows that. */
  listAgain?: Lister;
  /** The next drop's engine is started ahead of it. */
  client: SessionClient;
  /** Rises with each checkpoint shown, so that no answer about an earlier one can appear. */
  epoch: number;
  overview?: Overview;
  /** Why an action came to nothing. */
  failure?: string;
  scan: 'running' | 'paused' | 'stopped';
  /** The bytes that a scan would fetch, while it waits to be asked for. */
  toDownload?: number;
  progress?: Progress & { bytesASecond?: number };
}

export const useSession = create<Session>(() => ({
  phase: 'empty',
  files: [],
  client: new SessionClient(replaceCrashed),
  epoch: 0,
  scan: 'stopped',
}));
const { getState, setState } = useSession;
let scanning: Task<void> | undefined;
let scanTurn = 0;
const crashedOn = new WeakSet<DroppedFile[]>();

/** Starts afresh, and returns a way to tell whether something else has started since. */
function begin(phase: Phase, change: Partial<Session>): () => boolean {
  const epoch = getState().epoch + 1;
  supersedeScan();
  const cleared = { overview: undefined, failure: undefined, progress: undefined, toDownload: undefined };
  setState({ phase, epoch, ...cleared, scan: 'stopped', ...change });
  queries.clear();
  resetView();
  return () => getState().epoch === epoch;
}

function freshClient(): SessionClient {
  const { client, phase, failure } = getState();
  if (phase === 'empty' && !failure) return client;
  client.close();
  return new SessionClient(replaceCrashed);
}

/** The same files are opened in a new worker, once: a second crash would only lead to a third. */
function replaceCrashed(reason: Error): void {
  const { files, listAgain } = getState();
  const again = files.length > 0 && !crashedOn.has(files);
  crashedOn.add(files);
  if (again) void openFiles(files, { listAgain });
  else begin(files.length > 0 ? 'failed' : 'empty', {});
  setState({
    failure: `${reason.message} ${again ? 'A new one has opened the files again.' : 'Reload the page, and try again.'}`,
  });
}

export function showFailure(thrown: unknown): void {
  if (!isAbort(thrown)) setState({ failure: thrown instanceof Error ? thrown.message : String(thrown) });
}

export function dismissFailure(): void {
  setState({ failure: undefined });
}

export function closeFiles(): void {
  begin('empty', { client: freshClient(), files: [], listAgain: undefined });
}

interface OpenOptions {
  listAgain?: Session['listAgain'];
  /** Called as the listing appears. */
  onShown?: () => Promise<void> | undefined;
}

/** Files that supply what the open checkpoint lacks complete it. Any others replace it. */
export async function openFiles(
  given: DroppedFile[] | Promise<DroppedFile[]> | Lister,
  { listAgain, onShown }: OpenOptions = {},
): Promise<void> {
  const { files: held, overview: before, phase } = getState();
  const client = freshClient();
  const isCurrent = begin('opening', { client, files: [], listAgain });
  const arriving = typeof given === 'function' ? given(client) : given;
  const open = async (files: DroppedFile[]): Promise<Overview> => {
    const asDropped = files === (await arriving);
    if (isCurrent()) setState({ files, listAgain: asDropped ? listAgain : undefined });
    return client.call('open', [files], { onProgress: (progress) => isCurrent() && setState({ progress }) });
  };
  try {
    const added = await arriving;
    if (!isCurrent()) return;
    // What is listed afresh stands alone: it has all that is to be had.
    const alone = typeof given === 'function';
    const completed = alone ? undefined : completedWith(held, before?.missing ?? [], added);
    let overview = await open(completed ?? added);
    // A blob that came before its descriptor was refused, but is still at hand.
    const joined =
      !alone && !completed && phase === 'failed' ? completedWith(added, overview.missing, held) : undefined;
    if (joined) overview = await open(joined);
    const again = completed && overview.choices.findIndex(({ name }) => name === before?.checkpoint?.name);
    if (again !== undefined && again >= 0 && again !== overview.checkpoint?.choice)
      overview = await client.call('choose', [again]);
    if (isCurrent()) await show(overview, onShown);
  } catch (thrown) {
    if (!isCurrent()) return;
    setState({ phase: 'failed' });
    showFailure(thrown);
  }
}

/** Shows another checkpoint of the same drop. */
export async function choose(choice: number, onShown?: OpenOptions['onShown']): Promise<void> {
  const { client, overview: before } = getState();
  const isCurrent = begin('opening', {});
  try {
    const overview = await client.call('choose', [choice]);
    if (isCurrent()) await show(overview, onShown);
  } catch (thrown) {
    if (!isCurrent()) return;
    showFailure(thrown);
    if (before) await show(before);
  }
}

async function show(overview: Overview, onShown?: OpenOptions['onShown']): Promise<void> {
  const { epoch } = getState();
  // Known before the listing appears, or the inspector would start on a tensor by itself.
  const toDownload = overview.remoteBytes > 0 ? await costOfScan() : undefined;
  if (getState().epoch !== epoch) return;
  setState({ overview, toDownload, phase: overview.checkpoint ? 'scanning' : 'failed', progress: undefined });
  if (overview.checkpoint) await Promise.all([toDownload === undefined ? startScan() : undefined, onShown?.()]);
}

/** The bytes that a scan would download, if that is something to ask about. */
async function costOfScan(): Promise<number | undefined> {
  const { client, files } = getState();
  const bytes = await client.call('scanDownload', []);
  const foreign = files.some(({ file }) => 'url' in file && new URL(file.url).origin !== location.origin);
  return bytes > (foreign ? 0 : MAX_UNASKED_BYTES) ? bytes : undefined;
}

/** Stops the scan, changes what there is to scan, and goes on. If the change fails, all stays as it was. */
export async function rescan(change: (client: SessionClient) => Promise<void>): Promise<void> {
  const { client, overview } = getState();
  if (!overview?.checkpoint) return;
  const isCurrent = supersedeScan();
  setState({ phase: 'scanning', scan: 'running', failure: undefined, progress: undefined });
  try {
    await change(client);
    const changed = await client.call('overview', []);
    if (isCurrent()) setState({ overview: changed });
  } catch (thrown) {
    if (isCurrent()) showFailure(thrown);
  }
  const toDownload = await costOfScan().catch(() => undefined);
  if (!isCurrent()) return;
  if (toDownload === undefined) await startScan();
  else setState({ toDownload, scan: 'stopped' });
}

/** Cancels the scan under way, and returns a way to tell whether the caller's turn is over too. */
function supersedeScan(): () => boolean {
  const turn = ++scanTurn;
  scanning?.cancel();
  return () => scanTurn === turn;
}

export async function startScan(): Promise<void> {
  const { client } = getState();
  const isCurrent = supersedeScan();
  const refresh = async (final: boolean): Promise<void> => {
    const overview = await client.call('overview', []);
    if (!isCurrent()) return;
    // What has not changed keeps its identity, and so is not drawn again.
    setState({ overview: replaceEqualDeep(getState().overview, overview) });
    if (final) await queries.cancelQueries({ queryKey: [LIVE] });
    await queries.invalidateQueries({ queryKey: [LIVE] }, { cancelRefetch: false });
  };

  let latest: Progress | undefined;
  let ended = false;
  // By the clock and not on progress, or what was learned just before a pause or a slow read would not show.
  const follow = async (): Promise<void> => {
    for (let last = { time: performance.now(), done: 0, paused: false }; ;) {
      await new Promise((resume) => setTimeout(resume, REFRESH_MS));
      if (ended || !isCurrent()) return;
      const now = { time: performance.now(), done: latest?.done ?? 0, paused: getState().scan === 'paused' };
      const bytesASecond = ((now.done - last.done) / (now.time - last.time)) * 1000;
      if (!now.paused || !last.paused) {
        setState({ progress: latest && { ...latest, bytesASecond } });
        await refresh(false);
      }
      last = now;
    }
  };
  setState({ scan: 'running', progress: undefined, toDownload: undefined });
  scanning = client.start('scan', [], { onProgress: (progress) => (latest = progress) });
  // Whatever stops the engine also ends the scan, which reports it.
  follow().catch(() => {});
  const finished = await scanning.result.then(
    () => true,
    (thrown: unknown) => {
      if (isCurrent()) showFailure(thrown);
      return false;
    },
  );
  ended = true;
  if (!isCurrent()) return;
  await refresh(true).catch(() => {});
  if (isCurrent()) setState({ scan: 'stopped', phase: finished ? 'ready' : 'scanning' });
}

export function pauseScan(paused: boolean): void {
  scanning?.setPaused(paused);
  setState({ scan: paused ? 'paused' : 'running' });
}

export function cancelScan(): void {
  scanning?.cancel();
}
