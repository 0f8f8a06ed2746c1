import { scaleLinear, scaleLog } from 'd3-scale';
import { useState, type ReactNode } from 'react';
import { indices } from '../../core/collections';
import type { ProbeReport } from '../../core/model/probe-report';
import { layerColumns, layerCount, namedLayer, probeFigure } from '../../core/text/probe';
import { Axes, logTicksOf, Series, seriesColour, ticksOf } from '../charts/Axes';
import { cursorKeys } from '../charts/cursor-keys';
import { LegendItem } from '../charts/Legend';
import { SavePicture } from '../charts/SavePicture';
import { changeQuery, useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { useSize } from '../widgets/use-size';

const HEIGHT = 230;
/** Room below and above the scale, for zeros and for values that are not finite. */
const EDGE = 20;
const MEASURES = ['Difference', 'Size'] as const;

function showLayer(prefix: string): void {
  changeQuery({ filter: { text: prefix, regex: false, dtype: '' } });
  useView.setState({ tab: 'tensors' });
}

/** Each layer's output, or how far two models' are apart, on a log scale. A point leads to that layer's tensors. */
export function LayerChart({ report }: { report: ProbeReport }): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const { width } = useSize(element);
  const [measure, setMeasure] = useState<(typeof MEASURES)[number]>('Difference');
  const [pointed, setPointed] = useState<number>();
  const canDiffer = (report.layers?.length ?? 0) > 0;
  const isDifference = canDiffer && measure === 'Difference';
  const series = isDifference ? layerColumns(report).slice(2) : layerColumns(report).slice(0, 2);
  const [count, named] = [layerCount(report), namedLayer(report)];
  const at = pointed ?? named ?? count - 1;
  const prefixOf = (layer: number): string => report.models[0].layerNames.at(layer) ?? '';

  const frame = { left: 60, right: Math.max(70, width - 16), top: 10, bottom: HEIGHT - 34 };
  const tolerance = (isDifference && report.tolerance) || undefined;
  const all = series.flatMap(({ values }) => values.filter((value) => value !== undefined));
  const positive = [...all, tolerance ?? 0].filter((value) => value > 0 && value < Infinity);
  const [hasZero, hasNonFinite] = [all.includes(0), !all.every(Number.isFinite)];
  const x = scaleLinear([-0.5, count - 0.5], [frame.left, frame.right]);
  const range = [frame.bottom - (hasZero ? EDGE : 0), frame.top + (hasNonFinite ? EDGE : 0)];
  const y = scaleLog(
    positive.length > 0 ? [Math.min(...positive) / 1.2, Math.max(...positive) * 1.2] : [0.1, 10],
    range,
  ).nice();
  const placeOf = (value: number): number =>
    value === 0 ? frame.bottom : Number.isFinite(value) ? y(value) : frame.top;
  const yTicks = [
    ...logTicksOf(y, 5),
    ...(hasZero ? [{ at: frame.bottom, label: '0' }] : []),
    ...(hasNonFinite ? [{ at: frame.top, label: 'NaN, Inf' }] : []),
  ];
  const yLabel = isDifference ? 'relative L2 from A' : 'size of the output';

  return (
    <Section
      title="By layer"
      controls={canDiffer && <Choice label="Measure" options={MEASURES} value={measure} onChange={setMeasure} />}
    >
      <figure ref={setElement} className="chart layer-chart">
        <svg
          height={HEIGHT}
          role="img"
          aria-label={`${yLabel} by layer. Enter shows a layer's tensors.`}
          {...cursorKeys({
            at,
            count,
            moveTo: (layer) => setPointed(layer ?? pointed),
            actions: { Enter: () => showLayer(prefixOf(at)) },
          })}
        >
          <rect
            className="pointed"
            x={x(at - 0.5)}
            width={x(1) - x(0)}
            y={frame.top}
            height={frame.bottom - frame.top}
          />
          <Axes
            frame={frame}
            x={ticksOf(x, Math.min(count, Math.max(2, width / 50)), true)}
            y={yTicks}
            xLabel="layer"
            yLabel={yLabel}
          />
          {tolerance && (
            <g className="mark">
              <line x1={frame.left} x2={frame.right} y1={y(tolerance)} y2={y(tolerance)} />
              <text x={frame.right} y={y(tolerance) - 4} textAnchor="end">
                tolerance
              </text>
            </g>
          )}
          {series.map(({ heading, values }, index) => (
            <Series
              key={heading}
              index={index}
              points={values.flatMap((value, layer) => (value === undefined ? [] : [[x(layer), placeOf(value)]]))}
              dot={index === 0 ? 4 : 2.5}
            />
          ))}
          {indices(count).map((layer) => (
            <rect
              key={layer}
              data-layer={layer}
              x={x(layer - 0.5)}
              width={x(1) - x(0)}
              height={frame.bottom + 6}
              fill="transparent"
              onPointerEnter={() => setPointed(layer)}
              onClick={() => showLayer(prefixOf(layer))}
            />
          ))}
        </svg>
        <figcaption className="row wrap legend" aria-live="polite">
          <b>Layer {at}</b>
          {series.map(({ heading, values }, index) => (
            <LegendItem key={heading} colour={seriesColour(index)}>
              {heading} <b>{values[at] === undefined ? 'none' : probeFigure(values[at])}</b>
            </LegendItem>
          ))}
          <button className="link" onClick={() => showLayer(prefixOf(at))}>
            Show its tensors
          </button>
        </figcaption>
        <SavePicture name="probe" />
      </figure>
    </Section>
  );
}
