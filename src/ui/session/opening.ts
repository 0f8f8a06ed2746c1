import { completedWith } from '../../client/dropped-files';
import type { CallOptions, SessionClient } from '../../client/session-client';
import type { DroppedFile, Overview } from '../../client/types';
import { connect, connectAhead } from './connection';
import { clientsOf, scanOf, settledOf, type Lister, type Scan, type Source } from './machine';
import { nextScan, pauseScan, startScan, supersedeScan } from './scanning';
import { dispatch, failureOf, useSession } from './session';
import { resetView } from './view';

const { getState } = useSession;

interface OpenOptions {
  listAgain?: Lister;
  /** Called as the listing appears. */
  onShown?: () => Promise<void> | undefined;
}

/** Ends the calls of the opening that is under way. */
let opening = new AbortController();
const crashedOn = new WeakSet<DroppedFile[]>();

connectAhead(replaceCrashed);

function stopWork(): void {
  opening.abort();
  opening = new AbortController();
  supersedeScan();
}

function begin(client: SessionClient): { epoch: number; options: CallOptions } {
  stopWork();
  dispatch({ type: 'opening-started', client });
  const { epoch } = getState();
  const onProgress: CallOptions['onProgress'] = (progress) => dispatch({ type: 'opening-progressed', epoch, progress });
  return { epoch, options: { signal: opening.signal, onProgress } };
}

export function closeFiles(): void {
  stopWork();
  dispatch({ type: 'closed' });
  resetView();
  connectAhead(replaceCrashed);
}

/** Files that supply what the open checkpoint lacks complete it. Any others replace it. */
export async function openFiles(
  given: DroppedFile[] | Promise<DroppedFile[]> | Lister,
  { listAgain, onShown }: OpenOptions = {},
): Promise<void> {
  const { source: held, overview: before, phase } = settledOf(getState());
  const client = connect(replaceCrashed);
  const { epoch, options } = begin(client);
  try {
    const added = await (typeof given === 'function' ? given(client) : given);
    // What is listed afresh stands alone: it has all that is to be had.
    const earlier = typeof given === 'function' ? [] : (held?.files ?? []);
    const completed = earlier.length > 0 ? completedWith(earlier, before?.missing ?? [], added) : undefined;
    let overview = await client.call('open', [completed ?? added], options);
    // A blob that came before its descriptor was refused, but is still at hand.
    const joined = !completed && phase === 'failed' ? completedWith(added, overview.missing, earlier) : undefined;
    if (joined) overview = await client.call('open', [joined], options);
    const again = completed ? overview.choices.findIndex(({ name }) => name === before?.checkpoint?.name) : -1;
    if (again >= 0 && again !== overview.checkpoint?.choice) overview = await client.call('choose', [again], options);
    const files = joined ?? completed ?? added;
    await show(epoch, { client, files, listAgain: files === added ? listAgain : undefined }, overview, onShown);
  } catch (thrown) {
    if (options.signal?.aborted) return;
    dispatch({ type: 'opening-failed', epoch, source: { client, files: [], listAgain }, failure: failureOf(thrown) });
  }
}

/** Shows another checkpoint of the same drop. */
export async function choose(choice: number, onShown?: OpenOptions['onShown']): Promise<void> {
  const { source } = getState();
  if (!source) return;
  const { epoch, options } = begin(source.client);
  try {
    await show(epoch, source, await source.client.call('choose', [choice], options), onShown);
  } catch (thrown) {
    if (!options.signal?.aborted) await cancelOpening(failureOf(thrown));
  }
}

async function show(epoch: number, source: Source, overview: Overview, onShown: OpenOptions['onShown']): Promise<void> {
  const { signal } = opening;
  // Known before the listing appears, or the inspector would start on a tensor by itself.
  const scan: Scan = overview.remoteBytes > 0 ? await nextScan(source) : { status: 'running' };
  if (signal.aborted || getState().epoch !== epoch) return;
  resetView();
  dispatch({ type: 'opened', epoch, source, overview, scan });
  if (overview.checkpoint) await Promise.all([scan.status === 'running' ? startScan() : undefined, onShown?.()]);
}

/** Goes back to what was open before, as it was left. */
export async function cancelOpening(failure?: string): Promise<void> {
  const session = getState();
  if (session.phase !== 'opening') return;
  stopWork();
  const { source, overview: before } = session.previous;
  const overview = source && before?.checkpoint && (await turnBack(source.client, before.checkpoint.choice));
  if (getState().epoch !== session.epoch) return;
  dispatch({ type: 'opening-cancelled', epoch: session.epoch, overview, failure });
  const status = scanOf(getState())?.status;
  if (status === 'running' || status === 'paused') void startScan();
  if (status === 'paused') pauseScan(true);
}

/** The session may have turned to another checkpoint just before it heard of the cancellation. */
async function turnBack(client: SessionClient, choice: number): Promise<Overview | undefined> {
  const overview = await client.call('overview', []).catch(() => undefined);
  return !overview || overview.checkpoint?.choice === choice ? overview : client.call('choose', [choice]);
}

/** The same files are opened in a new session, once: a second crash would only lead to a third. */
function replaceCrashed(client: SessionClient, reason: Error): void {
  const session = getState();
  const { source } = session;
  const failure = `${reason.message} Reload the page, and try again.`;
  if (!clientsOf(session).includes(client)) return dispatch({ type: 'failure-changed', failure });
  stopWork();
  dispatch({ type: 'crashed', failure });
  if (!source || crashedOn.has(source.files)) return;
  crashedOn.add(source.files);
  void openFiles(source.files, { listAgain: source.listAgain });
  dispatch({ type: 'failure-changed', failure: `${reason.message} A new one has opened the files again.` });
}
