// Selections and shapes, typed as for NumPy.
import { shapeText, volume, type Shape } from '../model/box';
import type { AxisRange, Selection } from '../model/selection';
import { axisFactors } from '../tensor/strided-view';
import { counted, grouped } from './humanize';
import { plain, readingsOf, refuse } from './typed';

const INTEGER = /^[-+]?\d{1,15}$/;

function itemsOf(typed: string): string[] {
  const text = plain(typed);
  const [ungrouped] = readingsOf(text);
  if (/\d,0\d\d/.test(text)) refuse(`Commas part the axes here. Write "${ungrouped}".`);
  const bare = text.replace(/^[\w.]*\[(.*)\]$|^\((.*)\)$/, '$1$2');
  return bare
    .replace(/,\s*$/, '')
    .split(',')
    .map((item) => item.trim());
}

function rangeOf(item: string, length: number, axis: number): AxisRange {
  if (INTEGER.test(item)) {
    const index = Number(item);
    if (index < -length || index >= length) refuse(`${item} is outside axis ${axis}, which has ${grouped(length)}.`);
    return { start: (index + length) % length, count: 1, step: 1, dropped: true };
  }
  const parts = item.split(':').map((part) => part.trim());
  if (parts.length < 2 || parts.length > 3 || !parts.every((part) => part === '' || INTEGER.test(part)))
    refuse(`"${item}" is neither an index such as 3 nor a range such as 10:20.`);
  const [from = 0, to = length, step = 1] = parts.map((part) => (part === '' ? undefined : Number(part)));
  if (step < 1) refuse(`The step of "${item}" must be 1 or more.`);
  const [start, end] = [from, to].map((at) => Math.max(0, Math.min(length, at < 0 ? at + length : at)));
  if (end <= start) refuse(`"${item}" selects nothing of axis ${axis}, which has ${grouped(length)}.`);
  return { start, count: Math.ceil((end - start) / step), step: Math.min(step, end - start) };
}

/** Reads `[3, :, 10:20]`, `[-1]` or `..., ::2`. */
export function parseSelection(typed: string, shape: Shape): Selection {
  const items = itemsOf(typed);
  const given = items.filter((item) => item !== '...');
  if (items.length - given.length > 1) refuse('A selection can have only one "...".');
  if (given.length > shape.length) refuse(`Too many indices for ${counted(shape.length, 'axis', 'axes')}.`);
  const rest = shape.slice(given.length).map(() => ':');
  const all = given.toSpliced(items.includes('...') ? items.indexOf('...') : given.length, 0, ...rest);
  return all.map((item, axis) => rangeOf(item, shape[axis], axis));
}

/** Reads `32, -1, 4096` or `28×28` as a shape that splits some of the axes of `shape`. */
export function parseReshape(typed: string, shape: Shape): Shape {
  const items = itemsOf(typed).flatMap((item) => item.split(/\s*[x×]\s*|\s+/));
  if (!items.every((item) => /^(-1|[1-9]\d{0,14})$/.test(item)) || items.filter((item) => item === '-1').length > 1)
    refuse('Type a length for each axis. One of them may be -1.');
  const count = volume(shape);
  const known = Math.abs(volume(items.map(Number)));
  const wanted = items.map((item) => (item === '-1' ? count / known : Number(item)));
  if (!wanted.every(Number.isInteger) || volume(wanted) !== count)
    refuse(`${counted(count, 'value')} do not fit the shape [${items.join(', ')}].`);
  if (!axisFactors(shape, wanted))
    refuse(
      `Axes can be split, but not joined or swapped, and ${shapeText(wanted)} is no split of ${shapeText(shape)}.`,
    );
  return wanted;
}
