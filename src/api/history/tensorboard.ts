// A run's curves from TensorBoard's event files.
import { METRICS, type LogPoint, type Metric, type RunCurve } from '../../core/model/run-curves';
import { entryOf, remembered } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { baseName, folderOf } from '../../core/io/paths';
import { toProblem } from '../../core/model/problem';
import { grouped } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import type { Catalog } from '../open/catalog';
import { withFiles } from '../open/origin';
import { folderOfRun, type Track } from '../open/runs';

const EVALUATION = /^(eval|evaluation|val|valid|validation|dev)$/;
/** Words that leave a tag's meaning as it is. Any other makes it a part of the loss, or one layer's norm. */
const FILLER = /^(train|training|total|global|lm|epoch|step|batch|scalars?|optimizer|adamw?|sgd|\d+)$/;
const TAGS: Partial<Record<string, Metric>> = {
  loss: 'loss',
  'grad norm': 'gradNorm',
  'gradient norm': 'gradNorm',
  // Estimator's `global_norm/gradient_norm`.
  'norm gradient': 'gradNorm',
  gradnorm: 'gradNorm',
  lr: 'learningRate',
  'learning rate': 'learningRate',
};

export interface EventLog {
  curves: RunCurve[];
  /** Whole sentences, about what was left out. */
  caveats: string[];
}

/** Those in the run's folder, or else in the nearest folder above it that has any, and no other run. Oldest first. */
export function eventFilesOf({ origin, tracks }: Catalog, track: Track): ByteSource[] {
  const all = origin.fileSet.all.filter(({ path }) => baseName(path).includes('tfevents'));
  const own = folderOfRun(track);
  const others = tracks.map(folderOfRun).filter((folder) => folder !== own && !own.startsWith(folder));
  for (let folder = own; ; folder = folderOf(folder.slice(0, -1))) {
    const inner = others.filter((other) => other.startsWith(folder));
    if (folder !== own && inner.length > 0) return [];
    const files = all.filter(({ path }) => path.startsWith(folder) && !inner.some((other) => path.startsWith(other)));
    // Their names begin with the time at which they were opened.
    if (files.length > 0 || folder === '')
      return files.sort((a, b) => compareNames(baseName(a.path), baseName(b.path)));
  }
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
}

/** Keras and Estimator give the evaluation the same tags, in a folder of its own. */
function metricOf(tag: string, path: string): Metric | undefined {
  const words = wordsOf(tag);
  const metric = TAGS[[...new Set(words)].filter((word) => !FILLER.test(word) && !EVALUATION.test(word)).join(' ')];
  const folder = words.some((word) => word.startsWith('train')) ? '' : baseName(folderOf(path).slice(0, -1));
  if (![...words, ...wordsOf(folder)].some((word) => EVALUATION.test(word))) return metric;
  return metric === 'loss' ? 'evalLoss' : undefined;
}

export async function readEventLog(catalog: Catalog, track: Track, job: Job): Promise<EventLog> {
  const byTag = new Map<string, Required<RunCurve>>();
  const caveats: string[] = [];
  for (const file of eventFilesOf(catalog, track)) {
    const { visitScalars } = await import('../../formats/records/tfrecord/scalars');
    const curveFor = remembered((tag: string) => {
      const metric = metricOf(tag, file.path);
      return metric ? entryOf(byTag, `${metric} ${tag}`, () => ({ metric, source: '', points: [] })) : null;
    });
    const add = (tag: string, step: number, value: number): void => {
      const curve = curveFor(tag);
      if (!curve) return;
      curve.source = file.path;
      // Keras counts epochs from 0 here, and from 1 in its checkpoints' names.
      addPoint(curve.points, [tag.startsWith('epoch_') ? step + 1 : step, value]);
    };
    try {
      await withFiles([catalog.origin], () => visitScalars(file, job, add));
    } catch (thrown) {
      caveats.push(`${toProblem(thrown, file.path).message} The rest of that log is left out.`);
    }
  }
  const [last, before] = [-1, -2].map((at) => track.steps.at(at)?.step ?? 0);
  const endOf = ({ points }: RunCurve): number => points[points.length - 1][0];
  // A log by iteration says nothing of checkpoints that are numbered by epoch, or by save.
  const fits = (curve: RunCurve): boolean => endOf(curve) >= last / 2 && endOf(curve) <= 3 * last - before;
  const longestFirst = [...byTag.values()].sort((a, b) => b.points.length - a.points.length);
  const curves = METRICS.flatMap(
    (metric) => longestFirst.find((curve) => curve.metric === metric && fits(curve)) ?? [],
  );
  const unfit = longestFirst.find(({ metric }) => !curves.some((curve) => curve.metric === metric));
  if (unfit) {
    const counts = `counts to ${grouped(endOf(unfit))} and the checkpoints to ${grouped(last)}`;
    caveats.push(`A curve in ${unfit.source} is left out, as it ${counts}.`);
  }
  return { curves, caveats };
}

/** A job that is resumed logs some steps again, and its earlier attempt at them no longer counts. */
function addPoint(points: LogPoint[], point: LogPoint): void {
  while (points.length > 0 && points[points.length - 1][0] >= point[0]) points.pop();
  points.push(point);
}
