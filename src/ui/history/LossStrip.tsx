import { scaleLinear } from 'd3-scale';
import type { ReactNode } from 'react';
import type { HistoryView } from '../../client/types';
import { figure } from '../../core/text/humanize';

const HEIGHT = 64;

/** The recorded loss over the map's columns. Between two columns the steps are spaced evenly. */
export function LossStrip({
  view: { steps, log, lossName },
  middleOf,
  width,
}: {
  view: HistoryView;
  middleOf: (column: number) => number;
  width: number;
}): ReactNode {
  const x = scaleLinear(
    steps.map(({ step }) => step),
    steps.map((_, column) => middleOf(column)),
  );
  const saved = steps.flatMap(({ step, loss }) => (loss === undefined ? [] : [[step, loss]]));
  const all = (log.length > 0 ? log : saved).filter(([step]) => x(step) >= 0 && x(step) <= width);
  const finite = all.filter(([, loss]) => Number.isFinite(loss));
  const losses = [...finite, ...saved].map(([, loss]) => loss).filter(Number.isFinite);
  const range = losses.length > 0 ? [Math.min(...losses), Math.max(...losses)] : [];
  const y = scaleLinear(range, [HEIGHT - 6, 6]);
  return (
    <svg className="loss-strip" width={width} height={HEIGHT} role="img" aria-label={`Recorded ${lossName}`}>
      {[...new Set(range)].map((loss) => (
        <g key={loss} className="axes">
          <line className="grid-line" x1={0} x2={width} y1={y(loss)} y2={y(loss)} />
          <text x={-6} y={y(loss)} dy="0.32em" textAnchor="end">
            {figure(loss, 3)}
          </text>
        </g>
      ))}
      <polyline className="curve" points={finite.map(([step, loss]) => `${x(step)},${y(loss)}`).join(' ')} />
      {saved.map(([step, loss]) => Number.isFinite(loss) && <circle key={step} cx={x(step)} cy={y(loss)} r={2} />)}
      {all.map(
        ([step, loss], index) =>
          !Number.isFinite(loss) && (
            <line key={index} className="not-finite" x1={x(step)} x2={x(step)} y1={0} y2={HEIGHT}>
              <title>{`${loss} at ${step}`}</title>
            </line>
          ),
      )}
    </svg>
  );
}
