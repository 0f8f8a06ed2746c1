import type { ScaleContinuousNumeric } from 'd3-scale';
import type { ReactNode } from 'react';
import { figure } from '../../core/text/humanize';
import { digitsFor } from '../widgets/text';

export interface Tick {
  at: number;
  label: string;
}

/** The plotting area of a chart, in pixels. */
export interface Frame {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface Scale {
  (value: number): number;
  ticks(count: number): number[];
}

export function seriesColour(index: number): string {
  return `var(--series-${index % 8})`;
}

/** Round values along a scale, with as many digits as tell them apart. */
export function ticksOf(scale: Scale, count: number, integers = false): Tick[] {
  const values = scale.ticks(count).filter((value) => !integers || Number.isInteger(value));
  const digits = digitsFor(Math.max(...values.map(Math.abs)), values[1] - values[0]);
  const ticks = values.map((value) => ({ at: scale(value), label: figure(value, Math.max(3, digits)) }));
  return ticks.some(({ label }) => label.length > 9) ? ticks.filter((_, index) => index % 2 === 0) : ticks;
}

/** Only those of a logarithmic scale's ticks that have room for a label. */
export function logTicksOf(scale: ScaleContinuousNumeric<number, number>, count: number): Tick[] {
  const values = scale.ticks(count).filter((value) => scale.tickFormat(count)(value) !== '');
  return values.map((value) => ({ at: scale(value), label: figure(value, 3) }));
}

/** A line through points that are given in pixels. `dot` is the radius of each one's dot, or 0 for none. */
export function Series({ index, points, dot }: { index: number; points: number[][]; dot: number }): ReactNode {
  return (
    <g color={seriesColour(index)}>
      <polyline className="curve" points={points.join(' ')} />
      {dot > 0 && points.map(([x, y], at) => <circle key={at} cx={x} cy={y} r={dot} fill="currentColor" />)}
    </g>
  );
}

interface Props {
  frame: Frame;
  x: Tick[];
  y: Tick[];
  xLabel: string;
  yLabel: string;
  grid?: boolean;
}

export function Axes({ frame: { left, right, top, bottom }, x, y, xLabel, yLabel, grid = true }: Props): ReactNode {
  return (
    <g className="axes">
      {y.map(({ at, label }) => (
        <g key={at}>
          <line className={grid ? 'grid-line' : undefined} x1={left - 3} x2={grid ? right : left} y1={at} y2={at} />
          <text x={left - 6} y={at} dy="0.32em" textAnchor="end">
            {label}
          </text>
        </g>
      ))}
      <line x1={left} x2={right} y1={bottom} y2={bottom} />
      {x.map(({ at, label }) => (
        <g key={at}>
          <line x1={at} x2={at} y1={bottom} y2={bottom + 4} />
          <text x={at} y={bottom + 15} textAnchor="middle">
            {label}
          </text>
        </g>
      ))}
      <text x={(left + right) / 2} y={bottom + 29} textAnchor="middle">
        {xLabel}
      </text>
      <text transform={`translate(9 ${(top + bottom) / 2}) rotate(-90)`} textAnchor="middle">
        {yLabel}
      </text>
    </g>
  );
}
