import { median } from '../../core/collections';
import { sameShape, shapeText, volume } from '../../core/model/box';
import { counted, figure, grouped } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { blowUpIn } from './blow-up';
import { isLearned, rootMeanSquare, type TensorAtStep } from './series';
import type { StepTable } from './step-table';

/** Among events at one step, a cause comes before its effects. */
const KINDS = ['blow-up', 'inf', 'nan', 'reshaped', 'vanishes', 'appears', 'frozen'] as const;
/** Biases and other vectors often start at zero, and end far above the matrices. */
const VECTOR_FLOOR = 0.1;
const MIN_STILL_STEPS = 2;

export type EventKind = (typeof KINDS)[number];

export interface RunEvent {
  kind: EventKind;
  tensor: string;
  /** The first step that shows it. */
  step: number;
  /** What follows the tensor's name in a sentence. */
  phrase: string;
  detail?: string;
  /** Puts the worst first, among those of one kind and step. */
  weight?: number;
}

/** A step that has been read. */
export interface Snapshot {
  step: number;
  tensors: StepTable;
  /** It has errors, so a tensor that it does not list may only be lost. */
  damaged: boolean;
}

type Point = TensorAtStep & { step: number; at: number };
type OwnEvent = Omit<RunEvent, 'tensor'>;
type Namer = (step: number) => string;

export function isFault({ kind }: { kind: EventKind }): boolean {
  return kind === 'blow-up' || kind === 'nan' || kind === 'inf';
}

/** Earliest first. `named` gives "step 125" or "epoch 3". */
export function eventsIn(snapshots: Snapshot[], named: Namer): RunEvent[] {
  const typical: number[] = [];
  const moving: boolean[] = [];
  const names = new Set<string>();
  for (const { tensors } of snapshots) {
    const learned = tensors.values().filter(isLearned);
    typical.push(median(learned.flatMap((one) => (one.shape.length > 1 && rootMeanSquare(one)) || [])) ?? 0);
    moving.push(learned.some(({ change }) => change && !change.identical));
    for (const name of tensors.keys()) names.add(name);
  }
  const events = [...names].flatMap((tensor) => {
    const points = snapshots.flatMap(({ step, tensors }, at) => {
      const atStep = tensors.get(tensor);
      return atStep ? Object.assign(atStep, { step, at }) : [];
    });
    return [
      ...blowUp(points, typical, named),
      ...nonFinite(points, named),
      ...frozen(points, moving, named),
      ...reshaped(points, named),
      ...(points.length < snapshots.length ? comingAndGoing(tensor, snapshots, named) : []),
    ].map((event) => ({ ...event, tensor }));
  });
  return events.sort(
    (a, b) =>
      a.step - b.step ||
      KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
      (b.weight ?? 0) - (a.weight ?? 0) ||
      compareNames(a.tensor, b.tensor),
  );
}

function blowUp(points: Point[], typical: number[], named: Namer): OwnEvent[] {
  const sizes = points.filter(isLearned).flatMap((point) => {
    const size = rootMeanSquare(point);
    const isVector = point.role === 'offset' || point.shape.filter((length) => length > 1).length < 2;
    const floor = Math.max(typical[point.at], isVector ? VECTOR_FLOOR : 0);
    return size === undefined ? [] : { step: point.step, size, floor };
  });
  const found = blowUpIn(sizes);
  if (!found) return [];
  const [before, start, peak] = [found.start - 1, found.start, found.peak].map((at) => sizes[at]);
  const [from, to] = [before, peak].map(({ size, step }) => `${figure(size, 3)} at ${named(step)}`);
  return [
    {
      kind: 'blow-up',
      step: start.step,
      phrase: `starts to blow up at ${named(start.step)}`,
      detail: `Its root mean square goes from ${from} to ${to}.`,
      weight: start.size / Math.max(before.size, before.floor),
    },
  ];
}

function nonFinite(points: Point[], named: Namer): OwnEvent[] {
  return (['nan', 'inf'] as const).flatMap((kind) => {
    const first = points.findIndex((point) => point.nonFinite.includes(kind));
    if (first < 0) return [];
    const { step, stats } = points[first];
    const lasts = points.slice(first).every((point) => point.unreadable || point.nonFinite.includes(kind));
    const count = stats && (kind === 'nan' ? stats.nan : stats.posInf + stats.negInf);
    return {
      kind,
      step,
      phrase: `has ${kind === 'nan' ? 'NaN' : 'Inf'} ${lasts ? 'from' : 'at'} ${named(step)}`,
      detail:
        stats &&
        `It is then in ${count === stats.count ? 'all' : grouped(count ?? 0)} of its ${counted(stats.count, 'value')}.`,
    };
  });
}

function frozen(points: Point[], moving: boolean[], named: Namer): OwnEvent[] {
  const measured = points.filter(({ change }) => change);
  const still = measured.slice(measured.findLastIndex(({ change }) => !change?.identical) + 1);
  const [first] = still;
  const always = still.length === measured.length;
  if (!first || !isLearned(first) || volume(first.shape) < 2 || first.nonFinite.length > 0) return [];
  if (still.filter(({ at }) => moving[at]).length < (always ? 1 : MIN_STILL_STEPS)) return [];
  const when = always ? 'never changes' : `no longer changes from ${named(first.step)}`;
  return [{ kind: 'frozen', step: first.step, phrase: `${when}, while others do` }];
}

function reshaped(points: Point[], named: Namer): OwnEvent[] {
  return points.slice(1).flatMap(({ step, shape }, before) => {
    const was = points[before].shape;
    const phrase = `changes shape from ${shapeText(was)} to ${shapeText(shape)} at ${named(step)}`;
    return sameShape(was, shape) ? [] : { kind: 'reshaped', step, phrase };
  });
}

function comingAndGoing(tensor: string, snapshots: Snapshot[], named: Namer): OwnEvent[] {
  const telling = snapshots.filter(({ damaged, tensors }) => !damaged || tensors.has(tensor));
  return telling.slice(1).flatMap(({ step, tensors }, before) => {
    const kind = tensors.has(tensor) ? 'appears' : 'vanishes';
    return tensors.has(tensor) === telling[before].tensors.has(tensor)
      ? []
      : { kind, step, phrase: `${kind} at ${named(step)}` };
  });
}
