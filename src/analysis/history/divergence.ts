// When a loss diverges. The rules are stated in docs/history.md.
import { median } from '../../core/collections';
import { counted, figure } from '../../core/text/humanize';
import { curveOf, METRIC_NAMES, type LogPoint, type RunCurve } from '../../core/model/run-curves';
import type { StepLabel, RunEvent } from './run-event';

/** The best loss is the lowest that a run of entries stays under: a quarter of the log, or this many. That ignores noise. */
const MAX_HELD = 20;
const CLIMB = 2;
/** A loss that climbs early has no such run of low entries, so it is also compared with its first ones. */
const START = { entries: 3, climb: 3 };
/** Near zero a loss doubles by chance, so a climb must also undo this share of the fall. */
const MIN_UNDONE = 0.25;
/** One entry is enough, if it is this many times over the threshold. */
const LEAP = 5;
/** A climb begins where the loss passes the median of its best stretch by this factor for good. */
const ONSET = 1.25;
const TIMES_GUESSING = 3;
const HIGH_LOSS = 100;

interface Divergence extends Pick<RunEvent, 'step' | 'phrase' | 'detail'> {
  /** No overfitting would explain it. */
  extreme: boolean;
  /** A healthy run can look so too. */
  doubtful?: boolean;
}

/** `vocabulary` is known for a language model, whose loss is a cross-entropy. */
export function lossEvents(curves: RunCurve[], vocabulary: number | undefined, named: StepLabel): RunEvent[] {
  const hasTrainingLoss = curveOf(curves, 'loss') !== undefined;
  const events: RunEvent[] = [];
  for (const metric of ['loss', 'evalLoss'] as const) {
    const curve = curveOf(curves, metric);
    if (!curve || events.length > 0) continue;
    const points = metric === 'loss' ? withHiddenNaN(curve, curveOf(curves, 'gradNorm')) : curve.points;
    const finite = points.filter(([, loss]) => Number.isFinite(loss));
    const limit = tooHigh(finite, vocabulary, curve.source !== undefined, named);
    const found = [climb(finite, named), limit, notFinite(points, curve, named)].filter((one) => one !== undefined);
    const [first] = found.sort((a, b) => Number(a.doubtful ?? false) - Number(b.doubtful ?? false) || a.step - b.step);
    if (!first) continue;
    const fails = !first.doubtful && (metric === 'loss' || (!hasTrainingLoss && found.some(({ extreme }) => extreme)));
    events.push({
      kind: 'loss-diverges',
      severity: fails ? 'fault' : 'note',
      step: first.step,
      phrase: `The ${METRIC_NAMES[metric]} ${first.phrase}`,
      detail: fails || first.extreme ? first.detail : 'The model may be overfitting.',
    });
  }
  return events;
}

/** Transformers' Trainer logs a NaN loss as 0, and only the gradient norm gives it away. */
function withHiddenNaN({ points }: RunCurve, gradNorm: RunCurve | undefined): LogPoint[] {
  const broken = new Set(gradNorm?.points.flatMap(([step, norm]) => (Number.isNaN(norm) ? step : [])));
  return points.map(([step, loss]) => [step, loss === 0 && broken.has(step) ? NaN : loss]);
}

function finalLoss(points: LogPoint[]): number {
  return median(points.slice(-3).map(([, loss]) => loss)) ?? NaN;
}

/** The last unbroken stretch of losses above `level`. */
function lastStretchAbove(points: LogPoint[], level: number): LogPoint[] {
  const end = points.findLastIndex(([, loss]) => loss > level) + 1;
  return points.slice(points.slice(0, end).findLastIndex(([, loss]) => loss <= level) + 1, end);
}

function climb(points: LogPoint[], named: StepLabel): Divergence | undefined {
  const losses = points.map(([, loss]) => loss);
  const held = Math.min(MAX_HELD, Math.ceil(losses.length / 4));
  let lowest = losses.slice(0, held);
  for (let at = held; at <= losses.length; at++) {
    const window = losses.slice(at - held, at);
    if (Math.max(...window) < Math.max(...lowest)) lowest = window;
  }
  const start = losses.slice(0, START.entries);
  const [best, first] = [lowest, start].map((some) => Math.max(...some));
  // A ratio says nothing of a loss that can be negative.
  if (best <= 0) return undefined;
  const fromBest = Math.max(CLIMB * best, best + MIN_UNDONE * (losses[0] - best));
  const threshold = Math.min(fromBest, first > 0 ? START.climb * first : Infinity);
  const extreme = losses[losses.length - 1] > LEAP * threshold;
  if (!extreme && !(finalLoss(points) > threshold)) return undefined;
  const stretch = lastStretchAbove(points, ONSET * (median(threshold < fromBest ? start : lowest) ?? best));
  const [before, last] = [points[points.indexOf(stretch[0]) - 1], stretch[stretch.length - 1]];
  if (!before) return undefined;
  const [from, to] = [before, last].map(([step, loss]) => `${figure(loss, 3)} at ${named(step)}`);
  return { step: stretch[0][0], phrase: `climbs from ${from} to ${to}`, extreme };
}

/** A loss that never falls is judged only from a log: the last few checkpoints of a converged run do not fall either. */
function tooHigh(
  points: LogPoint[],
  vocabulary: number | undefined,
  isLog: boolean,
  named: StepLabel,
): Divergence | undefined {
  const final = finalLoss(points);
  const guessing = Math.log(vocabulary ?? Infinity);
  const isWorse = final > TIMES_GUESSING * guessing;
  const isHigh = isLog && points.length > 3 && points.every(([, loss]) => loss > HIGH_LOSS);
  if (!isWorse && !(isHigh && final > points[0][1] / 2)) return undefined;
  const limit = isHigh ? HIGH_LOSS : TIMES_GUESSING * guessing;
  const [[step]] = lastStretchAbove(points, limit);
  const start = step === points[0][0] ? 'the start' : named(step);
  return {
    step,
    phrase: `is over ${figure(limit, 3)} from ${start}, and ends at ${figure(points[points.length - 1][1], 3)}`,
    detail: vocabulary
      ? `Guessing among ${counted(vocabulary, 'token')} would give ${figure(guessing, 3)}.`
      : `It began at ${figure(points[0][1], 3)}.`,
    extreme: true,
    doubtful: !isWorse && final < points[0][1],
  };
}

function notFinite(points: LogPoint[], logged: RunCurve, named: StepLabel): Divergence | undefined {
  const first = points.at(points.findLastIndex(([, loss]) => Number.isFinite(loss)) + 1);
  const detail = logged.points.at(-1)?.[1] === 0 ? 'Trainer logs that as 0, beside a NaN gradient norm.' : undefined;
  return first && { step: first[0], phrase: `is ${first[1]} from ${named(first[0])}`, detail, extreme: true };
}
