import { scaleLinear, scaleLog } from 'd3-scale';
import { useState, type ReactNode } from 'react';
import type { Curve } from '../../core/model/checkpoint';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { figure } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { useSize } from '../widgets/use-size';
import { Axes, logTicksOf, Series, seriesColour, ticksOf } from './Axes';
import { LegendItem } from './Legend';
import { SavePicture } from './SavePicture';
import { cursorKeys } from './cursor-keys';

const HEIGHT = 260;
const MAX_DOTS = 100;

function extent(values: number[]): [number, number] {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

export function CurveChart({ curve: { title, xLabel, yLabel, series } }: { curve: Curve }): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const { width } = useSize(element);
  const [scale, setScale] = useState<'Linear' | 'Log'>('Linear');
  const [pointer, setPointer] = useState<number>();

  const frame = { left: 60, right: Math.max(70, width - 16), top: 10, bottom: HEIGHT - 34 };
  const all = series.flatMap(({ points }) => points);
  const [xRange, yRange] = [extent(all.map(([x]) => x)), extent(all.map(([, y]) => y))];
  const x = scaleLinear(xRange, [frame.left, frame.right]);
  const log = scale === 'Log';
  const y = (log ? scaleLog(yRange, [frame.bottom, frame.top]) : scaleLinear(yRange, [frame.bottom, frame.top])).nice();
  const yTicks = log ? logTicksOf(y, 5) : ticksOf(y, 5);
  const near = pointer === undefined ? xRange[1] : x.invert(pointer);
  const [at] = all.reduce((best, point) => (Math.abs(point[0] - near) < Math.abs(best[0] - near) ? point : best));
  const steps = [...new Set(all.map(([step]) => step))].sort((a, b) => a - b);
  const moveTo = (index: number | undefined): void => setPointer(index === undefined ? undefined : x(steps[index]));

  return (
    <Section
      title={visible(title)}
      controls={yRange[0] > 0 && <Choice label="Scale" options={['Linear', 'Log']} value={scale} onChange={setScale} />}
    >
      <figure ref={setElement} className="chart">
        <svg
          height={HEIGHT}
          role="img"
          aria-label={`${yLabel} by ${xLabel}`}
          {...cursorKeys({ at: steps.indexOf(at), count: steps.length, moveTo })}
          onPointerMove={(event) => setPointer(event.clientX - event.currentTarget.getBoundingClientRect().left)}
          onPointerLeave={() => setPointer(undefined)}
        >
          <Axes
            frame={frame}
            x={ticksOf(x, Math.max(2, width / 80), true)}
            y={yTicks}
            xLabel={xLabel}
            yLabel={yLabel}
          />
          <g className="mark">
            {pointer !== undefined && <line x1={x(at)} x2={x(at)} y1={frame.top} y2={frame.bottom} />}
          </g>
          {series.map(({ name, points }, index) => (
            <Series
              key={name}
              index={index}
              points={points.map(([px, py]) => [x(px), y(py)])}
              dot={points.length <= MAX_DOTS ? 2 : 0}
            />
          ))}
        </svg>
        <figcaption className="row wrap legend" aria-live="polite">
          <span>
            {xLabel} {at}
          </span>
          {series.map(({ name, points }, index) => {
            const value = points.find(([px]) => px === at)?.[1];
            return (
              <LegendItem key={name} colour={seriesColour(index)}>
                {name} <b>{value === undefined ? 'not recorded' : figure(value, 5)}</b>
              </LegendItem>
            );
          })}
        </figcaption>
        <SavePicture name={title} />
      </figure>
    </Section>
  );
}
