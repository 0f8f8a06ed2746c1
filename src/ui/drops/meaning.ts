// Whether a drop completes what is open or replaces it. A run's steps have the same file names, so a name that fits is not
// enough: at any sign of a second step, the user is asked.
import type { DroppedFile, Survey } from '../../client/types';
import { groupBy } from '../../core/collections';
import { baseName } from '../../core/io/paths';
import { isLoose, nameOf, pairsBy, placed, stampOf } from './placing';

type Files = DroppedFile[];

/** All that needs a file to be read. */
export interface Inquiries {
  survey(files: Files): Promise<Survey>;
  /** Asked only of files with one name, size and time. */
  haveSameBytes(a: DroppedFile, b: DroppedFile): Promise<boolean>;
}

/** The files to open, and the earlier drops that a later one may yet need, newest first. */
export interface Outcome {
  files: Files;
  earlier: Files[];
}

export type Meaning =
  | { kind: 'replace'; alone: Outcome }
  | { kind: 'complete'; joined: Outcome }
  | { kind: 'unclear'; alone: Outcome; joined: Outcome; doubt: string };

/** `held` has the open files first, and then the drops that they replaced. */
export async function meaningOf(added: Files, held: Files[], inquiries: Inquiries): Promise<Meaning> {
  if (held.length === 0 || added.length === 0) return { kind: 'replace', alone: { files: added, earlier: held } };
  // Once a checkpoint is whole, what came before it is over.
  const { sound } = await inquiries.survey(held[0]);
  const earlier = sound ? held.slice(0, 1) : held;
  const alone = { files: added, earlier };
  if (!isLoose(added) && (sound || includesAll(added, held[0]))) {
    return { kind: 'replace', alone };
  }
  // A folder is still there to be completed after a wrong file was dropped on it.
  for (const base of new Set([held[0], earlier.find((files) => !isLoose(files)) ?? held[0]])) {
    const joining = await join(added, base, earlier, inquiries);
    if (!joining) continue;
    const { joined, doubt, isWholeAlone } = joining;
    if (doubt === undefined) return { kind: 'complete', joined };
    if (isWholeAlone) continue;
    const isAdded = new Set(added.map(({ file }) => file));
    const files = joined.files.map((one) => (isAdded.has(one.file) ? { ...one, doubt } : one));
    return { kind: 'unclear', alone, joined: { ...joined, files }, doubt };
  }
  return { kind: 'replace', alone };
}

function includesAll(files: Files, others: Files): boolean {
  const stamps = new Set(files.map(stampOf));
  return others.every((file) => stamps.has(stampOf(file)));
}

interface Joining {
  joined: Outcome;
  isWholeAlone: boolean;
  doubt?: string;
}

/** Undefined unless the drop makes a checkpoint together with `base`, or with lone files that came earlier. */
async function join(added: Files, base: Files, held: Files[], inquiries: Inquiries): Promise<Joining | undefined> {
  const ofBase = await inquiries.survey(base);
  const clash = isLoose(added) ? await clashOf(placed(added, ofBase), base, inquiries) : undefined;
  if (clash && ofBase.sound) return undefined;

  // A folder keeps its layout, and lone files are fitted into it.
  const ofAdded = await inquiries.survey(added);
  const leads = isLoose(base) && !isLoose(added);
  const frame = leads ? ofAdded : { home: ofBase.home, missing: wantedBy(ofBase, ofAdded) };
  const place = (files: Files): Files => (isLoose(files) ? placed(files, frame) : files);
  const arrivals = leads ? added : placed(added, frame);
  const { pool, rivals } = await sortOut(arrivals, base, held, place, inquiries);

  const { groups } = await inquiries.survey(merged([...pool.values(), arrivals]));
  const used = new Set(jointGroups(groups, arrivals).flat());
  const isWholeAlone = ofAdded.opens && ofAdded.missing.length === 0;
  const ownPaths = new Set(ofAdded.groups.flat());
  const isAbsorbed = added.every(({ path }, index) => !ownPaths.has(path) || used.has(arrivals[index].path));
  if (used.size === 0 || (isWholeAlone && !isAbsorbed)) return undefined;

  const taken = new Map([...pool].filter(([, files]) => files.some(({ path }) => used.has(path))));
  const joined = { files: merged([...taken.values(), arrivals]), earlier: held.filter((files) => !taken.has(files)) };
  if (!isLoose(added)) return { joined, isWholeAlone, doubt: 'It is a folder, so it may be another step.' };
  const doubt =
    (clash && `It has another ${baseName(clash.path)} than the one that is open.`) ??
    sharedFile(groups, used) ??
    (await otherOwner(arrivals, place(base), inquiries)) ??
    (await rivalClaim(
      joined.files.filter(({ path }) => used.has(path)),
      rivals,
      inquiries,
    ));
  return { joined, isWholeAlone, doubt };
}

/** The earlier drops that could be of one checkpoint with the arrivals, each with its files in place, and the rivals. */
async function sortOut(
  arrivals: Files,
  base: Files,
  held: Files[],
  place: (files: Files) => Files,
  inquiries: Inquiries,
): Promise<{ pool: Map<Files, Files>; rivals: Files[] }> {
  const pool = new Map([[base, place(base)]]);
  const rivals: Files[] = [];
  const seen = [...arrivals, ...place(base)];
  for (const files of held.filter((other) => other !== base)) {
    const own = place(files);
    if (await clashOf(own, seen, inquiries)) rivals.push(own);
    else if (isLoose(files)) pool.set(files, own);
    for (const file of own) seen.push(file);
  }
  return { pool, rivals };
}

/** Those with both new and old files. */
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

async function isSame(a: DroppedFile, b: DroppedFile, inquiries: Inquiries): Promise<boolean> {
  return stampOf(a) === stampOf(b) && (await inquiries.haveSameBytes(a, b));
}

/** A file of `a` whose path another file has in `b`. */
async function clashOf(a: Files, b: Files, inquiries: Inquiries): Promise<DroppedFile | undefined> {
  for (const [file, other] of pairsBy(a, b, ({ path }) => path))
    if (!(await isSame(file, other, inquiries))) return file;
  return undefined;
}

/** Two descriptors may name one blob, and only one of them be right. */
function sharedFile(groups: string[][], used: Set<string>): string | undefined {
  const shared = [...groupBy(groups.flat(), (path) => path)].find(([path, uses]) => used.has(path) && uses.length > 1);
  return shared && `${baseName(shared[0])} would belong to two checkpoints.`;
}

/** Whether a file that is new in its place is already held in another. */
async function otherOwner(arrivals: Files, base: Files, inquiries: Inquiries): Promise<string | undefined> {
  const held = new Set(base.map(({ path }) => path));
  const twin = await twinOf(
    arrivals.filter(({ path }) => !held.has(path)),
    base,
    inquiries,
  );
  return twin && `Another checkpoint here has the very same ${baseName(twin.path)}.`;
}

async function twinOf(a: Files, b: Files, inquiries: Inquiries): Promise<DroppedFile | undefined> {
  for (const [file, other] of pairsBy(a, b, stampOf)) if (await isSame(file, other, inquiries)) return file;
  return undefined;
}

/** A rival is of a second step. All is clear only if none of the members is its own, or could be. */
async function rivalClaim(members: Files, rivals: Files[], inquiries: Inquiries): Promise<string | undefined> {
  for (const rival of rivals) {
    const names = new Set(rival.map(({ path }) => nameOf(path)));
    const lacked = members.filter(({ path }) => !names.has(nameOf(path)));
    const survey = lacked.length > 0 ? await inquiries.survey(merged([rival, lacked])) : undefined;
    const couldTake = survey && (!survey.opens || jointGroups(survey.groups, lacked).length > 0);
    if (couldTake || (await twinOf(members, rival, inquiries)))
      return 'An earlier drop had other files of the same names.';
  }
  return undefined;
}
