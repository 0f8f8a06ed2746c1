// The History tab: a figure for each kind of tensor at each step.
import { isError } from '../../core/model/problem';
import { thinned, type RunCurve } from '../../core/model/run-curves';
import { eventTone, groupKey, type EventKind } from '../../analysis/history/run-event';
import type { TensorAtStep } from '../../analysis/history/series';
import { hasError, type History, type HistoryStep } from '../../api/history/history';
import type { MetricValues } from '../../api/history/recorded';
import { eventMessage, runVerdict, type RunVerdict } from '../../api/history/verdict';
import { groupBy, sumOf } from '../../core/collections';
import { greatestMagnitude } from '../../core/model/magnitude';
import { volume } from '../../core/model/box';
import { compareNames } from '../../core/text/natural-order';
import { kindsOf } from '../../models/layers';
import { cellsOfRow, scaleOver, type MapRow, type MapScale, type Reading } from './cell-map';

const MAX_ROWS = 400;
const MAX_LOG_POINTS = 600;

const STATISTICS = {
  std: ({ stats }: TensorAtStep) => stats?.std,
  'greatest magnitude': ({ stats }: TensorAtStep) => (stats ? greatestMagnitude(stats) : null),
  change: ({ change }: TensorAtStep) => (change?.identical ? 0 : change?.relativeL2),
  NaN: ({ stats }: TensorAtStep) => stats && stats.nan / (stats.count || 1),
};

export type HistoryStatistic = keyof typeof STATISTICS;

export interface HistoryQuery {
  statistic: HistoryStatistic;
  filter: string;
  /** The labels of the kinds whose tensors each have a row. */
  unfolded: string[];
}

export interface HistoryRow extends MapRow {
  /** Positions in `names`. */
  members: number[];
  /** Present for a kind that has several tensors. */
  unfolded?: boolean;
  /** It is listed under its kind's row. */
  inner: boolean;
}

export interface StepView {
  step: number;
  choice?: number;
  values: MetricValues;
  status: 'pending' | 'read' | 'damaged';
  problem?: string;
  warning?: string;
}

/** Events of one kind at one step. */
export interface EventGroup {
  key: string;
  kind: EventKind;
  tone: ReturnType<typeof eventTone>;
  step: number;
  count: number;
}

export interface HistoryView {
  track: string;
  unit: string;
  steps: StepView[];
  /** Thinned. */
  curves: RunCurve[];
  /** Stored names, which cells and rows refer to by position. */
  names: string[];
  rows: HistoryRow[];
  /** The smallest kinds, and the later tensors of an unfolded one. */
  moreRows: number;
  scale: MapScale;
  verdict: RunVerdict;
  groups: EventGroup[];
  done: boolean;
  download: number;
}

function stepView({ step, choice, tensors, problems }: HistoryStep, values: MetricValues): StepView {
  const status = hasError(problems) ? 'damaged' : tensors ? 'read' : 'pending';
  return {
    step,
    choice,
    values,
    status,
    warning: problems.find(({ severity }) => severity === 'warning')?.message,
    problem: problems.find(isError)?.message,
  };
}

export function historyView(history: History, query: HistoryQuery): HistoryView {
  const { steps, track, curves } = history;
  return {
    ...mapOf(history, query),
    track: track.track,
    unit: track.unit,
    steps: steps.map((step, at) => stepView(step, history.valuesAt(at))),
    curves: curves.map((curve) => ({ ...curve, points: thinned(curve.points, MAX_LOG_POINTS) })),
    verdict: runVerdict(history),
    groups: Array.from(groupBy(history.events, groupKey), ([key, alike]) => {
      const [{ kind, step }] = alike;
      return { key, kind, step, tone: eventTone(alike[0]), count: alike.length };
    }),
    done: history.isDone,
    download: history.download,
  };
}

function mapOf(
  { steps }: History,
  { statistic, filter, unfolded }: HistoryQuery,
): Pick<HistoryView, 'names' | 'rows' | 'moreRows' | 'scale'> {
  const words = filter.toLowerCase().split(/\s+/);
  const latest = new Map<string, TensorAtStep | undefined>();
  for (const { tensors: own } of steps.toReversed())
    for (const name of own?.keys() ?? []) if (!latest.has(name)) latest.set(name, own?.get(name));
  const tensors = [...latest]
    .flatMap(([name, one]) => (one ? { name, displayName: one.label, shape: one.shape } : []))
    .filter(({ name, displayName }) => words.every((word) => `${name} ${displayName}`.toLowerCase().includes(word)))
    .sort((a, b) => compareNames(a.displayName, b.displayName));
  const isRatio = statistic === 'std' || statistic === 'greatest magnitude';
  const readings = tensors.map(({ name, displayName }, tensor) => {
    const atSteps = steps.map((step) => step.tensors?.get(name));
    const values = atSteps.map((atStep) => (atStep && STATISTICS[statistic](atStep)) ?? undefined);
    const reference = isRatio ? values.find(Boolean) : undefined;
    return steps.map((step, at): Reading | undefined => {
      const [atStep, isDamaged] = [atSteps[at], hasError(step.problems)];
      if (!atStep && step.tensors && !isDamaged) return undefined;
      const mark = atStep
        ? (atStep.nonFinite.at(0) ?? (atStep.unreadable ? 'missing' : undefined))
        : isDamaged
          ? 'missing'
          : undefined;
      return { tensor, name: displayName, value: values[at], reference, mark };
    });
  });
  // A blow-up would leave every other change without colour.
  const scale =
    statistic === 'change'
      ? { kind: 'amount' as const, reach: 1 }
      : scaleOver(
          isRatio ? 'ratio' : 'amount',
          readings.flat().filter((one) => one !== undefined),
        );

  const kinds = kindsOf(tensors).map(({ label, members }) => {
    const own = [...members.values()].flat();
    return { label, members: own, values: sumOf(own, (index) => volume(tensors[index].shape)) };
  });
  const largest = new Set(kinds.toSorted((a, b) => b.values - a.values).slice(0, MAX_ROWS));
  let [room, moreRows] = [2 * MAX_ROWS - largest.size, kinds.length - largest.size];
  const rows = kinds
    .filter((kind) => largest.has(kind))
    .flatMap(({ label, members }): Omit<HistoryRow, 'cells'>[] => {
      const single = (index: number, inner: boolean): Omit<HistoryRow, 'cells'> => ({
        label: tensors[index].displayName,
        members: [index],
        inner,
      });
      if (members.length === 1) return [single(members[0], false)];
      const isOpen = unfolded.includes(label);
      const shown = members.slice(0, isOpen ? room : 0);
      room -= shown.length;
      moreRows += isOpen ? members.length - shown.length : 0;
      return [{ label, members, unfolded: isOpen, inner: false }, ...shown.map((index) => single(index, true))];
    });
  return {
    names: tensors.map(({ name }) => name),
    rows: rows.map((row) => ({
      ...row,
      cells: cellsOfRow(
        steps.map((_, at) => row.members.flatMap((index) => readings[index][at] ?? [])),
        scale,
      ),
    })),
    moreRows,
    scale,
  };
}

export function eventsOfGroup(history: History, key: string, count: number): { tensor?: string; message: string }[] {
  return history.events
    .filter((event) => groupKey(event) === key)
    .slice(0, count)
    .map((event) => ({ tensor: event.tensor, message: eventMessage(history, event) }));
}
