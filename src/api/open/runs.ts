// The runs among a drop's checkpoints, from their names alone.
import { entryOf, groupBy } from '../../core/collections';
import { baseName, folderOf } from '../../core/io/paths';
import { numberedAmong, readingsOf, type Numbered } from '../../models/steps';
import type { Discovery } from './discovery';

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
}

export function tracksOf({ found, unrecognized }: Discovery): Track[] {
  const places = numberedAmong(found.map(({ name }) => name));
  const members = places.flatMap((place, choice) => (place ? { ...place, choice, name: found[choice].name } : []));
  if (members.length === 0) return [];
  const strays = unrecognized.flatMap(({ path }) => readingsOf(path).map((place) => ({ ...place, name: path })));
  const byRun = groupBy([...members, ...strays], ({ run }) => run);
  return Array.from(groupBy(members, ({ track, choice }) => `${found[choice].format.id} ${track}`).values(), (own) => {
    const { unit, track, run, part, inFolder } = own[0];
    const steps = new Map(own.map(({ step, choice, name }): [number, TrackStep] => [step, { step, choice, name }]));
    const others = byRun.get(run) ?? [];
    // Such as an index that is too damaged to be known for one.
    for (const { step, name } of others.filter((other) => other.track.startsWith(track)))
      entryOf(steps, step, () => ({ step, name }));
    for (const { step, name, part: rest } of inFolder ? others : [])
      entryOf(steps, step, () => ({ step, name: name.slice(0, name.length - rest.length) + part }));
    return { unit, track, run, part, inFolder, steps: [...steps.values()].sort((a, b) => a.step - b.step) };
  });
}

export function trackHolding(tracks: Track[], choice: number): Track | undefined {
  return tracks.find(({ steps }) => steps.some((step) => step.choice === choice));
}

/** Checkpoints that lie among the steps and have no number, such as `last.ckpt`. */
export function unnumberedBeside({ track, run, inFolder }: Track, { found }: Discovery, tracks: Track[]): string[] {
  const folder = inFolder ? folderOf(run.slice(0, -1)) : run;
  const numbered = new Set(tracks.flatMap(({ steps }) => steps.map(({ choice }) => choice)));
  const ending = (path: string): string => (inFolder ? baseName(path) : path.slice(path.lastIndexOf('.')));
  return found.flatMap(({ name }, choice) =>
    !numbered.has(choice) && name.startsWith(folder) && ending(name) === ending(track) ? name : [],
  );
}
