import type { HeatPicture } from '../../client/types';
import { clamp } from '../../core/clamp';
import { HEAT_MARKS } from '../../core/model/heat-marks';
import { figure } from '../../core/text/humanize';
import type { Viewport } from './viewport';

export type Rgb = [number, number, number];

/** Blue to orange, which stay apart for every kind of colour blindness. The middle is the page's own shade. */
export const RAMPS: Record<'light' | 'dark', Rgb[]> = {
  light: [
    [23, 83, 158],
    [126, 174, 221],
    [246, 246, 246],
    [243, 172, 98],
    [176, 78, 6],
  ],
  dark: [
    [140, 200, 255],
    [52, 108, 178],
    [28, 32, 39],
    [176, 102, 30],
    [255, 196, 120],
  ],
};

/** Drawn in this order, so that the most serious is on top. */
export const MARKS = [
  { bit: HEAT_MARKS.missing, name: 'missing', colour: '#8b93a1' },
  { bit: HEAT_MARKS.inf, name: 'Inf', colour: '#00b386' },
  { bit: HEAT_MARKS.nan, name: 'NaN', colour: '#e6009e' },
];

/** A NaN or Inf is drawn at least this large, however small its cell. */
const MIN_MARK = 5;
/** A value this many times beyond the scale's range gets a ring. */
const FAR_OFF = 4;
const NUMBER_CELL = { width: 52, height: 15 };

/** `share` runs from -1 to 1. */
export function colourAt(ramp: Rgb[], share: number, into: Uint8ClampedArray, at: number): void {
  const position = ((clamp(share, -1, 1) + 1) / 2) * (ramp.length - 1);
  const stop = Math.min(ramp.length - 2, Math.floor(position));
  for (let channel = 0; channel < 3; channel++)
    into[at + channel] = ramp[stop][channel] + (ramp[stop + 1][channel] - ramp[stop][channel]) * (position - stop);
}

/** The pixels whose values lie far beyond the colour scale. */
export function farOffPixels({ values, reach }: HeatPicture, centre: number): number[] {
  const pixels: number[] = [];
  values.forEach((value, pixel) => Math.abs(value - centre) > FAR_OFF * reach && pixels.push(pixel));
  return pixels;
}

export interface Scene {
  picture: HeatPicture;
  /** What the picture covers. It differs from `view` while the next picture is on its way. */
  covered: Viewport;
  view: Viewport;
  centre: number;
  ramp: Rgb[];
  width: number;
  height: number;
}

export function paint(context: CanvasRenderingContext2D, scene: Scene): void {
  const { picture, covered, view, centre, ramp, width, height } = scene;
  const [cellWidth, cellHeight] = [width / view.columns.size, height / view.rows.size];
  const [left, top] = [
    (covered.columns.start - view.columns.start) * cellWidth,
    (covered.rows.start - view.rows.start) * cellHeight,
  ];
  const [pixelWidth, pixelHeight] = [
    (covered.columns.size * cellWidth) / picture.width,
    (covered.rows.size * cellHeight) / picture.height,
  ];
  const cornerOf = (pixel: number): [number, number] => [
    left + (pixel % picture.width) * pixelWidth,
    top + Math.floor(pixel / picture.width) * pixelHeight,
  ];

  const image = new ImageData(picture.width, picture.height);
  picture.values.forEach((value, pixel) => {
    colourAt(ramp, (value - centre) / picture.reach || 0, image.data, 4 * pixel);
    image.data[4 * pixel + 3] = 255;
  });
  const bitmap = new OffscreenCanvas(picture.width, picture.height);
  bitmap.getContext('2d')?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(bitmap, left, top, pixelWidth * picture.width, pixelHeight * picture.height);

  // Rings that touch are filled as one shape, so that a whole row of them is a band and not a chain.
  const farOff = farOffPixels(picture, centre);
  const [coreWidth, coreHeight] = [Math.max(2, pixelWidth), Math.max(2, pixelHeight)];
  const ink = getComputedStyle(context.canvas).color;
  for (const border of [2, 0]) {
    for (const pixel of farOff) {
      const [x, y] = cornerOf(pixel);
      const end = picture.values[pixel] < centre ? ramp[0] : ramp[ramp.length - 1];
      context.fillStyle = border ? ink : `rgb(${end.join()})`;
      context.fillRect(x - border, y - border, coreWidth + 2 * border, coreHeight + 2 * border);
    }
  }

  for (const { bit, colour } of MARKS) {
    const min = bit === HEAT_MARKS.missing ? 1 : MIN_MARK;
    const [markWidth, markHeight] = [Math.max(min, pixelWidth), Math.max(min, pixelHeight)];
    context.fillStyle = colour;
    // Neighbours in a row are filled together: a tensor of nothing but NaN has a mark in every pixel.
    for (let pixel = 0; pixel < picture.marks.length; pixel++) {
      if (!(picture.marks[pixel] & bit)) continue;
      const [x, y] = cornerOf(pixel);
      let run = 0;
      for (; (pixel + 1) % picture.width !== 0 && picture.marks[pixel + 1] & bit; pixel++) run += pixelWidth;
      context.fillRect(
        Math.floor(x - (markWidth - pixelWidth) / 2),
        Math.floor(y - (markHeight - pixelHeight) / 2),
        Math.ceil(markWidth + run),
        Math.ceil(markHeight),
      );
    }
  }

  const oneCellEach = picture.width === covered.columns.size && picture.height === covered.rows.size;
  if (!oneCellEach || pixelWidth < NUMBER_CELL.width || pixelHeight < NUMBER_CELL.height) return;
  const font = `11px ${getComputedStyle(context.canvas).fontFamily}`;
  Object.assign(context, { font, textAlign: 'center', textBaseline: 'middle' });
  picture.values.forEach((_, pixel) => {
    const [x, y] = cornerOf(pixel);
    const [red, green, blue] = image.data.subarray(4 * pixel);
    context.fillStyle = picture.marks[pixel] || 0.3 * red + 0.6 * green + 0.1 * blue > 140 ? '#000' : '#fff';
    context.fillText(
      pixelText(picture, pixel, pixelWidth > 68 ? 4 : 3),
      x + pixelWidth / 2,
      y + pixelHeight / 2,
      pixelWidth - 2,
    );
  });
}

export function pixelText({ values, marks }: HeatPicture, pixel: number, digits: number): string {
  const marked = MARKS.filter(({ bit }) => marks[pixel] & bit).map(({ name }) => name);
  return [...(Number.isNaN(values[pixel]) ? [] : [figure(values[pixel], digits)]), ...marked].join(', ');
}
