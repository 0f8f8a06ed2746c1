import { scaleSymlog } from 'd3-scale';
import { useState, type MouseEvent, type ReactNode } from 'react';
import type { ProfileColumn } from '../../client/types';
import { counted, figure } from '../../core/text/humanize';
import { Axes, type Tick } from '../charts/Axes';
import { cursorKeys } from '../charts/cursor-keys';
import { useAnswer } from '../session/use-answer';
import { showTensor } from '../session/view';
import { Section } from '../widgets/Section';
import { visible } from '../../core/text/visible';
import { useSize } from '../widgets/use-size';
import { KINDS } from './kinds';

const HEIGHT = 300;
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

/** Every tensor's spread side by side, so that one bad layer among hundreds stands out. */
export function ProfileChart(): ReactNode {
  const [element, setElement] = useState<HTMLElement | null>(null);
  const { width } = useSize(element);
  const [hovered, setHovered] = useState<number>();
  const frame = { left: 60, right: Math.max(160, width - 8), top: 16, bottom: HEIGHT - 34 };
  const room = frame.right - frame.left;
  const columns =
    useAnswer('profile', [Math.floor(room / MIN_COLUMN_PIXELS)], { live: true, keep: true, enabled: width > 0 }).data ??
    [];

  const reach = linearReach(columns);
  // Counters and masks would set the scale, so only tensors with a spread or a finding do.
  const ends = columns.flatMap(({ levels, finding }) =>
    levels && (finding || levels[2] < levels[3]) ? [levels[0], levels[5]] : [],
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
  const every = Math.max(1, Math.ceil(60 / step));
  const xTicks = columns.flatMap((_, index) =>
    index % every === 0 ? { at: middleOf(index), label: String(index * columns[0].tensors) } : [],
  );
  const columnAt = (event: MouseEvent): number =>
    Math.floor((event.clientX - event.currentTarget.getBoundingClientRect().left - frame.left) / step);
  const chosen = hovered !== undefined && hovered >= 0 ? columns.at(hovered) : undefined;
  const inspect = (): void => chosen && showTensor(chosen.id);

  return (
    <Section
      title="All tensors, in layer order"
      controls={<span className="muted">line: min to max · light: 1% to 99% · solid: middle half</span>}
    >
      <figure ref={setElement} className="chart profile">
        <svg
          height={HEIGHT}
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
            x={xTicks}
            y={powerTicks(y, reach, domain)}
            xLabel="tensor"
            yLabel="value (logarithmic)"
          />
          {columns.map(({ id, levels, finding, optimizer }, index) => (
            <g key={id} className={finding ? `tone-${KINDS[finding].tone}` : optimizer ? 'tone-neutral' : undefined}>
              {levels && (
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
            : 'Point at a tensor for its figures, and click to inspect it. Marked ones have a finding.'}
        </figcaption>
      </figure>
    </Section>
  );
}

function describe({ name, tensors, levels, finding }: ProfileColumn): string {
  const range = levels
    ? `${figure(levels[0], 3)} to ${figure(levels[5], 3)}, middle half ${figure(levels[2], 3)} to ${figure(levels[3], 3)}`
    : 'no finite value';
  const among = tensors > 1 ? ` (the most notable of ${counted(tensors, 'neighbour')})` : '';
  return `${visible(name)}${among}: ${range}${finding ? ` · ${KINDS[finding].title}` : ''}`;
}
