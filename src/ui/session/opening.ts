import type { SessionClient } from '../../client/session-client';
import type { DroppedFile, Overview } from '../../client/types';
import type { JobOptions } from '../../core/io/job';
import { listed } from '../../core/text/humanize';
import { choiceOf, keyOf } from './choices';
import { compareWith } from './comparing';
import { connect, connectAhead, connectToLauncher } from './connection';
import { cancelJob, runJob } from './jobs';
import { clientsOf, scanOf, type Lister, type Scan, type Source } from './machine';
import { showNotice } from './page';
import { failureOf, outcomeOf, problemOf, type Outcome } from './outcome';
import { nextScan, pauseScan, startScan, supersedeScan } from './scanning';
import { dispatch, useSession } from './session';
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

const crashedOn = new WeakSet<DroppedFile[]>();

connectAhead(replaceCrashed);

function stopWork(): void {
  cancelJob('open');
  supersedeScan();
}

/** Undefined if the user cancelled it, or another opening took over. */
async function runOpening<Value>(
  client: SessionClient,
  work: (options: JobOptions) => Promise<Value>,
): Promise<Outcome<Value> | undefined> {
  stopWork();
  dispatch({ type: 'opening-started', client });
  const { epoch } = getState();
  let signal: AbortSignal | undefined;
  const outcome = await runJob(
    'open',
    (options) => {
      signal = options.signal;
      return work(options);
    },
    { onTick: (progress) => progress && dispatch({ type: 'opening-progressed', epoch, progress }) },
  );
  return signal?.aborted ? undefined : outcome;
}

export function closeFiles(): void {
  stopWork();
  dispatch({ type: 'closed' });
  resetView();
  connectAhead(replaceCrashed);
}

/** Opens the plan that `prepare` returns, in a new session. Without a plan, nothing changes. */
export async function openPlanned(
  prepare: (client: SessionClient, options: JobOptions) => Promise<OpeningPlan | undefined> | OpeningPlan,
  listAgain?: Lister,
  inPage = !listAgain?.launcher,
): Promise<void> {
  const client = (inPage ? connect : connectToLauncher)(replaceCrashed);
  const outcome = await runOpening(client, async (options) => {
    const plan = await prepare(client, options);
    if (!plan) return undefined;
    const { checkpoint, onShown, ...held } = plan;
    const first = await client.with(options).open(held.files);
    const { overview, notice } = await chooseWanted(checkpoint, first, client, options);
    return { ...(await openedState({ client, listAgain, ...held }, overview)), notice, onShown };
  });
  if (!outcome) return;
  if (outcome.status === 'done') return outcome.value ? show(outcome.value) : cancelOpening();
  const source = { client, files: [], listAgain };
  const needsToken = problemOf(outcome.error)?.needsToken;
  dispatch({ type: 'opening-failed', epoch: getState().epoch, source, failure: outcome.failure, needsToken });
}

/** Opens all that `list` gives, in place of what is open. */
export function openListed(list: Lister, { inPage, ...place }: ViewToRestore & { inPage?: true } = {}): Promise<void> {
  return openPlanned(async (client) => ({ files: await list(client), ...place }), list, inPage);
}

/** Dropped files never leave this tab, so a launcher's files must be opened here to be used with them. */
export async function reopenInPage(onShown: () => Promise<void>): Promise<void> {
  const { source, overview } = getState();
  if (!source) return;
  const { files, listAgain } = source;
  const { checkpoint } = viewToRestore(source, overview);
  const tell = (): Promise<void> => {
    showNotice('New steps do not appear while a dropped file is in use. "Follow again" goes back to the launcher.');
    return onShown();
  };
  return openPlanned(() => ({ files, listAgain, checkpoint, onShown: tell }));
}

/** The checkpoint on screen and its comparison, to show again after the files are reopened. */
export function viewToRestore(
  source: Source | undefined,
  overview: Overview | undefined,
): ViewToRestore & { inPage?: true } {
  const { checkpoint, comparison } = overview ?? {};
  if (!overview || !checkpoint) return {};
  const sibling = comparison?.choice === undefined ? undefined : keyOf(overview, comparison.choice);
  const compareAgain = (): Promise<void> | undefined => {
    const choice = sibling === undefined ? -1 : choiceOf(getState().overview, sibling);
    if (choice >= 0) return compareWith({ choice, roots: comparison?.alignment.roots });
    return comparison && source?.secondFiles && compareWith({ files: source.secondFiles });
  };
  return {
    checkpoint: keyOf(overview, checkpoint.choice),
    onShown: compareAgain,
    ...(comparison && source?.secondFiles && { inPage: true }),
  };
}

/** The wanted checkpoint, or else the first one, with a notice that says why. */
async function chooseWanted(
  wanted: string | undefined,
  first: Overview,
  client: SessionClient,
  options: JobOptions,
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
  return client
    .with(options)
    .choose(choice)
    .then(
      (overview) => ({ overview }),
      (thrown: unknown) => instead(`${wanted} could not be opened. ${failureOf(thrown)}`),
    );
}

/** Shows another checkpoint of the same drop. */
export async function choose(choice: number, onShown?: OnShown): Promise<void> {
  const { source } = getState();
  if (!source) return;
  const outcome = await runOpening(source.client, async (options) =>
    openedState(source, await source.client.with(options).choose(choice)),
  );
  if (outcome) await (outcome.status === 'done' ? show({ ...outcome.value, onShown }) : cancelOpening(outcome.failure));
}

interface Opened {
  source: Source;
  overview: Overview;
  scan: Scan;
  notice?: string;
  onShown?: OnShown;
}

/** Whether to scan is settled before the table appears, or the inspector would start a download by itself. */
async function openedState(source: Source, overview: Overview): Promise<Opened> {
  return { source, overview, scan: overview.remoteBytes > 0 ? await nextScan(source) : { status: 'running' } };
}

async function show({ source, overview, scan, notice, onShown }: Opened): Promise<void> {
  resetView();
  dispatch({ type: 'opened', epoch: getState().epoch, source, overview, scan });
  if (overview.savedReport) await outcomeOf(async () => onShown?.());
  if (!overview.checkpoint) return;
  if (notice) showNotice(notice);
  // Restoring the view fails if the files are closed meanwhile, which is no error.
  await Promise.all([scan.status === 'running' && startScan(), outcomeOf(async () => onShown?.())]);
}

/** Goes back to what was open before, as it was left. */
export async function cancelOpening(failure?: string): Promise<void> {
  const session = getState();
  if (session.phase !== 'opening') return;
  stopWork();
  const { source, overview: before } = session.previous;
  const overview = source && before?.checkpoint && (await switchBack(source.client, before.checkpoint.choice));
  if (getState().epoch !== session.epoch) return;
  dispatch({ type: 'opening-cancelled', epoch: session.epoch, overview, failure });
  const status = scanOf(getState())?.status;
  if (status === 'running' || status === 'paused') void startScan();
  if (status === 'paused') pauseScan(true);
}

/** The session may have switched to another checkpoint just before the cancellation reached it. */
async function switchBack(client: SessionClient, choice: number): Promise<Overview | undefined> {
  const overview = await client.remote.overview().catch(() => undefined);
  return !overview || overview.checkpoint?.choice === choice ? overview : client.remote.choose(choice);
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
  const { checkpoint } = viewToRestore(source, overview);
  void openPlanned(() => ({ files: source.files, checkpoint }), source.listAgain);
  dispatch({ type: 'failure-changed', failure: `${reason.message} A new one has opened the files again.` });
}
