// The runs among a drop's checkpoints, from their names and TensorFlow's list of saves.
import { entryOf, groupBy } from '../../core/collections';
import { baseName, folderOf } from '../../core/io/paths';
import { isAccessory } from '../../models/file-names';
import { numberedAmong, readingsOf, type Numbered } from '../../models/steps';
import type { Detected, Discovery } from './discovery';
import type { FileOrigin } from './origin';

const BASE_NAME = /(^|\/)(base|init|initial|pretrained)([-_]?(model|weights))?(\.\w+$|\/|$)/i;
const RESULT_NAME = /(?<![a-z])(best|last|latest|final|merged)(?![a-z])/i;

/** One part of a run, such as its model or its optimizer, through all the steps. */
export interface Track extends Omit<Numbered, 'step'> {
  /** In order. */
  steps: TrackStep[];
}

export interface TrackStep {
  step: number;
  /** Its position in `discovery.found`. Absent where the step has files, but none that makes this part. */
  choice?: number;
  /** Of the checkpoint, or else of the file or folder that is in its place. */
  name: string;
  /** It has no number, and is taken for the model that the run began from. */
  isBase?: boolean;
}

export function tracksOf({ found, unrecognized }: Discovery, origin: FileOrigin): Track[] {
  const places = inSavedOrder(found, numberedAmong(found.map(({ name }) => name)));
  const members = places.flatMap((place, choice) => (place ? { ...place, choice, name: found[choice].name } : []));
  if (members.length === 0) return [];
  const strays = unrecognized.flatMap(({ path }) => readingsOf(path).map((place) => ({ ...place, name: path })));
  const byRun = groupBy([...members, ...strays], ({ run }) => run);
  const unnumbered = found.flatMap((one, choice) => (places[choice] || !isModel(one) ? [] : { ...one, choice }));
  return Array.from(groupBy(members, ({ track, choice }) => `${found[choice].format.id} ${track}`).values(), (own) => {
    const { unit, track, run, part, inFolder } = own[0];
    const steps = new Map(own.map(({ step, choice, name }): [number, TrackStep] => [step, { step, choice, name }]));
    const others = byRun.get(run) ?? [];
    // Such as an index that is too damaged to be known for one.
    for (const { step, name } of others.filter((other) => other.track.startsWith(track)))
      entryOf(steps, step, () => ({ step, name }));
    for (const { step, name, part: rest } of inFolder ? others : [])
      entryOf(steps, step, () => ({ step, name: name.slice(0, name.length - rest.length) + part }));
    const bases = unnumbered.filter((one) => isBaseOf(found[own[0].choice], folderOfRun(own[0]), one, origin));
    if (bases.length === 1)
      entryOf(steps, 0, () => ({ step: 0, choice: bases[0].choice, name: bases[0].name, isBase: true }));
    return { unit, track, run, part, inFolder, steps: [...steps.values()].sort((a, b) => a.step - b.step) };
  });
}

/** What TensorFlow's `checkpoint` file lists is one run, whatever else varies in the names. */
function inSavedOrder(found: Detected[], byName: (Numbered | undefined)[]): (Numbered | undefined)[] {
  const places = [...byName];
  const patternOf = (at: number): string => baseName(found[at].name).replaceAll(/\d+(\.\d+)?/g, '#');
  const rises = (steps: (number | undefined)[]): boolean =>
    steps.every((step = NaN, at) => step > (at === 0 ? -1 : (steps[at - 1] ?? NaN)));
  for (const [run, all] of groupBy(found.keys(), (at) => folderOf(found[at].name))) {
    const orderOf = (at: number): number => found[at].saveOrder ?? -1;
    const saved = all.filter((at) => orderOf(at) >= 0).sort((a, b) => orderOf(a) - orderOf(b));
    if (saved.length < 2) continue;
    const isOneTrack = saved.every((at) => byName[at] && byName[at].track === byName[saved[0]]?.track);
    if (isOneTrack && rises(saved.map((at) => byName[at]?.step))) continue;
    const readingAt = (at: number, way: number): Numbered | undefined => readingsOf(baseName(found[at].name))[way];
    const way = [0, 1, 2, 3].find((each) => rises(saved.map((at) => readingAt(at, each)?.step)));
    if (way === undefined && isOneTrack) continue;
    const part = patternOf(saved[0]);
    // Steps that the list has dropped, and that were not deleted.
    const older = way === undefined ? [] : all.filter((at) => orderOf(at) < 0 && patternOf(at) === part);
    const taken = new Set<number>();
    for (const [position, at] of [...saved, ...older].entries()) {
      const { step = position + 1, unit = 'step' } = (way === undefined ? undefined : readingAt(at, way)) ?? {};
      places[at] = taken.has(step) ? undefined : { step, unit, track: run + part, run, part, inFolder: false };
      taken.add(step);
    }
  }
  return places;
}

function isModel({ name, secondary }: Detected): boolean {
  return !secondary && !isAccessory(name);
}

/** A base says so in its name, or was named first and apart from the run, as in `history base run/`. */
function isBaseOf(step: Detected, runFolder: string, other: Detected, origin: FileOrigin): boolean {
  const isAdapter = ({ name }: Detected): boolean => baseName(name).startsWith('adapter_');
  if (!isModel(step) || isAdapter(step) !== isAdapter(other)) return false;
  if (BASE_NAME.test(other.name)) return true;
  const [own, steps] = [other, step].map(({ roots }) => origin.refOf(roots[0].path));
  if (!own || !steps || RESULT_NAME.test(other.name)) return false;
  const isApart = steps.namedFolder !== undefined && own.namedFolder !== steps.namedFolder;
  const isOutside = !other.name.startsWith(runFolder);
  return (
    (isApart || (own.namedFolder === undefined && isOutside)) && origin.refs.indexOf(own) < origin.refs.indexOf(steps)
  );
}

/** The folder that the steps lie in. */
export function folderOfRun({ run, inFolder }: Pick<Numbered, 'run' | 'inFolder'>): string {
  return inFolder ? folderOf(run.slice(0, -1)) : run;
}

export function trackHolding(tracks: Track[], choice: number): Track | undefined {
  return tracks.find(({ steps }) => steps.some((step) => step.choice === choice));
}

/** Checkpoints that are no step of any run, such as `last.ckpt`. */
export function unnumberedBeside(own: Track, { found }: Discovery, tracks: Track[]): string[] {
  const numbered = new Set(tracks.flatMap(({ steps }) => steps.map(({ choice }) => choice)));
  const ending = (path: string): string => (own.inFolder ? baseName(path) : path.slice(path.lastIndexOf('.')));
  const isAlike = ({ name }: Detected): boolean =>
    name.startsWith(folderOfRun(own)) && ending(name) === ending(own.track);
  return found.flatMap((one, choice) => (!numbered.has(choice) && (isModel(one) || isAlike(one)) ? one.name : []));
}
