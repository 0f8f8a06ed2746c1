// Hands a drop to the engine, and carries out its decision: for the open checkpoint, or for the one it is compared with.
import { zoneOfFiles, isLoose, type Listing } from '../../client/dropped-files';
import type { SessionClient } from '../../client/session-client';
import type { DropDecision, DroppedFile, Drops, Overview, Zone } from '../../client/types';
import type { JobOptions } from '../../core/io/job';
import { baseName } from '../../core/io/paths';
import { listed } from '../../core/text/humanize';
import { compareWith, setSecond } from '../session/comparing';
import { runsInLauncher } from '../session/connection';
import { settledOf, type Lister, type Source } from '../session/machine';
import { openPlanned, reopenInPage, viewToRestore, type OpeningPlan } from '../session/opening';
import { showNotice, usePage, type DropQuestion } from '../session/page';
import { rescan } from '../session/scanning';
import { useSession } from '../session/session';
import { filesToOpen } from './listing';

type Files = DroppedFile[];

/** Drops that raised a question, by the files that were open. Whatever the answer, they are evidence of a second step. */
const questioned = new WeakMap<Files, Files[]>();
/** Drops made while an opening was under way, newest first. Each cancels the opening before it, but its files still count. */
let interrupted: Files[] = [];

export function dismissQuestion(): void {
  usePage.setState({ question: undefined });
}

export async function receiveDrop(zone: Zone, list: () => Promise<Listing>): Promise<void> {
  const listing = list();
  const arriving: Lister = async (client) => filesToOpen(await listing, client);
  const listAgain: Lister = async (client) => filesToOpen(await list(), client);
  const { overview } = useSession.getState();
  const missing = { open: overview?.survey.missing ?? [], compare: overview?.comparison?.missing ?? [] };
  // A failure to list is reported by `arriving`.
  const files = missing.open.length + missing.compare.length > 0 ? await listing.catch(() => undefined) : undefined;
  const target = zoneOfFiles(files?.likely ?? [], zone, missing);
  return target === 'open' ? receiveFirst(arriving, listAgain) : receiveSecond(arriving);
}

/** Files to open, or to complete what is open. */
export function receiveFirst(arriving: Lister, listAgain?: Lister): Promise<void> {
  const { source, overview } = settledOf(useSession.getState());
  if (useSession.getState().phase !== 'opening') interrupted = [];
  dismissQuestion();
  return openPlanned(async (client, options) => {
    const added = await arriving(client);
    const held = [...interrupted, ...withQuestioned(source ? [source.files, ...(source.earlier ?? [])] : [])];
    if (isLoose(added)) interrupted.unshift(added);
    const decision = await decide(client, added, held, source && overview && [source.files, overview.survey], options);
    if (decision.kind === 'complete') return completion(decision.joined, added, source, overview);
    const alone = { files: added, earlier: decision.earlier, listAgain };
    if (decision.kind === 'replace') return alone;
    askUser(source?.files, added, decision.doubt, {
      target: overview?.checkpoint?.title,
      complete: () => openPlanned(() => completion(decision.joined, added, source, overview)),
      replace: () => openPlanned(() => alone),
    });
    return undefined;
  });
}

/** Files to compare with, or to complete the checkpoint that is compared with. Files that are `whole` complete nothing. */
export async function receiveSecond(arriving: Lister, whole = false): Promise<void> {
  const { source, overview } = useSession.getState();
  if (!source || !overview) return;
  if (runsInLauncher(source.client)) return reopenInPage(() => receiveSecond(arriving, whole));
  dismissQuestion();
  // An incomplete checkpoint from the same drop is completed among the first one's files.
  const sibling = overview.comparison?.siblingSurvey;
  const held = whole ? [] : withQuestioned(sibling ? [source.files] : (source.secondDrops ?? []));

  await rescan(async (client) => {
    const added = await arriving(client);
    const decision = await decide(client, added, held, sibling && [source.files, sibling]);
    const complete = async (joined: Drops): Promise<void> => {
      if (sibling) return openPlanned(() => completion(joined, added, source, overview));
      announceAddition(added);
      return compareWith(joined);
    };
    // Not awaited, so that it supersedes the scan that `rescan` would start.
    if (decision.kind === 'complete') return void complete(decision.joined);
    const alone = { files: added, earlier: sibling ? [] : decision.earlier };
    if (decision.kind === 'replace') return setSecond(client, alone);
    return askUser(held[0], added, decision.doubt, {
      target: overview.comparison?.titles[1],
      complete: () => complete(decision.joined),
      replace: () => compareWith(alone),
    });
  });
}

/** The first drop has nothing to complete, and does not wait for the engine. */
async function decide(
  client: SessionClient,
  added: Files,
  held: Files[],
  open: [Files, Overview['survey']] | undefined,
  options: JobOptions = {},
): Promise<DropDecision> {
  if (held.length === 0) return { kind: 'replace', earlier: [] };
  return (await client.with(options).decideDrop(added, held, open ? [open] : [])) as DropDecision;
}

function withQuestioned([open = [], ...earlier]: Files[]): Files[] {
  return [open, ...(questioned.get(open) ?? []), ...earlier].filter(({ length }) => length > 0);
}

function askUser(
  open: Files | undefined,
  added: Files,
  doubt: string,
  rest: Omit<DropQuestion, 'names' | 'doubt'>,
): void {
  if (open) questioned.set(open, [added.map((file) => ({ ...file, doubt })), ...(questioned.get(open) ?? [])]);
  usePage.setState({ question: { names: namesOf(added), doubt, ...rest } });
}

function completion(joined: Drops, added: Files, source?: Source, overview?: Overview): OpeningPlan {
  const view = viewToRestore(source, overview);
  return {
    ...joined,
    // A lone checkpoint is not looked up by name, as it is renamed when it gains its index.
    checkpoint: overview && overview.choices.length > 1 ? view.checkpoint : undefined,
    onShown() {
      announceAddition(added);
      return view.onShown?.();
    },
  };
}

function namesOf(files: Files): string {
  return files.at(0)?.folder ?? listed(files.map(({ path }) => baseName(path)));
}

function announceAddition(added: Files): void {
  showNotice(`Added ${namesOf(added)} to the files that came before.`);
}
