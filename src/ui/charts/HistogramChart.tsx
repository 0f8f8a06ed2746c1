import { scaleLinear, scaleLog } from 'd3-scale';
import { useState, type PointerEvent, type ReactNode } from 'react';
import type { Histogram, Interval } from '../../client/types';
import { clamp } from '../../core/clamp';
import { sumOf } from '../../core/collections';
import { counted, figure, grouped } from '../../core/text/humanize';
import { compact, digitsFor, percent } from '../widgets/text';
import { useSize } from '../widgets/use-size';
import { Axes, ticksOf, type Frame, type Tick } from './Axes';
import { cursorKeys } from './cursor-keys';
import { SavePicture } from './SavePicture';

/** Wide enough for any digit or letter of a label. */
const CHARACTER_PIXELS = 7;
const GAP = 6;

const HEIGHT = 156;
const MIN_DRAG_PIXELS = 4;

interface Props {
  histogram: Histogram;
  /** Another, over the same bins, which is drawn as an outline. */
  before?: Histogram;
  log: boolean;
  /** What is measured, and what is counted: "bytes" and "record". */
  xLabel: string;
  noun: string;
  /** Names for the bins, if they are categories such as false and true. */
  nameOf?: (value: number) => string;
  marks?: { value: number; label: string }[];
  onZoom: (range: Interval | undefined) => void;
}

export function HistogramChart({ histogram, before, log, xLabel, noun, nameOf, marks = [], onZoom }: Props): ReactNode {
  const { edges, counts, integral } = histogram;
  const [element, setElement] = useState<HTMLElement | null>(null);
  const { width } = useSize(element);
  const [pointer, setPointer] = useState<number>();
  const [dragFrom, setDragFrom] = useState<number>();

  const frame = { left: 52, right: Math.max(60, width - 16), top: 14, bottom: HEIGHT - 34 };
  // An integer's bar is centred on it.
  const drawn = integral ? edges.map((edge) => edge - 0.5) : edges;
  const single = counts.length === 1 && edges[1] - edges[0] === Number(integral);
  const middle = (frame.left + frame.right) / 2;
  // Halved, so that a range as wide as float64's own still has a width.
  const half = scaleLinear([drawn[0] / 2, drawn[counts.length] / 2], [frame.left, frame.right]);
  const x = Object.assign((value: number) => half(value / 2), {
    ticks: (count: number) => scaleLinear([drawn[0], drawn[counts.length]], [0, 1]).ticks(count),
  });
  const xs = single ? [middle - 14, middle + 14] : drawn.map((edge) => x(edge));
  const max = Math.max(1, ...counts, ...(before?.counts ?? []));
  const y = log
    ? scaleLog([0.5, Math.max(10, max)], [frame.bottom, frame.top])
    : scaleLinear([0, max], [frame.bottom, frame.top]);

  const binAt = (pixel: number): number =>
    clamp(
      xs.findLastIndex((edge) => edge <= pixel),
      0,
      counts.length - 1,
    );
  const hovered = pointer === undefined ? undefined : binAt(pointer);
  const pixelOf = (event: PointerEvent): number => event.clientX - event.currentTarget.getBoundingClientRect().left;
  const zoomTo = (pixel: number): void => {
    const [first, last] = [Math.min, Math.max].map((end) => binAt(end(dragFrom ?? pixel, pixel)));
    if (!single) onZoom([edges[first], edges[last + 1] - Number(integral)]);
  };
  const endDrag = (pixel: number): void => {
    setDragFrom(undefined);
    if (dragFrom !== undefined && Math.abs(pixel - dragFrom) >= MIN_DRAG_PIXELS) zoomTo(pixel);
  };
  const moveTo = (bin: number | undefined, extending = false): void => {
    setDragFrom(extending ? (dragFrom ?? pointer ?? xs[0]) : undefined);
    setPointer(bin === undefined ? undefined : (xs[bin] + xs[bin + 1]) / 2);
  };
  const actions = {
    Enter() {
      if (pointer !== undefined) zoomTo(pointer);
      moveTo(undefined);
    },
    0: () => onZoom(undefined),
  };

  const xTicks: Tick[] = single
    ? [{ at: middle, label: nameOf?.(edges[0]) ?? figure(edges[0], 7) }]
    : nameOf
      ? edges.slice(0, -1).map((value) => ({ at: x(value), label: nameOf(value) }))
      : ticksOf(x, Math.max(2, Math.floor(width / 90)), integral);
  const yValues = log ? powersOfTen(Math.max(10, max)) : y.ticks(3).filter(Number.isInteger);
  const total = sumOf(counts, (count) => count) + histogram.below + histogram.above;
  return (
    <figure ref={setElement} className="chart">
      <svg
        height={HEIGHT}
        className="zoomable"
        role="img"
        aria-label={`Histogram of ${counted(total, noun)}`}
        {...cursorKeys({ at: hovered, count: counts.length, moveTo, actions })}
        onPointerMove={(event) => setPointer(pixelOf(event))}
        onPointerLeave={() => setPointer(undefined)}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDragFrom(pixelOf(event));
        }}
        onPointerUp={(event) => endDrag(pixelOf(event))}
        onDoubleClick={() => onZoom(undefined)}
      >
        <Axes
          frame={frame}
          x={xTicks}
          y={yValues.map((count) => ({ at: y(count), label: compact(count) }))}
          xLabel={xLabel}
          yLabel={`${noun}s`}
        />
        {counts.map((count, bin) => {
          const height = count > 0 ? Math.max(1.5, frame.bottom - y(count)) : 0;
          const span = xs[bin + 1] - xs[bin];
          const gap = span > 24 ? span * 0.2 : span > 3 ? 1 : 0;
          const className = bin === hovered ? 'bar hovered' : 'bar';
          return (
            <rect
              key={bin}
              className={className}
              x={xs[bin] + gap / 2}
              width={span - gap}
              y={frame.bottom - height}
              height={height}
            />
          );
        })}
        {before && (
          <path
            className="before"
            d={`M${xs[0]} ${frame.bottom}${before.counts.map((count, bin) => `V${count > 0 ? y(count) : frame.bottom}H${xs[bin + 1]}`).join('')}V${frame.bottom}`}
          />
        )}
        {!single && <Marks marks={marks.map(({ value, label }) => ({ at: x(value), label }))} frame={frame} />}
        {dragFrom !== undefined && pointer !== undefined && (
          <rect
            className="brush"
            x={Math.min(dragFrom, pointer)}
            width={Math.abs(pointer - dragFrom)}
            y={frame.top}
            height={frame.bottom - frame.top}
          />
        )}
      </svg>
      <figcaption aria-live="polite" data-unpictured>
        {hovered === undefined
          ? `${counted(total - histogram.below - histogram.above, noun)}${single ? sameness(edges[0]) : '. Drag to zoom.'}`
          : before
            ? `${binText(histogram, hovered)}: ${grouped(before.counts[hovered])} in A, ${grouped(counts[hovered])} in B`
            : `${binText(histogram, hovered, nameOf)}: ${counted(counts[hovered], noun)} (${percent(counts[hovered], total)})`}
      </figcaption>
      <SavePicture name="Histogram" />
    </figure>
  );
}

/** Past 2^53, integers that differ share a bin. */
function sameness(value: number): string {
  return Math.abs(value) < 2 ** 53 ? ', all the same' : ', which round to one float64';
}

function Marks({ marks, frame }: { marks: Tick[]; frame: Frame }): ReactNode {
  const apart = labelsApart(marks).filter(({ at }) => at >= frame.left && at <= frame.right);
  return apart.map(({ at, label }) => (
    <g key={label} className="mark">
      <line x1={at} x2={at} y1={frame.top - 2} y2={frame.bottom} />
      <text x={at} y={frame.top - 5} textAnchor="middle">
        {label}
      </text>
    </g>
  ));
}

function powersOfTen(max: number): number[] {
  const top = Math.floor(Math.log10(max));
  const step = Math.ceil((top + 1) / 5);
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => 10 ** (index * step));
}

function binText({ edges, integral }: Histogram, bin: number, nameOf?: (value: number) => string): string {
  const [low, high] = [edges[bin], edges[bin + 1]];
  if (integral) return high - low === 1 ? (nameOf?.(low) ?? grouped(low)) : `${grouped(low)} to ${grouped(high - 1)}`;
  const digits = digitsFor(Math.max(Math.abs(low), Math.abs(high)), high - low) + 2;
  return low === high ? figure(low, 9) : `${figure(low, digits)} to ${figure(high, digits)}`;
}

/** Those whose labels do not touch. The middle one comes first, and then the others from the ends inwards. */
function labelsApart(marks: Tick[]): Tick[] {
  const middle = (marks.length - 1) / 2;
  const rank = (mark: Tick): number => Math.abs(marks.indexOf(mark) - middle) || Infinity;
  const touch = (a: Tick, b: Tick): boolean =>
    Math.abs(a.at - b.at) < ((a.label.length + b.label.length) * CHARACTER_PIXELS) / 2 + GAP;
  const shown: Tick[] = [];
  for (const mark of marks.toSorted((a, b) => rank(b) - rank(a)))
    if (!shown.some((other) => touch(mark, other))) shown.push(mark);
  return marks.filter((mark) => shown.includes(mark));
}
