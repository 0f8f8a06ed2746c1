// The Model tab: repeated layers folded into rows, and a figure for each kind in each layer.
import type { Stats } from '../../analysis/statistics/summary';
import type { Comparison } from '../../api/compare/comparison';
import { isWhole, type Entry } from '../../api/open/entry';
import { valueFindings } from '../../api/scan/findings';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { modelOf } from '../../api/open/model';
import { inNaturalOrder } from '../../api/table/filter';
import { shownName } from '../../api/table/row';
import { groupBy, sumOf } from '../../core/collections';
import { greatestMagnitude } from '../../core/model/magnitude';
import { sameShape, volume, type Shape } from '../../core/model/box';
import type { ModelDescription } from '../../core/model/description';
import { storedBytes } from '../../core/model/tensor';
import { parameterTest } from '../../models/describe';
import { kindsOf, type Kind } from '../../models/layers';
import { cellsOfRow, scaleOver, type MapRow, type MapScale, type Reading } from './cell-map';

/** A model that has more kinds than this has little that repeats. */
const MAX_ROWS = 600;
const MAX_COLUMNS = 256;

const STATISTICS = {
  std: ({ std }: Stats) => std,
  'greatest magnitude': greatestMagnitude,
  mean: ({ mean }: Stats) => mean,
  zeros: ({ zeros, count }: Stats) => zeros / (count || 1),
  'NaN and Inf': ({ nan, posInf, negInf, count }: Stats) => (nan + posInf + negInf) / (count || 1),
};

/** `relative L2` is against the checkpoint that is compared with. */
export type ModelStatistic = keyof typeof STATISTICS | 'relative L2';

export interface ModelRow extends MapRow {
  /** Absent where its tensors differ in that. */
  shape?: Shape;
  tensors: number;
  /** Values that are no parameters, such as an optimizer's, count only among the bytes. */
  parameters: number;
  bytes: number;
}

/** The rows of one stack of layers, or of the tensors that are in none. */
export interface ModelSection {
  title: string;
  /** The layer that each column stands for, or the first of several. */
  layers: number[];
  rows: ModelRow[];
}

export interface ModelView {
  description?: ModelDescription;
  sections: ModelSection[];
  scale: MapScale;
  parameters: number;
  bytes: number;
  /** The smallest kinds that are left out. */
  moreRows: number;
}

interface ModelOutline {
  entries: Entry[];
  kinds: (Kind & Pick<ModelRow, 'shape' | 'tensors' | 'parameters' | 'bytes'>)[];
}

const outlines = new WeakMap<OpenCheckpoint, ModelOutline>();

function outlineOf(checkpoint: OpenCheckpoint): ModelOutline {
  const known = outlines.get(checkpoint);
  if (known?.entries.length === checkpoint.weights.length) return known;
  const entries = inNaturalOrder(checkpoint.weights);
  const isParameter = parameterTest(
    checkpoint.folder.config,
    checkpoint.weights.map(({ tensor }) => tensor),
  );
  const kinds = kindsOf(entries.map(({ tensor }) => tensor)).map((kind) => {
    const tensors = [...kind.members.values()].flat().map((index) => entries[index].tensor);
    return {
      ...kind,
      shape: tensors.every(({ shape }) => sameShape(shape, tensors[0].shape)) ? tensors[0].shape : undefined,
      tensors: tensors.length,
      parameters: sumOf(tensors, (tensor) => (isParameter(tensor) ? volume(tensor.shape) : 0)),
      bytes: sumOf(tensors, (tensor) => (tensor.tiedTo === undefined ? storedBytes(tensor) : 0)),
    };
  });
  outlines.set(checkpoint, { entries, kinds });
  return { entries, kinds };
}

function figureReader(
  statistic: ModelStatistic,
  comparison: Comparison | undefined,
): (entry: Entry) => number | null | undefined {
  if (statistic !== 'relative L2') return ({ summary }) => summary && STATISTICS[statistic](summary.stats);
  // A stack of experts is in several pairs, and shows the one that moved most.
  const pairs = comparison?.pairs.toSorted((x, y) => (x.difference?.relativeL2 ?? 0) - (y.difference?.relativeL2 ?? 0));
  const differences = new Map(pairs?.map(({ a, difference }) => [a.id, difference?.relativeL2]));
  return ({ id }) => differences.get(id);
}

export function modelView(
  checkpoint: OpenCheckpoint,
  comparison: Comparison | undefined,
  statistic: ModelStatistic,
): ModelView {
  const { entries, kinds } = outlineOf(checkpoint);
  const figureOf = figureReader(statistic, comparison);
  const inB = new Map(statistic === 'relative L2' ? comparison?.pairs.map(({ a, b }) => [a, b]) : []);
  const largest = new Set(kinds.toSorted((a, b) => b.bytes - a.bytes).slice(0, MAX_ROWS));
  const stacks = groupBy(
    kinds.filter((kind) => largest.has(kind)),
    ({ stack }) => stack,
  );
  const sections = Array.from(stacks, ([stack, own]) => {
    const all = [...new Set(own.flatMap(({ members }) => [...members.keys()]))].sort((a, b) => a - b);
    const each = Math.ceil(all.length / MAX_COLUMNS);
    const columns = [...groupBy(all.keys(), (at) => Math.floor(at / each)).values()].map((ats) =>
      ats.map((at) => all[at]),
    );
    const rows = own.map(({ label, members, shape, tensors, parameters, bytes }) => ({
      shape,
      tensors,
      parameters,
      bytes,
      label: stack === undefined ? label : label.slice(stack.length + 1).replace(/^[./ ]/, ''),
      readings: columns.map((layers) =>
        layers
          .flatMap((layer) => members.get(layer) ?? [])
          .map((index) => readingOf(entries[index], figureOf(entries[index]), inB.get(entries[index]))),
      ),
    }));
    return {
      title: stack === undefined ? 'Outside the layers' : `${stack}*`,
      layers: stack === undefined ? [] : columns.map(([first]) => first),
      rows,
    };
  });
  const kind =
    statistic === 'std' || statistic === 'greatest magnitude' ? 'ratio' : statistic === 'mean' ? 'signed' : 'amount';
  const scale = scaleOver(
    kind,
    sections.flatMap(({ rows }) => rows.flatMap(({ readings }) => readings.flat())),
  );
  return {
    description: modelOf(checkpoint),
    sections: sections.map(({ rows, ...section }) => ({
      ...section,
      rows: rows.map(({ readings, ...row }) => ({ ...row, cells: cellsOfRow(readings, scale) })),
    })),
    scale,
    parameters: sumOf(kinds, ({ parameters }) => parameters),
    bytes: sumOf(kinds, ({ bytes }) => bytes),
    moreRows: kinds.length - largest.size,
  };
}

/** `other` is what the figure compares it with. */
function readingOf(entry: Entry, value: number | null | undefined, other?: Entry): Reading {
  const sides = other ? [entry, other] : [entry];
  const kinds = sides.flatMap(valueFindings).flatMap(({ kind, normalFor }) => (normalFor ? [] : kind));
  const mark = kinds.includes('nan')
    ? 'nan'
    : kinds.includes('inf')
      ? 'inf'
      : sides.every(isWhole)
        ? undefined
        : 'missing';
  return { tensor: entry.id, name: shownName(entry), value: value ?? undefined, mark };
}
