// Does what a drop means, to the open checkpoint or to the one that it is compared with.
import { create } from 'zustand';
import type { Listing } from '../../client/dropped-files';
import type { DroppedFile, Overview, Survey } from '../../client/types';
import { folderOf } from '../../core/io/paths';
import { compareWith, setSecond } from '../session/comparing';
import { runsInLauncher } from '../session/connection';
import { settledOf, type Lister, type Source } from '../session/machine';
import { showNotice } from '../session/notice';
import { openPlanned, samePlace, type OpeningPlan } from '../session/opening';
import { rescan } from '../session/scanning';
import { useSession } from '../session/session';
import { inquiriesOf } from './inquiries';
import { filesToOpen } from './listing';
import { meaningOf, type Meaning, type Outcome } from './meaning';
import { additionText, areAllMissing, isLoose } from './placing';

type Files = DroppedFile[];
export type Zone = 'open' | 'compare';

interface Question {
  added: Files;
  /** The title of the checkpoint that the files could complete. */
  target?: string;
  doubt: string;
  complete: () => Promise<void>;
  replace: () => Promise<void>;
}

/** A drop whose meaning is unclear, which waits for the user's word. */
export const useQuestion = create<{ question?: Question }>(() => ({}));

export function dismissQuestion(): void {
  useQuestion.setState({ question: undefined });
}

/** Only a checkpoint's missing files are taken in either zone. */
export async function receiveDrop(zone: Zone, list: () => Promise<Listing>): Promise<void> {
  const listing = list();
  const arriving: Lister = async (client) => filesToOpen(await listing, client);
  const listAgain: Lister = async (client) => filesToOpen(await list(), client);
  const { overview } = useSession.getState();
  const missing = { open: overview?.missing ?? [], compare: overview?.comparison?.missing ?? [] };
  const other = zone === 'open' ? 'compare' : 'open';
  const files =
    missing[other].length > 0
      ? await listing.then(
          ({ likely }) => likely,
          () => [],
        )
      : [];
  const isForOther = isLoose(files) && areAllMissing(files, missing[other]) && !areAllMissing(files, missing[zone]);
  return (isForOther ? other : zone) === 'open' ? receiveFirst(arriving, listAgain) : receiveSecond(arriving);
}

function surveyOnScreen({ checkpoint, missing, problemCounts }: Overview): Survey {
  const paths = checkpoint?.files.map(({ path }) => path);
  return {
    groups: paths ? [paths] : [],
    missing,
    home: folderOf(paths?.at(0) ?? missing.at(0) ?? ''),
    opens: checkpoint !== undefined,
    sound: checkpoint !== undefined && problemCounts.errors === 0,
  };
}

/** Drops that raised a question, by the files that were open. Whatever the answer, they show that a second step is about. */
const questioned = new WeakMap<Files, Files[]>();

function withQuestioned([open = [], ...earlier]: Files[]): Files[] {
  return [open, ...(questioned.get(open) ?? []), ...earlier].filter(({ length }) => length > 0);
}

function heldBy(source: Source | undefined): Files[] {
  return source ? withQuestioned([source.files, ...(source.earlier ?? [])]) : [];
}

/** Drops since the last opening that ended, newest first. One that is overtaken by the next must not be lost. */
let overtaken: Files[] = [];

/** Files to open, or to complete what is open. */
export function receiveFirst(arriving: Lister, listAgain?: Lister): Promise<void> {
  const { source, overview } = settledOf(useSession.getState());
  const known: [Files, Survey][] = source && overview ? [[source.files, surveyOnScreen(overview)]] : [];
  const target = overview?.checkpoint?.title;
  if (useSession.getState().phase !== 'opening') overtaken = [];
  dismissQuestion();
  return openPlanned(async (client, options) => {
    const added = await arriving(client);
    const held = [...overtaken, ...heldBy(source)];
    if (isLoose(added)) overtaken.unshift(added);
    const meaning = await meaningOf(added, held, inquiriesOf(client, known, options));
    const completing = (joined: Outcome): OpeningPlan => completion(joined, added, source, overview);
    if (meaning.kind === 'replace') return { ...meaning.alone, listAgain };
    if (meaning.kind === 'complete') return completing(meaning.joined);
    ask(meaning, added, source?.files, target, {
      complete: () => openPlanned(() => completing(meaning.joined)),
      replace: () => openPlanned(() => ({ ...meaning.alone, listAgain })),
    });
    return undefined;
  });
}

function completion(joined: Outcome, added: Files, source?: Source, overview?: Overview): OpeningPlan {
  const place = samePlace(source, overview);
  return {
    ...joined,
    // A checkpoint that gains its index takes the index's name.
    checkpoint: overview && overview.choices.length > 1 ? place.checkpoint : undefined,
    onShown() {
      showNotice(additionText(added));
      return place.onShown?.();
    },
  };
}

/** Files to compare with, or to complete the checkpoint that is compared with. */
export async function receiveSecond(arriving: Lister): Promise<void> {
  const { source, overview } = useSession.getState();
  if (!source || !overview) return;
  if (runsInLauncher(source.client)) return reopenInPage(() => receiveSecond(arriving));
  dismissQuestion();
  const { comparison } = overview;
  // Another checkpoint of the same drop has its files among the first one's.
  const isSibling = comparison?.choice !== undefined && comparison.missing.length > 0;
  const held = withQuestioned(isSibling ? [source.files] : (source.secondDrops ?? []));
  const known: [Files, Survey][] = isSibling
    ? [[source.files, { ...surveyOnScreen(overview), ...lacking(comparison.missing) }]]
    : [];

  await rescan(async (client) => {
    const added = await arriving(client);
    const meaning = await meaningOf(added, held, inquiriesOf(client, known));
    const complete = async (joined: Outcome): Promise<void> => {
      if (isSibling) return openPlanned(() => completion(joined, added, source, overview));
      showNotice(additionText(added));
      return compareWith(joined);
    };
    const aloneOf = (alone: Outcome): Outcome => (isSibling ? { files: alone.files, earlier: [] } : alone);
    if (meaning.kind === 'replace') return setSecond(client, aloneOf(meaning.alone));
    if (meaning.kind === 'unclear') {
      return ask(meaning, added, held[0], comparison?.titles[1], {
        complete: () => complete(meaning.joined),
        replace: () => compareWith(aloneOf(meaning.alone)),
      });
    }
    // Started at once, it takes the place of the scan that would follow.
    return void complete(meaning.joined);
  });
}

/** What is dropped never leaves this tab, so the launcher's files have to come to it. */
export async function reopenInPage(onShown: () => Promise<void>): Promise<void> {
  const { source, overview } = useSession.getState();
  if (!source) return;
  const { files, listAgain } = source;
  const { checkpoint } = samePlace(source, overview);
  return openPlanned(() => ({ files, listAgain, checkpoint, onShown }));
}

function lacking(missing: string[]): Partial<Survey> {
  return { missing, home: folderOf(missing[0]), sound: false };
}

function ask(
  { doubt }: Meaning & { kind: 'unclear' },
  added: Files,
  open: Files | undefined,
  target: string | undefined,
  answers: Pick<Question, 'complete' | 'replace'>,
): void {
  if (open) questioned.set(open, [added.map((file) => ({ ...file, doubt })), ...(questioned.get(open) ?? [])]);
  useQuestion.setState({ question: { added, target, doubt, ...answers } });
}
