import { indices } from '../../core/collections';
import { offsetOf, rowMajorStrides, type Shape } from '../../core/model/box';
import { colourAt, MARKS, type Rgb } from '../heat/paint';
import type { TileLayout, TilePage } from './tile-layout';

export interface TileValues {
  values: Float64Array;
  sources: Uint8Array;
}

/** The values at the two ends of the colours. Without a ramp, channels are red, green, blue and alpha, or grey. */
export interface Shading {
  low: number;
  high: number;
  ramp?: Rgb[];
}

export function finiteRange({ values, sources }: TileValues): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  values.forEach((value, at) => {
    if (sources[at] === 1 && Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  });
  return low <= high ? [low, high] : [0, 0];
}

/** As on the heat map, the colours reach all but the furthest hundredth, so that one outlier does not wash them out. */
export function reachOf({ values }: TileValues): number {
  const away = values
    .map(Math.abs)
    .filter((size) => size > 0 && size < Infinity)
    .sort();
  return away.at(Math.ceil(0.99 * (away.length - 1))) ?? 0;
}

export function defectAt({ values, sources }: TileValues, at: number): (typeof MARKS)[number] | undefined {
  if (sources[at] === 1 && Number.isFinite(values[at])) return undefined;
  const defect = sources[at] !== 1 ? 'missing' : Number.isNaN(values[at]) ? 'NaN' : 'Inf';
  return MARKS.find(({ name }) => name === defect);
}

/** Where a cell's channels are among the page's values. */
export function channelFinder(layout: TileLayout, { selection }: TilePage): (place: Shape) => number[] {
  const strides = rowMajorStrides(selection.map(({ count }) => count));
  const axis = layout.indexOf('C');
  const offsets = axis < 0 ? [0] : indices(selection[axis].count).map((channel) => channel * strides[axis]);
  const origin = strides.map(() => 0);
  return (place) => {
    const first = offsetOf(place, origin, strides);
    return offsets.map((offset) => first + offset);
  };
}

export function paintTiles(
  context: CanvasRenderingContext2D,
  layout: TileLayout,
  page: TilePage,
  data: TileValues,
  { low, high, ramp }: Shading,
): void {
  const { rows, columns, height, width, scale, pitch } = page;
  const channelsAt = channelFinder(layout, page);
  const share = (at: number): number => (high > low ? (data.values[at] / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
  const image = new ImageData(columns * width, rows * height);
  for (let pixel = 0; pixel < image.width * image.height; pixel++) {
    const [y, x] = [Math.floor(pixel / image.width), pixel % image.width];
    const place = page.placeOf(Math.floor(y / height), Math.floor(x / width), y % height, x % width);
    if (!place) continue;
    const channels = channelsAt(place);
    const defect = channels.map((at) => defectAt(data, at)).find(Boolean);
    image.data[4 * pixel + 3] = 255;
    if (defect) image.data.set(defect.colour.match(/\w\w/g)?.map((hex) => parseInt(hex, 16)) ?? [], 4 * pixel);
    else if (ramp) colourAt(ramp, 2 * share(channels[0]) - 1, image.data, 4 * pixel);
    else if (channels.length === 1) image.data.fill(255 * share(channels[0]), 4 * pixel, 4 * pixel + 3);
    else
      image.data.set(
        channels.map((at) => 255 * share(at)),
        4 * pixel,
      );
  }
  const bitmap = new OffscreenCanvas(image.width, image.height);
  bitmap.getContext('2d')?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  for (const row of indices(rows)) {
    for (const column of indices(columns)) {
      const [left, top] = [column * pitch.x, row * pitch.y];
      context.drawImage(bitmap, column * width, row * height, width, height, left, top, width * scale, height * scale);
    }
  }
}
