import type { Entry } from '../../api/open/entry';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { withUnchangedFiles } from '../../api/open/origin';
import { whyAbsent } from '../../api/values/numbers';
import { indices } from '../../core/collections';
import { shapeText, volume, type Shape } from '../../core/model/box';
import { checkLimit } from '../../core/model/limits';
import { fail } from '../../core/model/problem';
import { selectedShape, selectionText, type AxisRange, type Selection } from '../../core/model/selection';
import { typeName } from '../../core/model/tensor';
import { readBox } from '../../core/tensor/read-tensor';
import { selectedPart } from '../../core/tensor/strided-view';
import { elementTexts } from '../../core/text/element-text';
import { listed } from '../../core/text/humanize';
import { parseSelection } from '../../core/text/typed-selection';
import { visible } from '../../core/text/visible';
import { complain, styled } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';

/** Without a box, a tensor of more values shows only its first corner. */
const MAX_UNASKED = 64;
const CORNER = { rows: 8, columns: 6, vector: 16 };

function cornerOf(shape: Shape): Selection {
  const isSmall = volume(shape) <= MAX_UNASKED;
  const limits = shape.length === 1 ? [CORNER.vector] : [CORNER.rows, CORNER.columns];
  return shape.map((length, axis) => {
    const limit = isSmall ? length : limits[axis - shape.length + limits.length];
    return { start: 0, step: 1, count: Math.min(length, limit ?? 1), dropped: limit === undefined };
  });
}

/** A name can have brackets of its own, so the whole text is tried first. */
function find({ weights, entries }: OpenCheckpoint, typed: string, stored: boolean): { entry: Entry; box?: string } {
  const all = stored ? entries : [...weights, ...entries];
  const [, name = typed, box] = /^(.*?)\s*(\[[^[]*\])\s*$/s.exec(typed) ?? [];
  const named = (wanted: string): Entry | undefined =>
    all.find(({ tensor }) => tensor.name === wanted) ?? all.find(({ tensor }) => tensor.displayName === wanted);
  const [whole, entry] = [named(typed), named(name)];
  if (whole) return { entry: whole };
  if (entry) return { entry, box };
  const alike = [...new Set(all.map(({ tensor }) => tensor.name))].filter((one) =>
    one.toLowerCase().includes(name.toLowerCase()),
  );
  const hint = alike.length > 0 ? ` There ${alike.length > 1 ? 'are' : 'is'} ${listed(alike, 4)}.` : '';
  return fail('bad-option', `There is no tensor named "${name}".${hint}`);
}

/** Every value exactly, with the last axis across and the others down. */
export async function valueLines(checkpoint: OpenCheckpoint, typed: string, stored = false): Promise<string[]> {
  const { entry, box } = find(checkpoint, typed, stored);
  const { name, shape, dtype, slices } = entry.tensor;
  if (dtype === 'opaque')
    fail('unsupported', slices.find(({ fault }) => fault)?.fault?.message ?? `Tensor "${name}" is not decoded.`);
  const selection = box === undefined ? cornerOf(shape) : parseSelection(box, shape);
  const count = volume(selectedShape(selection));
  checkLimit('selectedValues', count, 'The box');
  const title = `${styled('bold', visible(name + (shape.length > 0 ? selectionText(selection, shape) : '')))}  ${styled('dim', `of ${typeName(entry.tensor)} ${shapeText(shape)}`)}`;
  if (count === 0) return [title, 'It has no values.'];
  const part = selectedPart(entry.tensor, selection);
  const { elements, sources, faults } = await withUnchangedFiles([checkpoint.origin], () =>
    readBox(part.tensor, part.box),
  );
  for (const { message } of faults)
    if (!checkpoint.problems.some((known) => known.message === message)) complain(message);
  const texts = elementTexts(dtype, elements).map((text, at) => (sources[at] === 1 ? text : whyAbsent(sources[at])));
  const axes = selection.filter(({ dropped }) => !dropped);
  return axes.length === 0 ? [title, visible(texts[0])] : [title, ...(await gridLines(axes, texts))];
}

function gridLines(axes: AxisRange[], texts: string[]): Promise<string[]> {
  const across = axes.length > 1 ? axes[axes.length - 1] : undefined;
  const [down, width] = [across ? axes.slice(0, -1) : axes, across?.count ?? 1];
  const label = (row: number): string =>
    down
      .map(
        ({ start, step, count }, axis) =>
          start + step * (Math.floor(row / volume(down.slice(axis + 1).map((one) => one.count))) % count),
      )
      .join(',');
  const columns = indices(width).map((column): TableColumn<number> => ({
    heading: across ? String(across.start + across.step * column) : 'value',
    text: (row) => texts[row * width + column],
  }));
  return tableLines([{ heading: '', text: label }, ...columns], indices(texts.length / width), Infinity);
}
