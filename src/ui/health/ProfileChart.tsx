import { scaleSymlog } from 'd3-scale';
import { useState, type MouseEvent, type ReactNode } from 'react';
import type { ProfileColumn } from '../../client/types';
import { counted, figure } from '../../core/text/humanize';
import { Axes, type Tick } from '../charts/Axes';
import { cursorKeys } from '../charts/cursor-keys';
import { useAnswer } from '../session/use-answer';
import { showTensor } from '../session/view';
import { SavePicture } from '../charts/SavePicture';
import { Section } from '../widgets/Section';
import { visible } from '../../core/text/visible';
import { useSize } from '../widgets/use-size';
import { KINDS } from './kinds';

const PLOT_HEIGHT = 266;
/** Columns this far apart each have their tensor's name, at a slant. Closer ones have their layer's. */
const NAMED_STEP = 16;
const MAX_LABEL = 30;
const CHARACTER_PIXELS = 6.5;
/** A constant further out, such as a mask's fill, would squeeze all else. It gets an arrow at the edge. */
const MAX_CONSTANT = 1e9;
const MIN_COLUMN_PIXELS = 2;
const MAX_BAR_PIXELS = 22;
const MIN_TICK_GAP = 16;

/** A power of ten below the typical quartile: the axis is linear up to here, and logarithmic beyond. */
function linearReach(columns: ProfileColumn[]): number {
  const sizes = columns
    .flatMap(({ levels, optimizer }) => (levels && !optimizer ? Math.max(-levels[2], levels[3]) || [] : []))
    .sort((a, b) => a - b);
  return 10 ** Math.floor(Math.log10(sizes.at(Math.floor(sizes.length / 4)) ?? 1) - 0.5);
}

function powerTicks(y: (value: number) => number, reach: number, [low, high]: number[]): Tick[] {
  const side = (sign: number, end: number): Tick[] => {
    const ticks = [{ at: y(0), label: '0' }];
    for (let power = Math.round(Math.log10(reach)); 10 ** power <= end; power++) {
      const value = sign * Number(`1e${power}`);
      if (Math.abs(y(value) - ticks[ticks.length - 1].at) >= MIN_TICK_GAP)
        ticks.push({ at: y(value), label: figure(value, 1) });
    }
    return ticks;
  };
  return [...side(1, high), ...side(-1, -low).slice(1)];
}

function shortened(name: string): string {
  return visible(name.length > MAX_LABEL ? `…${name.slice(1 - MAX_LABEL)}` : name);
}

/** A label under the middle of each layer's columns, as far as there is room. */
function layerTicks(columns: ProfileColumn[], middleOf: (index: number) => number, right: number): Tick[] {
  const ticks: Tick[] = [];
  let [first, free] = [0, 0];
  for (const [index, { layer }] of columns.entries()) {
    if (columns.at(index + 1)?.layer === layer) continue;
    const [at, label] = [middleOf((first + index) / 2), shortened(layer)];
    const half = (label.length * CHARACTER_PIXELS) / 2;
    first = index + 1;
    if (at - half < free || at + half > right + 8) continue;
    ticks.push({ at, label });
    free = at + half + CHARACTER_PIXELS;
  }
  return ticks;
}

/** Every tensor's spread side by side, so that one bad layer among hundreds stands out. */
export function ProfileChart({ side }: { side?: string }): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const { width } = useSize(element);
  const [hovered, setHovered] = useState<number>();
  const frame = { left: 60, right: Math.max(160, width - 8), top: 16, bottom: PLOT_HEIGHT };
  const room = frame.right - frame.left;
  const columns =
    useAnswer('profile', [Math.floor(room / MIN_COLUMN_PIXELS)], { live: true, keep: true, enabled: width > 0 }).data ??
    [];

  const reach = linearReach(columns);
  const ends = columns.flatMap(({ levels, finding }) =>
    levels && (finding || levels[2] < levels[3] || Math.max(-levels[0], levels[5]) <= MAX_CONSTANT)
      ? [levels[0], levels[5]]
      : [],
  );
  const domain = [Math.min(-reach, ...ends), Math.max(reach, ...ends)];
  const y = scaleSymlog(domain, [frame.bottom, frame.top]).constant(reach).clamp(true);
  const step = room / Math.max(1, columns.length);
  const bar = Math.min(MAX_BAR_PIXELS, Math.max(1, step * 0.7));
  const middleOf = (index: number): number => frame.left + (index + 0.5) * step;
  const span = (
    index: number,
    low: number,
    high: number,
    thickness: number,
  ): { x: number; y: number; width: number; height: number } => ({
    x: middleOf(index) - thickness / 2,
    width: thickness,
    y: y(high) - 0.5,
    height: y(low) - y(high) + 1,
  });
  const isNamed = step >= NAMED_STEP;
  const longest = Math.min(MAX_LABEL, Math.max(0, ...columns.map(({ name }) => name.length)));
  const height = PLOT_HEIGHT + (isNamed ? 20 + longest * CHARACTER_PIXELS * Math.sin(Math.PI / 3) : 34);
  const columnAt = (event: MouseEvent): number =>
    Math.floor((event.clientX - event.currentTarget.getBoundingClientRect().left - frame.left) / step);
  const chosen = hovered !== undefined && hovered >= 0 ? columns.at(hovered) : undefined;
  const inspect = (): void => chosen && showTensor(chosen.id);

  return (
    <Section
      title={`All tensors${side ? ` of ${side}` : ''}, in layer order`}
      controls={<span className="muted">line: min to max · light: 1% to 99% · solid: middle half</span>}
    >
      <figure ref={setElement} className="chart profile">
        <svg
          height={height}
          role="img"
          aria-label="The distribution of every tensor"
          onPointerMove={(event) => setHovered(columnAt(event))}
          onPointerLeave={() => setHovered(undefined)}
          {...cursorKeys({ at: hovered, count: columns.length, moveTo: setHovered, actions: { Enter: inspect } })}
          onClick={(event) => {
            const clicked = columns.find((_, index) => index === columnAt(event));
            if (clicked) showTensor(clicked.id);
          }}
        >
          {chosen && hovered !== undefined && (
            <rect className="brush" x={frame.left + hovered * step} width={step} y={0} height={frame.bottom} />
          )}
          <Axes
            frame={frame}
            x={isNamed ? [] : layerTicks(columns, middleOf, frame.right)}
            y={powerTicks(y, reach, domain)}
            xLabel={isNamed ? '' : 'layer'}
            yLabel="value (logarithmic)"
          />
          <g className="axes">
            {isNamed &&
              columns.map(({ id, name }, index) => (
                <text
                  key={id}
                  transform={`translate(${middleOf(index) + 3} ${frame.bottom + 8}) rotate(-60)`}
                  textAnchor="end"
                >
                  {shortened(name)}
                </text>
              ))}
          </g>
          {columns.map(({ id, levels, finding, optimizer, unreadable }, index) => (
            <g key={id} className={finding ? `tone-${KINDS[finding].tone}` : optimizer ? 'tone-neutral' : undefined}>
              {unreadable && (
                <line
                  className="unreadable"
                  x1={middleOf(index)}
                  x2={middleOf(index)}
                  y1={frame.top}
                  y2={frame.bottom}
                  strokeWidth={Math.min(bar, 3)}
                />
              )}
              {levels && levels[5] > domain[1] && <path d={`M${middleOf(index)} ${frame.top - 8}l-4 7h8z`} />}
              {levels && levels[0] < domain[0] && <path d={`M${middleOf(index)} ${frame.bottom + 8}l-4-7h8z`} />}
              {levels && levels[0] === levels[5] && (
                <rect
                  className="constant"
                  x={middleOf(index) - bar / 2}
                  width={bar}
                  y={y(levels[0]) - 1.5}
                  height={3}
                />
              )}
              {levels && levels[0] < levels[5] && (
                <>
                  <rect {...span(index, levels[0], levels[5], 1)} />
                  <rect {...span(index, levels[1], levels[4], bar)} opacity={0.4} />
                  <rect {...span(index, levels[2], levels[3], bar)} />
                </>
              )}
              {finding && <path d={`M${middleOf(index)} 11l-4-8h8z`} />}
            </g>
          ))}
        </svg>
        <figcaption aria-live="polite">
          {chosen
            ? describe(chosen)
            : 'Point at a tensor for its figures, and click to inspect it. Marked ones have a finding, and dashed ones cannot be read.'}
        </figcaption>
        <SavePicture name="All tensors" />
      </figure>
    </Section>
  );
}

function describe({ name, tensors, levels, finding, unreadable }: ProfileColumn): string {
  const range = levels
    ? levels[0] === levels[5]
      ? `${figure(levels[0], 6)} throughout`
      : `${figure(levels[0], 3)} to ${figure(levels[5], 3)}, middle half ${figure(levels[2], 3)} to ${figure(levels[3], 3)}`
    : unreadable
      ? 'cannot be read'
      : 'no finite value';
  const part = levels && unreadable ? ', in the part that can be read' : '';
  const among = tensors > 1 ? ` (the most notable of ${counted(tensors, 'neighbour')})` : '';
  return `${visible(name)}${among}: ${range}${part}${finding ? ` · ${KINDS[finding].title}` : ''}`;
}
