// How a tensor's axes are read as a sheet of small pictures.
import type { Shape } from '../../core/model/box';
import type { Selection } from '../../core/model/selection';

/** A letter for each axis: Outputs, Inputs, Number of the image, Channels, Height and Width. */
export type TileLayout = string;

const MAX_KERNEL_SIDE = 16;
const MIN_IMAGE_SIDE = 8;
/** A larger image is drawn from every second pixel, or third, and so on. */
const MAX_IMAGE_SIDE = 512;
const GAP = 4;
const MIN_TILE_PIXELS = 24;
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

/** The readings that a shape allows, the likeliest first: no file says which is meant. */
export function kernelLayouts(shape: Shape): TileLayout[] {
  const oddness = (layout: TileLayout): number =>
    Number(lengthOf(layout, shape, 'H') !== lengthOf(layout, shape, 'W')) * MAX_KERNEL_SIDE +
    lengthOf(layout, shape, 'H');
  const fits = (sides: number[]): boolean => Math.max(...sides) > 1 && Math.max(...sides) <= MAX_KERNEL_SIDE;
  return fitting(['OIHW', 'HWIO', 'OHWI'], shape, fits).sort((a, b) => oddness(a) - oddness(b));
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
}

/** The page that has the index `at`. Outputs go down and inputs across, and a single series wraps. */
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
  const holdsAll = ([down, across]: number[]): boolean =>
    isGrid ? down >= length('O') && across >= length('I') : down * across >= length(series);
  const side = Math.max(height, width);
  const largest = Math.min(
    (room.height - GAP) / height,
    (room.width - GAP) / width,
    length(series) > 1 ? MAX_TILE_PIXELS / side : 32,
  );
  let scale = Math.max(1, Math.floor(largest));
  while (scale > Math.ceil(MIN_TILE_PIXELS / side) && !holdsAll(fitAt(scale))) scale--;
  const [down, across] = fitAt(scale);
  const maxTiles = Math.floor(MAX_VALUES / (height * width * length('C')));
  const sizes: Partial<Record<string, number>> = isGrid
    ? { O: Math.min(down, Math.floor(maxTiles / across)), I: across }
    : { [series]: Math.min(maxTiles, down * across) };

  const letters = layout.split('');
  const selection = letters.map((letter, axis) => {
    if (letter === 'H' || letter === 'W') return { start: 0, count: letter === 'H' ? height : width, step };
    const size = sizes[letter] ?? shape[axis];
    const start = at[axis] - (at[axis] % size);
    return { start, count: Math.min(size, shape[axis] - start), step: 1 };
  });
  const shown = (letter: string): number => selection[layout.indexOf(letter)]?.count ?? 1;
  const columns = isGrid ? shown('I') : Math.min(across, shown(series));
  return {
    selection,
    paged: letters.flatMap((letter, axis) => (sizes[letter] ? { axis, size: sizes[letter] } : [])),
    columns,
    rows: isGrid ? shown('O') : Math.ceil(shown(series) / columns),
    height,
    width,
    scale,
    pitch: { x: width * scale + GAP, y: height * scale + GAP },
    step,
    placeOf(row, column, y, x) {
      const number = row * columns + column;
      if (y >= height || x >= width || (!isGrid && number >= shown(series))) return undefined;
      const places: Partial<Record<string, number>> = {
        H: y,
        W: x,
        ...(isGrid ? { O: row, I: column } : { [series]: number }),
      };
      return letters.map((letter) => places[letter] ?? 0);
    },
  };
}
