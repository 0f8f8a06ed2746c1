// How a tensor's axes are read as a sheet of small pictures.
import { clamp } from '../../core/clamp';
import type { Shape } from '../../core/model/box';
import type { Selection } from '../../core/model/selection';

/** A letter for each axis: Outputs, Inputs, Number of the image, Channels, Height and Width. */
export type TileLayout = string;

const MAX_KERNEL_SIDE = 64;
const MIN_IMAGE_SIDE = 8;
/** A larger image is drawn from every second pixel, or third, and so on. */
const MAX_IMAGE_SIDE = 512;
const GAP = 4;
const MIN_TILE_PIXELS = 24;
/** A tile of a cell or two is clear at less than that. */
const MAX_FORCED_SCALE = 10;
const MAX_TILE_PIXELS = 128;
const MAX_VALUES = 2 ** 20;

function lengthOf(layout: TileLayout, shape: Shape, letter: string): number {
  return shape[layout.indexOf(letter)] ?? 1;
}

function fitting(layouts: TileLayout[], shape: Shape, fits: (sides: number[], channels: number) => boolean): string[] {
  return layouts.filter((layout) => {
    const [height, width, channels] = ['H', 'W', 'C'].map((letter) => lengthOf(layout, shape, letter));
    return layout.length === shape.length && fits([height, width], channels);
  });
}

/** The readings that a shape allows: first the one that the file tells, and then those with small square tiles. */
export function kernelLayouts(shape: Shape, stored?: TileLayout): TileLayout[] {
  const rank = (layout: TileLayout): number => {
    const [height, width] = ['H', 'W'].map((letter) => lengthOf(layout, shape, letter));
    return layout === stored ? 0 : Number(height !== width) * MAX_KERNEL_SIDE + height;
  };
  const fits = (sides: number[]): boolean => Math.max(...sides) <= MAX_KERNEL_SIDE;
  return fitting(['OIHW', 'HWIO', 'OHWI'], shape, fits).sort((a, b) => rank(a) - rank(b));
}

export function imageLayouts(shape: Shape): TileLayout[] {
  return fitting(['HWC', 'CHW', 'NHW', 'NCHW', 'NHWC', 'HWCN'], shape, (sides, channels) =>
    channels === 3 ? Math.min(...sides) > 3 : [1, 4].includes(channels) && Math.min(...sides) >= MIN_IMAGE_SIDE,
  );
}

/** The tiles that fit on screen at once. */
export interface TilePage {
  selection: Selection;
  /** The axes along which there are further pages, and the tiles on a full page along each. */
  paged: { axis: number; size: number }[];
  /** Of tiles. */
  columns: number;
  rows: number;
  /** A tile's cells, and the pixels on screen of each. */
  height: number;
  width: number;
  scale: number;
  /** From one tile to the next, in pixels. */
  pitch: { x: number; y: number };
  step: number;
  /** The place in the selection of a tile's cell, in its first channel. Undefined past the last tile. */
  placeOf: (row: number, column: number, y: number, x: number) => Shape | undefined;
  /** The row and column of the tile that has an index. Undefined if that is on another page. */
  tileOf: (index: Shape) => [row: number, column: number] | undefined;
}

/**
 * The page that has the index `at`. Outputs go down and inputs across, and a single series wraps.
 * Where the inputs leave room, the outputs go on in further blocks, each after an empty column.
 */
export function tilePage(
  layout: TileLayout,
  shape: Shape,
  at: Shape,
  room: { width: number; height: number },
): TilePage {
  const length = (letter: string): number => lengthOf(layout, shape, letter);
  const step = Math.ceil(Math.max(length('H'), length('W')) / MAX_IMAGE_SIDE);
  const [height, width] = ['H', 'W'].map((letter) => Math.ceil(length(letter) / step));
  const isGrid = length('O') > 1 && length('I') > 1;
  const series = ['O', 'I', 'N'].find((letter) => length(letter) > 1) ?? 'N';
  const fitAt = (scale: number): number[] => [
    Math.max(1, Math.floor(room.height / (height * scale + GAP))),
    Math.max(1, Math.floor(room.width / (width * scale + GAP))),
  ];
  const blocksIn = (across: number): number => Math.max(1, Math.floor((across + 1) / (length('I') + 1)));
  const holdsAll = ([down, across]: number[]): boolean =>
    isGrid ? down * blocksIn(across) >= length('O') && across >= length('I') : down * across >= length(series);
  const side = Math.max(height, width);
  const largest = Math.min(
    (room.height - GAP) / height,
    (room.width - GAP) / width,
    length(series) > 1 ? MAX_TILE_PIXELS / side : 32,
  );
  let scale = Math.max(1, Math.floor(largest));
  while (scale > Math.min(MAX_FORCED_SCALE, Math.ceil(MIN_TILE_PIXELS / side)) && !holdsAll(fitAt(scale))) scale--;
  const [down, across] = fitAt(scale);
  const maxTiles = Math.floor(MAX_VALUES / (height * width * length('C')));
  const sizes: Partial<Record<string, number>> = isGrid
    ? { O: Math.min(down * blocksIn(across), Math.floor(maxTiles / Math.min(across, length('I')))), I: across }
    : { [series]: Math.min(maxTiles, down * across) };

  const letters = layout.split('');
  const selection = letters.map((letter, axis) => {
    if (letter === 'H' || letter === 'W') return { start: 0, count: letter === 'H' ? height : width, step };
    const size = sizes[letter] ?? shape[axis];
    const start = at[axis] - (at[axis] % size);
    return { start, count: Math.min(size, shape[axis] - start), step: 1 };
  });
  const shown = (letter: string): number => selection[layout.indexOf(letter)]?.count ?? 1;
  const blocks = Math.ceil(shown('O') / down);
  const stride = shown('I') + 1;
  const columns = isGrid ? blocks * stride - 1 : Math.min(across, shown(series));
  const rows = Math.ceil(isGrid ? shown('O') / blocks : shown(series) / columns);
  return {
    selection,
    paged: letters.flatMap((letter, axis) => (sizes[letter] ? { axis, size: sizes[letter] } : [])),
    columns,
    rows,
    height,
    width,
    scale,
    pitch: { x: width * scale + GAP, y: height * scale + GAP },
    step,
    placeOf(row, column, y, x) {
      const tile = isGrid
        ? { O: Math.floor(column / stride) * rows + row, I: column % stride }
        : { [series]: row * columns + column };
      const places: Partial<Record<string, number>> = { H: y, W: x, ...tile };
      const isThere = Object.entries(places).every(([letter, place = 0]) => place < shown(letter));
      return isThere ? letters.map((letter) => places[letter] ?? 0) : undefined;
    },
    tileOf(index) {
      const offsets = selection.map(({ start }, axis) => index[axis] - start);
      if (letters.some((letter, axis) => sizes[letter] && (offsets[axis] < 0 || offsets[axis] >= shown(letter))))
        return undefined;
      const [number, input] = [series, 'I'].map((letter) => offsets[layout.indexOf(letter)] ?? 0);
      return isGrid
        ? [number % rows, Math.floor(number / rows) * stride + input]
        : [Math.floor(number / columns), number % columns];
    },
  };
}

/** Where a key leads from an index: to another tile, or `within` its own. Undefined for a key that does not move. */
export function indexAfterKey(
  layout: TileLayout,
  shape: Shape,
  { paged, columns, rows, selection, step }: TilePage,
  from: Shape,
  key: string,
  within: boolean,
): Shape | undefined {
  const moved = (index: Shape, axis: number, by: number): Shape =>
    axis < 0 ? index : index.with(axis, clamp(index[axis] + by, 0, shape[axis] - 1));
  const sign = ['ArrowUp', 'ArrowLeft', 'PageUp', 'Home'].includes(key) ? -1 : 1;
  const main = paged.find(({ axis }) => layout[axis] === 'O') ?? paged.at(0) ?? { axis: -1, size: 0 };
  const input = paged.length > 1 ? layout.indexOf('I') : -1;
  switch (key) {
    case 'ArrowUp':
    case 'ArrowDown':
      if (within) return moved(from, layout.indexOf('H'), sign * step);
      return moved(from, main.axis, input < 0 ? sign * columns : sign);
    case 'ArrowLeft':
    case 'ArrowRight': {
      if (within) return moved(from, layout.indexOf('W'), sign * step);
      const next = moved(from, input < 0 ? main.axis : input, sign);
      if (input < 0 || next[input] !== from[input]) return next;
      // Past the last input lies the next block, if there is one.
      const { start, count } = selection[main.axis];
      const output = from[main.axis] + sign * rows;
      if (output < start || output >= start + count) return from;
      return moved(from.with(main.axis, output), input, -sign * Infinity);
    }
    case 'PageUp':
    case 'PageDown':
      return moved(from, main.axis, sign * main.size);
    case 'Home':
    case 'End':
      return paged.reduce((index, { axis }) => moved(index, axis, sign * Infinity), from);
    default:
      return undefined;
  }
}
