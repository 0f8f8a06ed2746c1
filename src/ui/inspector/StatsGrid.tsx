import type { ReactNode } from 'react';
import type { Summary } from '../../client/types';
import { clamp } from '../../core/clamp';
import { greatestMagnitude } from '../../core/model/magnitude';
import { isIntegral, kindOf, type DType } from '../../core/model/dtype';
import { figure, grouped } from '../../core/text/humanize';
import { QUANTILES } from '../../core/model/quantiles';
import { digitsFor, percent } from '../widgets/text';

export const QUANTILE_LABELS = QUANTILES.map((fraction) => (fraction === 0.5 ? 'median' : `${fraction * 100}%`));

interface StatProps {
  name: string;
  /** For the tooltip. */
  exact?: unknown;
  alarming?: boolean;
  children: ReactNode;
}

function Stat({ name, exact, alarming, children }: StatProps): ReactNode {
  return (
    <div className={alarming ? 'bad' : undefined}>
      <dt>{name}</dt>
      <dd title={typeof exact === 'number' ? String(exact) : undefined}>{children}</dd>
    </div>
  );
}

export function StatsGrid({ summary: { stats, spread }, dtype }: { summary: Summary; dtype: DType }): ReactNode {
  // Enough digits to show the spread, however small it is beside the values.
  const digits = stats.mean && stats.std ? clamp(digitsFor(Math.abs(stats.mean), stats.std) + 2, 5, 12) : 5;
  const extreme = (value: number | string | null): string =>
    value === null ? '–' : isIntegral(dtype) ? String(value) : figure(value, digits);
  const rounded = isIntegral(dtype) && (greatestMagnitude(stats) ?? 0) > 2 ** 53;
  const inf = stats.posInf + stats.negInf;
  return (
    <>
      <div className="stats" role="group" aria-label="Statistics">
        <dl className="stats">
          <Stat name="min" exact={stats.min}>
            {extreme(stats.min)}
          </Stat>
          <Stat name="max" exact={stats.max}>
            {extreme(stats.max)}
          </Stat>
          <Stat name="mean" exact={stats.mean}>
            {stats.mean === null ? '–' : figure(stats.mean, digits)}
          </Stat>
          <Stat name="std" exact={stats.std}>
            {stats.std === null ? '–' : figure(stats.std, 5)}
          </Stat>
        </dl>
        <dl className="stats">
          <Stat name="zeros" exact={stats.zeros}>
            {percent(stats.zeros, stats.count)}
          </Stat>
          <Stat name="NaN" alarming={stats.nan > 0}>
            {grouped(stats.nan)}
          </Stat>
          <Stat name="Inf" alarming={inf > 0}>
            {grouped(inf)}
          </Stat>
        </dl>
      </div>
      {spread && stats.count > 1 && dtype !== 'bool' && (
        <dl className="stats" aria-label="Quantiles">
          {spread.quantiles.map((value, index) => (
            <Stat key={index} name={QUANTILE_LABELS[index]}>
              {spread.exactQuantiles && !rounded ? figure(value, digits - 1) : `≈ ${figure(value, digits - 2)}`}
            </Stat>
          ))}
        </dl>
      )}
      {rounded && <p className="muted">Only min and max are exact. The rest is of the values rounded to float64.</p>}
      {kindOf(dtype) === 'complex' && <p className="muted">The figures are of the magnitudes.</p>}
    </>
  );
}
