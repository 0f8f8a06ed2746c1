// Where the checkpoint on screen stands in its run.
import type { Catalog } from '../../api/open/catalog';

/** Each number is a position among the choices. */
export interface RunOverview {
  /** Tells this history from another's. */
  track: string;
  /** Changes whenever the steps' files may have. */
  version: number;
  part: string;
  unit: string;
  /** The track's steps. */
  own: number[];
  /** A checkpoint that only lies beside the run has neither, and no parts. */
  previous?: number;
  next?: number;
  parts: { choice: number; name: string }[];
  /** The other parts of each run, which are reached through `parts`. */
  folded: number[];
}

export function runOverview(catalog: Catalog, choice: number, version: number): RunOverview | undefined {
  const { tracks } = catalog;
  const track = catalog.trackFor(choice);
  if (!track) return undefined;
  const usable = track.steps.filter(
    (step) => step.choice !== undefined && catalog.failuresOf(step.choice).length === 0,
  );
  const at = usable.findIndex((step) => step.choice === choice);
  const parts = tracks.flatMap(({ run, part, steps }) => {
    const same = run === track.run ? steps.find(({ step }) => step === usable[at]?.step)?.choice : undefined;
    return same === undefined ? [] : { choice: same, name: part };
  });
  const byChoice = new Map(tracks.flatMap((one) => one.steps.map((step) => [step.choice, one])));
  const ranked = catalog.order.flatMap((one) => byChoice.get(one) ?? []);
  const main = new Map([...ranked.reverse(), track].map((one) => [one.run, one]));
  const folded = tracks.flatMap((one) => {
    // A part stays in the menu at a step where there is no other way to it.
    const reached = new Set(main.get(one.run)?.steps.flatMap((step) => (step.choice === undefined ? [] : step.step)));
    return main.get(one.run) === one
      ? []
      : one.steps.flatMap((step) => (reached.has(step.step) ? (step.choice ?? []) : []));
  });
  return {
    track: track.track,
    version,
    unit: track.unit,
    part: track.part,
    own: track.steps.flatMap((step) => step.choice ?? []),
    previous: usable[at - 1]?.choice,
    next: at < 0 ? undefined : usable.at(at + 1)?.choice,
    parts,
    folded,
  };
}
