import { scaleLinear } from 'd3-scale';
import type { ReactNode } from 'react';
import type { AxisStatistic, Margin } from '../../client/types';
import { figure } from '../../core/text/humanize';
import type { Frame } from '../charts/Axes';
import { usePreferences } from '../session/preferences';
import { Dropdown } from '../widgets/Dropdown';

export const MARGIN_PIXELS = 44;
const GAP = 4;

export const STATISTIC_NAMES: Record<AxisStatistic, string> = { norm: 'norm', mean: 'mean', peak: 'max |x|' };

export function StatisticSelect({ label }: { label: string }): ReactNode {
  const statistic = usePreferences(({ axisStatistic }) => axisStatistic);
  return (
    <Dropdown
      aria-label={label}
      options={Object.entries(STATISTIC_NAMES) as [AxisStatistic, string][]}
      value={statistic}
      onChange={(axisStatistic) => usePreferences.setState({ axisStatistic })}
    />
  );
}

interface Props {
  values: Margin[AxisStatistic];
  frame: Frame;
  /** The rows' values lie to the right of the frame, and the columns' above it. */
  of: 'rows' | 'columns';
}

/** Bars from zero. Where a pixel covers several channels, the pale bar is the longest and the solid bar the shortest. */
export function MarginBars({ values: { low, high }, frame, of }: Props): ReactNode {
  const [min, max] = [Math.min(0, ...low.filter(Number.isFinite)), Math.max(0, ...high.filter(Number.isFinite))];
  const [from, to] = of === 'rows' ? [frame.top, frame.bottom] : [frame.left, frame.right];
  const range =
    of === 'rows'
      ? [frame.right + GAP, frame.right + MARGIN_PIXELS]
      : [frame.top - GAP, frame.top - MARGIN_PIXELS + 12];
  const scale = scaleLinear([min, max > min ? max : 1], range);
  const step = (to - from) / low.length;
  const point = (along: number, value: number): string =>
    of === 'rows' ? `${scale(value)} ${along}` : `${along} ${scale(value)}`;
  const bars = (ends: (least: number, greatest: number) => [number, number]): string =>
    Array.from(low, (least, pixel) => {
      if (!Number.isFinite(least + high[pixel])) return '';
      const [[a, b], at] = [ends(least, high[pixel]), from + pixel * step];
      return `M${point(at, a)}L${point(at, b)}L${point(at + step, b)}L${point(at + step, a)}z`;
    }).join('');
  const extent = `${figure(min, 2)} to ${figure(max, 3)}`;
  return (
    <g className="margin" data-testid={`margin-${of}`}>
      <path opacity={0.6} d={bars((least, greatest) => [Math.min(0, least), Math.max(0, greatest)])} />
      <path d={bars((least, greatest) => [Math.min(0, greatest), Math.max(0, least)])} />
      {of === 'rows' ? (
        <text x={frame.right + MARGIN_PIXELS} y={frame.bottom + 28} textAnchor="end">
          rows: {extent}
        </text>
      ) : (
        <text x={frame.left} y={frame.top - MARGIN_PIXELS + 9}>
          columns: {extent}
        </text>
      )}
    </g>
  );
}

/** Such as "0.5", or "0.4 to 0.7" for several channels. */
export function marginText({ low, high }: Margin[AxisStatistic], pixel: number): string {
  if (Number.isNaN(low[pixel])) return '–';
  return [...new Set([low[pixel], high[pixel]].map((value) => figure(value, 4)))].join(' to ');
}
