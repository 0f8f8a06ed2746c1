import { scaleLinear, scaleLog } from 'd3-scale';
import type { ReactNode } from 'react';
import { METRIC_NAMES, suitsLogScale } from '../../core/model/run-curves';
import type { HistoryView } from '../../client/types';
import { figure } from '../../core/text/humanize';

const HEIGHT = 52;

interface Props {
  view: HistoryView;
  curve: HistoryView['curves'][number];
  middleOf: (column: number) => number;
  width: number;
}

/** A logged curve over the map's columns. Between two columns the steps are spaced evenly. */
export function CurveStrip({ view: { steps, verdict }, curve: { metric, points }, middleOf, width }: Props): ReactNode {
  const saved = steps.flatMap(({ step, values }) =>
    Number.isFinite(values[metric]) ? [[step, values[metric] ?? 0]] : [],
  );
  const stops = steps.map(({ step }, column) => [step, middleOf(column)]);
  // What was logged before the first step and after the last is squeezed into the margins, where it would not fit.
  const between = scaleLinear(
    stops.map(([step]) => step),
    stops.map(([, at]) => at),
  );
  const [start, end] = [points[0][0], points[points.length - 1][0]];
  if (between(start) < 0) stops.unshift([start, 0]);
  if (between(end) > width) stops.push([end, width]);
  const x = scaleLinear(
    stops.map(([step]) => step),
    stops.map(([, at]) => at),
  );
  const finite = points.filter(([, value]) => Number.isFinite(value));
  const values = [...finite, ...saved].map(([, value]) => value);
  const range = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [];
  const isLog = suitsLogScale(metric, range[0], range[1]);
  const y = (isLog ? scaleLog : scaleLinear)(range, [HEIGHT - 8, 8]);
  const best = verdict.best?.metric === metric ? verdict.best : undefined;
  const name = METRIC_NAMES[metric];
  return (
    <svg className="loss-strip" width={width} height={HEIGHT} role="img" aria-label={`Recorded ${name}`}>
      {verdict.firstBad !== undefined && (
        <rect className="gone-bad" x={x(verdict.firstBad)} width={width - x(verdict.firstBad)} height={HEIGHT} />
      )}
      <text x={-6} y={HEIGHT / 2} dy="0.32em" textAnchor="end" className="metric">
        {name}
        {isLog && ' (log)'}
      </text>
      {[...new Set(range)].map((value) => (
        <g key={value} className="axes">
          <line className="grid-line" x1={0} x2={width} y1={y(value)} y2={y(value)} />
          {y(value) !== HEIGHT / 2 ? (
            <text x={-6} y={y(value)} dy="0.32em" textAnchor="end">
              {figure(value, 3)}
            </text>
          ) : (
            <text y={HEIGHT / 2 - 6}>{figure(value, 3)}</text>
          )}
        </g>
      ))}
      <polyline className="curve" points={finite.map(([step, value]) => `${x(step)},${y(value)}`).join(' ')} />
      {saved.map(([step, value]) => (
        <circle key={step} cx={x(step)} cy={y(value)} r={2} />
      ))}
      {best && (
        <g className="best" transform={`translate(${x(best.step)} ${y(best.value)})`}>
          <circle r={5} />
          <text y={y(best.value) > HEIGHT / 2 ? -9 : 16} textAnchor="middle">
            best
          </text>
        </g>
      )}
      {points.map(
        ([step, value], index) =>
          !Number.isFinite(value) && (
            <line key={index} className="not-finite" x1={x(step)} x2={x(step)} y1={4} y2={HEIGHT - 4}>
              <title>{`${value} at ${step}`}</title>
            </line>
          ),
      )}
    </svg>
  );
}
