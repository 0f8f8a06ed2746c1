import { scaleLinear, scaleSymlog } from 'd3-scale';
import { useState, type ReactNode } from 'react';
import type { TensorAtStep, StepView } from '../../client/types';
import { groupBy } from '../../core/collections';
import { figure } from '../../core/text/humanize';
import { Axes, ticksOf } from '../charts/Axes';
import { SavePicture } from '../charts/SavePicture';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { useSize } from '../widgets/use-size';

const HEIGHT = 180;
/** Past this ratio between the widest step and the narrowest, a linear axis shows only the widest. */
const MAX_LINEAR = 30;
/** Positions among a step's minimum, quantiles and maximum. */
const BANDS = [
  [0, 6],
  [1, 5],
  [2, 4],
];

interface Props {
  steps: StepView[];
  atSteps: (TensorAtStep | null)[];
  unit: string;
  marked: number;
}

export function QuantileChart({ steps, atSteps, unit, marked }: Props): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [picked, setPicked] = useState<'Linear' | 'Log'>();
  const { width } = useSize(element);
  const points = atSteps.flatMap((atStep, at) =>
    atStep?.spread
      ? {
          at,
          step: steps[at].step,
          levels: [Number(atStep.stats?.min), ...atStep.spread.quantiles, Number(atStep.stats?.max)],
        }
      : [],
  );
  if (points.length === 0) return null;
  const reaches = points.map(({ levels }) => Math.max(-levels[0], levels[6])).filter(Boolean);
  const narrowest = Math.min(1e300, ...reaches);
  const scale = picked ?? (Math.max(...reaches) > MAX_LINEAR * narrowest ? 'Log' : 'Linear');
  const frame = { left: 62, right: Math.max(70, width - 14), top: 8, bottom: HEIGHT - 34 };
  const x = scaleLinear([steps[0].step, steps[steps.length - 1].step], [frame.left, frame.right]);
  const domain = [
    Math.min(...points.map(({ levels }) => levels[0])),
    Math.max(...points.map(({ levels }) => levels[6])),
  ];
  const range = [frame.bottom, frame.top];
  const y = scale === 'Log' ? scaleSymlog(domain, range).constant(narrowest / 4) : scaleLinear(domain, range);
  // Evenly spaced on screen, at round values.
  const logTicks = [0, 0.25, 0.5, 0.75, 1]
    .map((share) => y.invert(frame.bottom + (0.04 + 0.92 * share) * (frame.top - frame.bottom)))
    .map((value) => (Math.abs(value) < narrowest / 4 ? 0 : Number(value.toPrecision(1))));
  const ticks =
    scale === 'Log'
      ? [...new Set(logTicks)].map((value) => ({ at: y(value), label: figure(value, 3) }))
      : ticksOf(y, 4);
  // A step that has no stats is a gap, and no line crosses it.
  const stretches = [...groupBy(points.keys(), (index) => points[index].at - index).values()].map((own) =>
    own.map((index) => points[index]),
  );
  const line = (own: typeof points, level: number): string[] =>
    own.flatMap(({ step, levels }) =>
      (own.length > 1 ? [0] : [-2, 2]).map((shift) => `${x(step) + shift},${y(levels[level])}`),
    );
  return (
    <Section
      title="Quantiles"
      controls={<Choice label="Scale" options={['Linear', 'Log']} value={scale} onChange={setPicked} />}
    >
      <figure ref={setElement} className="chart">
        <svg height={HEIGHT} role="img" aria-label={`Quantiles by ${unit}`}>
          <Axes frame={frame} x={ticksOf(x, Math.max(2, width / 80), true)} y={ticks} xLabel={unit} yLabel="value" />
          {stretches.map((own) => (
            <g key={own[0].at}>
              {BANDS.map(([low, high]) => (
                <polygon
                  key={low}
                  className="band"
                  points={[...line(own, low), ...line(own, high).reverse()].join(' ')}
                />
              ))}
              <polyline className="curve" points={line(own, 3).join(' ')} />
            </g>
          ))}
          <g className="mark">
            <line x1={x(marked)} x2={x(marked)} y1={frame.top} y2={frame.bottom} />
          </g>
        </svg>
        <figcaption>The median, the quartiles, 1% to 99%, and the extremes of the finite values.</figcaption>
        <SavePicture name="Quantiles" />
      </figure>
    </Section>
  );
}
