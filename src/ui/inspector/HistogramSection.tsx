import type { ReactNode } from 'react';
import type { Spread, Stats } from '../../client/types';
import { kindOf, type DType } from '../../core/model/dtype';
import { counted, grouped } from '../../core/text/humanize';
import { HistogramChart } from '../charts/HistogramChart';
import { useHistogramView } from '../charts/use-histogram-view';
import { useAnswer } from '../session/use-answer';
import { Section } from '../widgets/Section';
import { Wait } from '../widgets/Wait';
import { QUANTILE_LABELS } from './StatsGrid';

interface Props {
  id: number;
  dtype: DType;
  stats: Stats;
  spread: Spread;
}

export function HistogramSection({ id, dtype, stats, spread }: Props): ReactNode {
  const { zoom, setZoom, log, controls } = useHistogramView();
  const answer = useAnswer('histogram', [id, zoom ?? (dtype === 'bool' ? [0, 1] : spread.range)], { keep: true });
  const histogram = answer.data;
  const outside = histogram ? histogram.below + histogram.above : 0;
  const nonFinite = Object.entries({ NaN: stats.nan, '+Inf': stats.posInf, '-Inf': stats.negInf }).filter(
    ([, count]) => count > 0,
  );
  return (
    <Section title="Histogram" controls={controls}>
      <div className="histogram-slot">
        {histogram && (
          <HistogramChart
            histogram={histogram}
            log={log}
            xLabel={kindOf(dtype) === 'complex' ? 'magnitude' : 'value'}
            noun="value"
            nameOf={dtype === 'bool' ? (value) => String(value !== 0) : undefined}
            marks={
              histogram.integral
                ? []
                : spread.quantiles.map((value, index) => ({ value, label: QUANTILE_LABELS[index] }))
            }
            onZoom={setZoom}
          />
        )}
        <Wait on={answer} doing="Counting" />
      </div>
      {(outside > 0 || nonFinite.length > 0) && (
        <p className="row wrap legend">
          {nonFinite.map(([name, count]) => (
            <span key={name} className="badge error">
              {grouped(count)} {name}
            </span>
          ))}
          {histogram && outside > 0 && (
            <span className="row">
              {counted(outside, 'value')} outside this range ({grouped(histogram.below)} below,{' '}
              {grouped(histogram.above)} above)
              <button className="link" onClick={() => setZoom([Number(stats.min), Number(stats.max)])}>
                Show all
              </button>
            </span>
          )}
        </p>
      )}
    </Section>
  );
}
