// Which number in a path is a step of training. It is one only where other paths differ from it in just that number.
import { entryOf, groupBy } from '../core/collections';

export interface Numbered {
  step: number;
  unit: 'step' | 'epoch';
  /** The path with `#` for the step, and for what changes with it. The same part of every step has the same. */
  track: string;
  /** What all parts of all steps share: the pattern of the steps' folders, or else the folder that they lie in. */
  run: string;
  /** The track, less the run. */
  part: string;
  /** Each step has a folder of its own. */
  inFolder: boolean;
}

const marked = (words: string): RegExp => new RegExp(`(?<=(?<![a-z])(?:${words})[-_=.]?)\\d+(?:k(?![a-z]))?`, 'gi');
const STEP = marked('globalstep|steps?|iter|iteration|updates?|ba');
const EPOCH = marked('epoch|ep');
/** A number with no such word before it: it ends or begins a name, or a score follows it. */
const BARE = /(?<=[-_.]|model|weights|state)\d+(?=$|\.[a-z]|[-_]\d+\.\d)|^\d+(?=$|[_.][a-z])/gi;
/** What else gets numbered. */
const NO_STEP =
  /((^|[^a-z])(of|rank|rng_state|random_states|shard|part|chunk|split|layer|consolidated|[tpdme]p|run|exp|trial|seed|fold|version|v|train|val|test|data|dataset|q\d)[-_.]?|\d\.)$/i;
/** Straight after a word, a number with one decimal is rather a version, as in `llama3.1`. */
const SCORE = /((?<=[-_=]|loss|acc)\d+\.\d+|(?<=^|[a-uw-z])(0\.\d+|1\.0+(?!\d)|\d+\.\d{2,}))(e-?\d+)?/gi;
/** TensorFlow appends a count of its saves to a name that may have the step already. */
const SAVE_COUNT = /(?<=\.ckpt-)\d+/;
const WAYS = [
  [STEP, 'step'],
  [EPOCH, 'epoch'],
  [marked('checkpoints?|ckpt|snapshot'), 'step'],
  [BARE, 'step'],
] as const;

/** Every way to read a step into a path, the likeliest first. */
export function readingsOf(path: string, keepScores = false): Numbered[] {
  if (!/\d/.test(path)) return [];
  const segments = path.split('/');
  const general = (text: string): string => (keepScores ? text : text.replace(SCORE, '#').replace(SAVE_COUNT, '#'));
  return WAYS.flatMap(([pattern, unit]) =>
    segments
      .flatMap((segment, depth) =>
        Array.from(segment.matchAll(pattern)).flatMap(({ 0: digits, index }): Numbered[] => {
          const [before, after] = [segment.slice(0, index), segment.slice(index + digits.length)];
          if (pattern === BARE && NO_STEP.test(before)) return [];
          const own = general(`${before}#${after}`).replace(EPOCH, '#');
          const inFolder = depth < segments.length - 1;
          const track = segments.with(depth, own).join('/');
          const run = [...segments.slice(0, depth), ...(inFolder ? [own] : []), ''].join('/');
          const step = parseInt(digits) * (/k/i.test(digits) ? 1000 : 1);
          return [{ step, unit, track, run, part: track.slice(run.length), inFolder }];
        }),
      )
      .reverse(),
  );
}

/** For each path, its place in a run, if it has one. */
export function numberedAmong(paths: readonly string[]): (Numbered | undefined)[] {
  const loose = chosenReadings(paths, false);
  // Two at one step are told apart by what looked like a score, such as a learning rate.
  const namesakes = [...groupBy(loose, (one) => one && `${one.step} ${one.track}`).values()];
  const mixed = new Set(namesakes.flatMap(([one, other]) => (one && other ? one.track : [])));
  if (mixed.size === 0) return loose;
  const exact = chosenReadings(paths, true);
  return loose.map((one, index) => (one && mixed.has(one.track) ? exact[index] : one));
}

function chosenReadings(paths: readonly string[], keepScores: boolean): (Numbered | undefined)[] {
  const all = paths.map((path) => readingsOf(path, keepScores));
  const steps = new Map<string, Set<number>>();
  // A part that only one step has, such as the last optimizer, is in the run all the same.
  const keyOf = ({ inFolder, run, track }: Numbered): string => (inFolder ? run : track);
  for (const reading of all.flat()) entryOf(steps, keyOf(reading), () => new Set()).add(reading.step);
  return all.map((readings) => readings.find((reading) => (steps.get(keyOf(reading))?.size ?? 0) > 1));
}
