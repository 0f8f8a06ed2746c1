// A map of coloured cells, with a row for each kind of tensor. Where a cell stands for several, it shows the most unusual.
import { clamp } from '../../core/clamp';
import { median } from '../../core/collections';
import { HEAT_MARKS } from '../../core/model/heat-marks';

/** A ratio this far from 1 has the strongest colour. */
const MAX_RATIO = 8;

/** One tensor's figure. */
export interface Reading {
  tensor: number;
  name: string;
  /** Absent until it is scanned, and where there is no such figure. */
  value?: number;
  mark?: keyof typeof HEAT_MARKS;
  /** What a ratio is taken against. Without it, that is the median of the row. */
  reference?: number;
}

export interface MapCell extends Reading {
  /** Its colour, from -1 to 1. */
  level?: number;
  /** How many tensors it stands for. */
  count: number;
}

export interface MapRow {
  label: string;
  /** Null where there is no tensor. */
  cells: (MapCell | null)[];
}

/** `ratio` is on a logarithmic scale. The others run from 0, or from `-reach`, up to `reach`. */
export interface MapScale {
  kind: 'ratio' | 'amount' | 'signed';
  reach: number;
}

export function scaleOver(kind: MapScale['kind'], readings: Iterable<Reading>): MapScale {
  let reach = 0;
  for (const { value = 0 } of readings) if (Number.isFinite(value)) reach = Math.max(reach, Math.abs(value));
  return { kind, reach: kind === 'ratio' ? MAX_RATIO : reach };
}

export function cellsOfRow(columns: Reading[][], { kind, reach }: MapScale): MapRow['cells'] {
  const typical = kind === 'ratio' ? median(columns.flat().flatMap(({ value }) => value ?? [])) : undefined;
  /** Not yet clamped, so that of two cells beyond the scale the further one wins. */
  const levelOf = ({ value, reference = typical }: Reading): number | undefined => {
    if (value === undefined) return undefined;
    // The square root makes a small amount look different from zero.
    const level =
      kind === 'ratio'
        ? Math.log(value / (reference ?? value)) / Math.log(reach)
        : kind === 'amount'
          ? Math.sqrt(value / reach)
          : value / reach;
    return level || 0;
  };
  const deviation = (reading: Reading): number =>
    reading.mark
      ? Infinity
      : Math.min(Number.MAX_VALUE, Math.abs(levelOf(reading) ?? 0)) - Number(reading.value === undefined);
  return columns.map((readings) => {
    if (readings.length === 0) return null;
    const shown = readings.reduce((best, reading) => (deviation(reading) > deviation(best) ? reading : best));
    const level = levelOf(shown);
    return { reference: typical, ...shown, level: level && clamp(level, -1, 1), count: readings.length };
  });
}
