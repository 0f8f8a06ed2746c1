import { median } from '../../core/collections';
import { sameShape, shapeText, volume } from '../../core/model/box';
import { greatestMagnitude } from '../../core/model/magnitude';
import { counted, figure, grouped } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { channelsInWords } from '../findings/channels';
import { isMatrix } from '../findings/exemptions';
import { blowUpIn, type Size } from './blow-up';
import { EVENT_KINDS, type StepLabel, type RunEvent, type Snapshot } from './run-event';
import { isBestCopy, isLearned, rootMeanSquare, type TensorAtStep } from './series';
import { stalls } from './stalls';

/** Biases and other vectors often start at zero, and end far above the matrices. */
const VECTOR_FLOOR = 0.1;
/** About how far the greatest of many normal values lies above their root mean square. */
const PEAK_TO_RMS = 4;
const WHOLE_THRESHOLD = { ever: 10, atOnce: 5 };
const OUTLIER_THRESHOLD = { ever: 3, atOnce: 3 };
/** Times the median row. Healthy models grow outlier rows too, but smaller ones. */
const FAULTY_ROWS = 100;
const MIN_FROZEN_STEPS = 2;

type Point = TensorAtStep & { step: number; at: number };
type OwnEvent = Omit<RunEvent, 'tensor'>;

/** Those of the tensors, and `others`, earliest first. */
export function eventsIn(snapshots: Snapshot[], others: RunEvent[], named: StepLabel): RunEvent[] {
  const typical: number[] = [];
  const moving: boolean[] = [];
  const names = new Set<string>();
  for (const { tensors } of snapshots) {
    const learned = tensors.values().filter(isLearned);
    typical.push(median(learned.flatMap((one) => (one.shape.length > 1 && rootMeanSquare(one)) || [])) ?? 0);
    moving.push(learned.some(({ change }) => change && !change.identical));
    for (const name of tensors.keys()) names.add(name);
  }
  const events = [...names].flatMap((tensor): RunEvent[] => {
    const points = snapshots.flatMap(({ step, tensors }, at) => {
      const atStep = tensors.get(tensor);
      return atStep ? Object.assign(atStep, { step, at }) : [];
    });
    return [
      ...blowUp(points.filter(isLearned), typical, named),
      ...nonFinite(points, named),
      ...frozen(points, moving, named),
      ...reshaped(points, named),
      ...(points.length < snapshots.length ? presenceChanges(tensor, snapshots, named) : []),
    ].map((event) => ({ ...event, tensor }));
  });
  return [...events, ...stalls(snapshots, named), ...others].sort(
    (a, b) =>
      a.step - b.step ||
      EVENT_KINDS.indexOf(a.kind) - EVENT_KINDS.indexOf(b.kind) ||
      (b.weight ?? 0) - (a.weight ?? 0) ||
      compareNames(a.tensor ?? '', b.tensor ?? ''),
  );
}

function isVector({ role, shape }: TensorAtStep): boolean {
  return role === 'offset' || !isMatrix(shape);
}

function blowUp(points: Point[], typical: number[], named: StepLabel): OwnEvent[] {
  const floorOf = (point: Point): number => Math.max(typical[point.at], isVector(point) ? VECTOR_FLOOR : 0);
  const sizes = points.flatMap((point) => {
    const size = rootMeanSquare(point);
    return size === undefined ? [] : { step: point.step, size, floor: floorOf(point), threshold: WHOLE_THRESHOLD };
  });
  const whole = growth(sizes, 'root mean square', '', named);
  const odd = points.findLast(({ outliers }) => outliers);
  if (!odd?.outliers) return whole;
  // A few rows are lost in the root mean square, and show in the greatest magnitude.
  const peaks = points.flatMap((point) => {
    const size = point.stats && greatestMagnitude(point.stats);
    const threshold = point.outliers ? OUTLIER_THRESHOLD : { ever: Infinity, atOnce: Infinity };
    return typeof size === 'number' ? { step: point.step, size, floor: PEAK_TO_RMS * floorOf(point), threshold } : [];
  });
  const { axis, indices, ratio } = odd.outliers;
  const line = axis === 0 ? 'row' : 'column';
  const where = indices.length > 0 ? channelsInWords(odd.outliers) : 'a few values';
  const found = [...growth(peaks, 'greatest magnitude', `, in ${where}`, named), ...whole];
  if (found.length > 0) return found.sort((a, b) => a.step - b.step).slice(0, 1);
  const since = points.findIndex(({ outliers }) => outliers);
  if (since === 0 || indices.length === 0 || odd !== points.at(-1)) return [];
  return [
    {
      kind: 'blow-up',
      ...(ratio >= FAULTY_ROWS ? { severity: 'fault' } : { severity: 'note', usual: true }),
      step: points[since].step,
      phrase: `has outliers from ${named(points[since].step)}, in ${where}`,
      detail: `They end up to ${grouped(ratio)} times as large as the median ${line}.`,
    },
  ];
}

function growth(sizes: Size[], measure: string, where: string, named: StepLabel): OwnEvent[] {
  const found = blowUpIn(sizes);
  if (!found) return [];
  const [before, start, peak] = [found.start - 1, found.start, found.peak].map((at) => sizes[at]);
  const [from, to] = [before, peak].map(({ size, step }) => `${figure(size, 3)} at ${named(step)}`);
  return [
    {
      kind: 'blow-up',
      severity: 'fault',
      step: start.step,
      phrase: `starts to blow up at ${named(start.step)}${where}`,
      detail: `Its ${measure} goes from ${from} to ${to}.`,
      weight: start.size / Math.max(before.size, before.floor),
    },
  ];
}

function nonFinite(points: Point[], named: StepLabel): OwnEvent[] {
  return (['nan', 'inf'] as const).flatMap((kind) => {
    const first = points.findIndex((point) => point.nonFinite.includes(kind));
    if (first < 0) return [];
    const { step, stats, nanChannels } = points[first];
    const lasts = points.slice(first).every((point) => point.unreadable || point.nonFinite.includes(kind));
    const count = stats && (kind === 'nan' ? stats.nan : stats.posInf + stats.negInf);
    return {
      kind,
      severity: 'fault',
      step,
      phrase: `has ${kind === 'nan' ? 'NaN' : 'Inf'} ${lasts ? 'from' : 'at'} ${named(step)}`,
      detail:
        kind === 'nan' && nanChannels
          ? `It then fills ${channelsInWords(nanChannels)}.`
          : stats &&
            `At that step it is in ${count === stats.count ? 'all' : grouped(count ?? 0)} of its ${counted(stats.count, 'value')}.`,
    };
  });
}

function frozen(points: Point[], moving: boolean[], named: StepLabel): OwnEvent[] {
  const measured = points.filter(({ change }) => change);
  const unchanged = measured.slice(measured.findLastIndex(({ change }) => !change?.identical) + 1);
  const [first] = unchanged;
  const always = unchanged.length === measured.length;
  if (!first || !isLearned(first) || volume(first.shape) < 2 || first.nonFinite.length > 0) return [];
  if (unchanged.filter(({ at }) => moving[at]).length < (always ? 1 : MIN_FROZEN_STEPS)) return [];
  const when = always ? 'never changes' : `no longer changes from ${named(first.step)}`;
  const why = whyFrozen(first);
  const phrase = `${when}, ${why ?? 'while others do'}`;
  return [{ kind: 'frozen', severity: 'note', usual: why !== undefined, step: first.step, phrase }];
}

function whyFrozen(point: Point): string | undefined {
  if (isBestCopy(point)) return 'as it is a copy of the best model so far';
  if (point.label.startsWith('simple/model/')) return 'as lamp trains its SWA copy from then on';
  // Next to 1, bfloat16 has steps of 0.004 or more, which is far above any usual update.
  const roundsAway = /^b?float16$/.test(point.dtype) && isVector(point) && (rootMeanSquare(point) ?? 0) >= VECTOR_FLOOR;
  return roundsAway ? `as is usual in ${point.dtype}, where small updates round away` : undefined;
}

function reshaped(points: Point[], named: StepLabel): OwnEvent[] {
  return points.slice(1).flatMap(({ step, shape }, before) => {
    const was = points[before].shape;
    const phrase = `changes shape from ${shapeText(was)} to ${shapeText(shape)} at ${named(step)}`;
    return sameShape(was, shape) ? [] : { kind: 'reshaped', severity: 'note', step, phrase };
  });
}

function presenceChanges(tensor: string, snapshots: Snapshot[], named: StepLabel): OwnEvent[] {
  const reliable = snapshots.filter(({ damaged, tensors }) => !damaged || tensors.has(tensor));
  return reliable.slice(1).flatMap(({ step, tensors }, before) => {
    const kind = tensors.has(tensor) ? 'appears' : 'vanishes';
    return tensors.has(tensor) === reliable[before].tensors.has(tensor)
      ? []
      : { kind, severity: 'note', step, phrase: `${kind} at ${named(step)}` };
  });
}
