import type { CallOptions, SessionClient } from '../../client/session-client';
import type { DroppedFile, Overview } from '../../client/types';
import { listed } from '../../core/text/humanize';
import { choiceOf, keyOf } from './choices';
import { compareWith } from './comparing';
import { connect, connectAhead, connectToLauncher } from './connection';
import { clientsOf, scanOf, type Lister, type Scan, type Source } from './machine';
import { showNotice } from './notice';
import { nextScan, pauseScan, startScan, supersedeScan } from './scanning';
import { dispatch, failureOf, useSession } from './session';
import { resetView } from './view';

const { getState } = useSession;

type OnShown = () => Promise<void> | undefined;

/** What to show of the files. */
interface ViewToRestore {
  /** As `keyOf` gives it. */
  checkpoint?: string;
  /** Called as the listing appears. */
  onShown?: OnShown;
}

export type OpeningPlan = ViewToRestore & Pick<Source, 'files' | 'earlier' | 'listAgain'>;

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

/** Opens what `prepare` says, in a new session. If that says nothing, all stays as it was. */
export async function openPlanned(
  prepare: (client: SessionClient, options: CallOptions) => Promise<OpeningPlan | undefined> | OpeningPlan,
  listAgain?: Lister,
  inPage = !listAgain?.launcher,
): Promise<void> {
  const client = (inPage ? connect : connectToLauncher)(replaceCrashed);
  const { epoch, options } = begin(client);
  try {
    const plan = await prepare(client, options);
    if (options.signal?.aborted) return;
    if (!plan) return await cancelOpening();
    const { checkpoint, onShown, ...held } = plan;
    const first = await client.call('open', [held.files], options);
    const { overview, notice } = await turnTo(checkpoint, first, client, options);
    await show(epoch, { client, listAgain, ...held }, overview, () => {
      if (notice) showNotice(notice);
      return onShown?.();
    });
  } catch (thrown) {
    if (options.signal?.aborted) return;
    dispatch({ type: 'opening-failed', epoch, source: { client, files: [], listAgain }, failure: failureOf(thrown) });
  }
}

/** Opens all that `list` gives, in place of what is open. */
export function openListed(list: Lister, { inPage, ...place }: ViewToRestore & { inPage?: true } = {}): Promise<void> {
  return openPlanned(async (client) => ({ files: await list(client), ...place }), list, inPage);
}

/** What leads back to the checkpoint on screen, and to its comparison, once the files are opened anew. */
export function samePlace(
  source: Source | undefined,
  overview: Overview | undefined,
): ViewToRestore & { inPage?: true } {
  const { checkpoint, comparison } = overview ?? {};
  if (!overview || !checkpoint) return {};
  const sibling = comparison?.choice === undefined ? undefined : keyOf(overview, comparison.choice);
  const compareAgain = (): Promise<void> | undefined => {
    const choice = sibling === undefined ? -1 : choiceOf(getState().overview, sibling);
    if (choice >= 0) return compareWith({ choice });
    return comparison && source?.secondFiles && compareWith({ files: source.secondFiles });
  };
  return {
    checkpoint: keyOf(overview, checkpoint.choice),
    onShown: compareAgain,
    ...(comparison && source?.secondFiles && { inPage: true }),
  };
}

/** The wanted checkpoint, or else the first with a word on why. */
async function turnTo(
  wanted: string | undefined,
  first: Overview,
  client: SessionClient,
  options: CallOptions,
): Promise<{ overview: Overview; notice?: string }> {
  const shown = first.checkpoint;
  if (!shown) return { overview: first };
  const instead = (why: string): { overview: Overview; notice: string } => ({
    overview: first,
    notice: `${why} This is ${shown.title}.`,
  });
  if (wanted === undefined) {
    const failed = first.choices.filter(({ failure }) => failure !== undefined);
    if (failed.length === 0) return { overview: first };
    return instead(
      `${listed(
        failed.map(({ title }) => title),
        3,
      )} could not be opened. ${failed[0].failure}`,
    );
  }
  const choice = choiceOf(first, wanted);
  if (choice < 0) return instead(`There is no checkpoint named ${wanted} here any more.`);
  if (choice === shown.choice) return { overview: first };
  return client.call('choose', [choice], options).then(
    (overview) => ({ overview }),
    (thrown: unknown) => instead(`${wanted} could not be opened. ${failureOf(thrown)}`),
  );
}

/** Shows another checkpoint of the same drop. */
export async function choose(choice: number): Promise<void> {
  const { source } = getState();
  if (!source) return;
  const { epoch, options } = begin(source.client);
  try {
    await show(epoch, source, await source.client.call('choose', [choice], options));
  } catch (thrown) {
    if (!options.signal?.aborted) await cancelOpening(failureOf(thrown));
  }
}

async function show(epoch: number, source: Source, overview: Overview, onShown?: OnShown): Promise<void> {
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
  const { source, overview } = session;
  const failure = `${reason.message} Reload the page, and try again.`;
  if (!clientsOf(session).includes(client)) return dispatch({ type: 'failure-changed', failure });
  stopWork();
  dispatch({ type: 'crashed', failure });
  if (!source || crashedOn.has(source.files)) return;
  crashedOn.add(source.files);
  const { checkpoint } = samePlace(source, overview);
  void openPlanned(() => ({ files: source.files, checkpoint }), source.listAgain);
  dispatch({ type: 'failure-changed', failure: `${reason.message} A new one has opened the files again.` });
}
