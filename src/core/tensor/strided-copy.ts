import type { Shape } from '../model/box';
import { viewAs, type Elements } from './elements';

/** Where a box lies in an array, in elements. */
export interface Placement<Data> {
  data: Data;
  offset: number;
  strides: Shape;
}

interface Axis {
  length: number;
  from: number;
  to: number;
}

/** Drops axes of length 1, and joins neighbours that are contiguous on both sides. */
function simplify(axes: Axis[]): Axis[] {
  const merged: Axis[] = [];
  for (const axis of axes) {
    if (axis.length === 1) continue;
    const outer = merged.at(-1);
    if (outer && outer.from === axis.from * axis.length && outer.to === axis.to * axis.length) {
      merged[merged.length - 1] = { ...axis, length: outer.length * axis.length };
    } else merged.push(axis);
  }
  return merged.length > 0 ? merged : [{ length: 1, from: 1, to: 1 }];
}

function forEachRow(axes: Axis[], from: number, to: number, visit: (from: number, to: number) => void): void {
  const walk = (depth: number, source: number, target: number): void => {
    if (depth === axes.length - 1) return visit(source, target);
    const axis = axes[depth];
    for (let i = 0; i < axis.length; i++) walk(depth + 1, source + i * axis.from, target + i * axis.to);
  };
  walk(0, from, to);
}

/** Copies a box of elements of `unit` bytes (0 for strings) between two layouts. */
export function stridedCopy(size: Shape, unit: number, from: Placement<Elements>, to: Placement<Elements>): void {
  // Numbers move as unsigned words, never as floats, so that NaN payloads survive.
  const word = Math.min(unit, 4);
  const words = unit === 0 ? 1 : unit / word;
  const axes = simplify([
    ...size.map((length, axis) => ({ length, from: from.strides[axis] * words, to: to.strides[axis] * words })),
    { length: words, from: 1, to: 1 },
  ]);
  const row = axes[axes.length - 1];
  const [source, target] = [wordsOf(from.data, word), wordsOf(to.data, word)];
  const bulk = row.from === 1 && row.to === 1 && row.length >= 32;
  forEachRow(axes, from.offset * words, to.offset * words, (read, write) => {
    if (bulk && !Array.isArray(source) && !Array.isArray(target)) {
      target.set(source.subarray(read, read + row.length), write);
    } else for (let i = 0; i < row.length; i++) target[write + i * row.to] = source[read + i * row.from];
  });
}

function wordsOf(data: Elements, word: number): Elements | Uint16Array | Uint32Array {
  if (Array.isArray(data) || word === 1) return data;
  return word === 2 ? viewAs(Uint16Array, data) : viewAs(Uint32Array, data);
}

/** Calls `visit` with the offsets of each row of a box. */
export function forEachRun(
  size: Shape,
  offset: number,
  strides: Shape,
  visit: (first: number, end: number, step: number) => void,
): void {
  const axes = simplify(size.map((length, axis) => ({ length, from: strides[axis], to: strides[axis] })));
  const row = axes[axes.length - 1];
  forEachRow(axes, offset, offset, (first) => visit(first, first + row.length * row.from, row.from));
}
