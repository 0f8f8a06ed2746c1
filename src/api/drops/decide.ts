// Decides whether a drop completes what is open or replaces it. The steps of a run have the same file names, so a name
// that fits is not enough: at any sign of a second step, the user must choose.
import { groupBy } from '../../core/collections';
import { baseName } from '../../core/io/paths';
import type { FileRef } from '../../platform/file-ref';
import type { Evidence } from './evidence';
import { isLoose, nameOf, placed } from './placing';
import type { Survey } from './survey';

type Files = FileRef[];

/** The files to open, and the earlier drops that a later one may still need, newest first. */
export interface Drops<Ref = FileRef> {
  files: Ref[];
  earlier: Ref[][];
}

/** `earlier` has the drops to remember if this one is opened by itself. */
export type DropDecision<Ref = FileRef> =
  | { kind: 'replace'; earlier: Ref[][] }
  | { kind: 'complete'; joined: Drops<Ref> }
  | { kind: 'needs-choice'; earlier: Ref[][]; joined: Drops<Ref>; doubt: string };

/** `held` has the open files first, and then the drops that they replaced. */
export async function decideDrop(added: Files, held: Files[], evidence: Evidence): Promise<DropDecision> {
  if (held.length === 0 || added.length === 0) return { kind: 'replace', earlier: held };
  // Earlier drops are forgotten once a checkpoint is valid.
  const { valid } = await evidence.survey(held[0]);
  const earlier = valid ? held.slice(0, 1) : held;
  if (!isLoose(added) && (valid || includesAll(added, held[0], evidence))) {
    return { kind: 'replace', earlier };
  }
  // A folder can still be completed after a wrong file has replaced it.
  for (const base of new Set([held[0], earlier.find((files) => !isLoose(files)) ?? held[0]])) {
    const joining = await join(added, base, earlier, evidence);
    if (!joining) continue;
    const { joined, arrivals, doubt, isWholeAlone } = joining;
    if (doubt === undefined) return { kind: 'complete', joined };
    if (isWholeAlone) continue;
    const isAdded = new Set(arrivals);
    const files = joined.files.map((one) => (isAdded.has(one) ? { ...one, doubt } : one));
    return { kind: 'needs-choice', earlier, joined: { ...joined, files }, doubt };
  }
  return { kind: 'replace', earlier };
}

function includesAll(files: Files, others: Files, { stampOf }: Evidence): boolean {
  const stamps = new Set(files.map(stampOf));
  return others.every((file) => stamps.has(stampOf(file)));
}

interface Joining {
  joined: Drops;
  /** The dropped files, under the paths that they have in `joined`. */
  arrivals: Files;
  isWholeAlone: boolean;
  doubt?: string;
}

/** Undefined unless the drop makes a checkpoint together with `base`, or with lone files that came earlier. */
async function join(added: Files, base: Files, held: Files[], evidence: Evidence): Promise<Joining | undefined> {
  const ofBase = await evidence.survey(base);
  const conflict = isLoose(added) ? await conflictIn(placed(added, ofBase), base, evidence) : undefined;
  if (conflict && ofBase.valid) return undefined;

  // A folder keeps its layout, and lone files are fitted into it.
  const ofAdded = await evidence.survey(added);
  const isFolderAdded = isLoose(base) && !isLoose(added);
  const layout = isFolderAdded ? ofAdded : { home: ofBase.home, missing: wantedBy(ofBase, ofAdded) };
  const place = (files: Files): Files => (isLoose(files) ? placed(files, layout) : files);
  const arrivals = isFolderAdded ? added : placed(added, layout);
  const { pool, conflicting } = await partition(arrivals, base, held, place, evidence);

  const { groups } = await evidence.survey(merged([...pool.values(), arrivals]));
  const used = new Set(jointGroups(groups, arrivals).flat());
  const isWholeAlone = ofAdded.opens && ofAdded.missing.length === 0;
  const ownPaths = new Set(ofAdded.groups.flat());
  const isAbsorbed = added.every(({ path }, index) => !ownPaths.has(path) || used.has(arrivals[index].path));
  if (used.size === 0 || (isWholeAlone && !isAbsorbed)) return undefined;

  const taken = new Map([...pool].filter(([, files]) => files.some(({ path }) => used.has(path))));
  const joined = {
    files: merged([...taken.values(), arrivals]),
    earlier: held.filter((files) => !taken.has(files)),
  };
  if (!isLoose(added)) return { joined, arrivals, isWholeAlone, doubt: 'It is a folder, so it may be another step.' };
  const doubt =
    (conflict && `It has another ${baseName(conflict.path)} than the one that is open.`) ??
    sharedFile(groups, used) ??
    (await otherOwner(arrivals, place(base), evidence)) ??
    (await conflictingDrop(
      joined.files.filter(({ path }) => used.has(path)),
      conflicting,
      evidence,
    ));
  return { joined, arrivals, isWholeAlone, doubt };
}

/** Splits the earlier drops into those that could join the arrivals, and those that have other files of the same names. */
async function partition(
  arrivals: Files,
  base: Files,
  held: Files[],
  place: (files: Files) => Files,
  evidence: Evidence,
): Promise<{ pool: Map<Files, Files>; conflicting: Files[] }> {
  const pool = new Map([[base, place(base)]]);
  const conflicting: Files[] = [];
  const seen = [...arrivals, ...place(base)];
  for (const files of held.filter((other) => other !== base)) {
    const own = place(files);
    if (await conflictIn(own, seen, evidence)) conflicting.push(own);
    else if (isLoose(files)) pool.set(files, own);
    for (const file of own) seen.push(file);
  }
  return { pool, conflicting };
}

/** The checkpoints that have both new and old files. */
function jointGroups(groups: string[][], arrivals: Files): string[][] {
  const isNew = new Set(arrivals.map(({ path }) => path));
  return groups.filter((paths) => paths.some((path) => isNew.has(path)) && paths.some((path) => !isNew.has(path)));
}

/** Of two files with one path, the later stays. */
function merged(lists: Files[]): Files {
  return [...new Map(lists.flat().map((file) => [file.path, file])).values()];
}

function wantedBy(base: Survey, added: Survey): string[] {
  const known = new Set(base.missing.map(nameOf));
  return [...base.missing, ...added.missing.filter((path) => !known.has(nameOf(path))).map((path) => base.home + path)];
}

/** Pairs of files, one from each list, with the same key. */
function pairsBy(a: Files, b: Files, keyOf: (file: FileRef) => string): [FileRef, FileRef][] {
  const others = groupBy(b, keyOf);
  return a.flatMap((file) => (others.get(keyOf(file)) ?? []).map((other): [FileRef, FileRef] => [file, other]));
}

/** A file of `a` whose path belongs to a different file in `b`. */
async function conflictIn(a: Files, b: Files, evidence: Evidence): Promise<FileRef | undefined> {
  for (const [file, other] of pairsBy(a, b, ({ path }) => path)) if (!(await evidence.isSame(file, other))) return file;
  return undefined;
}

/** Two descriptors may name one blob, and only one of them be right. */
function sharedFile(groups: string[][], used: Set<string>): string | undefined {
  const shared = [...groupBy(groups.flat(), (path) => path)].find(([path, uses]) => used.has(path) && uses.length > 1);
  return shared && `${baseName(shared[0])} would belong to two checkpoints.`;
}

/** A doubt, if a file that fills a gap is already open under another path. */
async function otherOwner(arrivals: Files, base: Files, evidence: Evidence): Promise<string | undefined> {
  const held = new Set(base.map(({ path }) => path));
  const duplicate = await duplicateIn(
    arrivals.filter(({ path }) => !held.has(path)),
    base,
    evidence,
  );
  return duplicate && `Another checkpoint here has the very same ${baseName(duplicate.path)}.`;
}

async function duplicateIn(a: Files, b: Files, evidence: Evidence): Promise<FileRef | undefined> {
  for (const [file, other] of pairsBy(a, b, evidence.stampOf)) if (await evidence.isSame(file, other)) return file;
  return undefined;
}

/** A conflicting drop is from a second step. A doubt, if any of the members is or could be from that step. */
async function conflictingDrop(members: Files, conflicting: Files[], evidence: Evidence): Promise<string | undefined> {
  for (const drop of conflicting) {
    const names = new Set(drop.map(({ path }) => nameOf(path)));
    const lacked = members.filter(({ path }) => !names.has(nameOf(path)));
    const survey = lacked.length > 0 ? await evidence.survey(merged([drop, lacked])) : undefined;
    const couldTake = survey && (!survey.opens || jointGroups(survey.groups, lacked).length > 0);
    if (couldTake || (await duplicateIn(members, drop, evidence)))
      return 'An earlier drop had other files of the same names.';
  }
  return undefined;
}
