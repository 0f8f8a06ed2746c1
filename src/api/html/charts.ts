// Inline SVG. Colours come from classes, as the page that shows a saved report allows no inline style.
import { scaleLinear, scaleLog } from 'd3-scale';
import { groupBy } from '../../core/collections';
import { thinned, type LogPoint } from '../../core/model/run-curves';
import { figure } from '../../core/text/humanize';
import type { Tone } from './blocks';
import { html, type Markup } from './markup';

const [WIDTH, HEIGHT] = [760, 190];
const MARGIN = { left: 56, right: 16, top: 22, bottom: 36 };
const MAX_POINTS = 240;
const MAX_MARKS = 40;
const MAX_LABELS = 6;
const MAX_DETAIL = 100;
const BAR_WIDTH = 160;

type Point = readonly [x: number, y: number | null];

export interface Chart {
  title: string;
  xLabel: string;
  /** Ascending in x. A line breaks where there is no y. */
  points: readonly Point[];
  /** Draws dots in place of a line. */
  dots?: boolean;
  /** Vertical lines. The first with each label shows it, and `detail` appears on hover. */
  marks?: { x: number; label: string; detail?: string; tone: Tone }[];
}

/** False if there is nothing to draw. */
export function chart({ title, xLabel, points: all, dots, marks = [] }: Chart): Markup | false {
  const withGaps = all.map(([x, y]): LogPoint => [x, y !== null && Number.isFinite(y) ? y : NaN]);
  const points = thinned(withGaps, MAX_POINTS);
  const values = points.map(([, y]) => y).filter(Number.isFinite);
  if (values.length === 0 || all.length < 2) return false;
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  const isLog = least > 0 && greatest > 30 * least;
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const y = (
    isLog ? scaleLog([least, greatest], [bottom, top]) : scaleLinear([Math.min(0, least), greatest || 1], [bottom, top])
  ).nice();
  const shownMarks = marks.slice(0, MAX_MARKS);
  const places = [all[0][0], all[all.length - 1][0], ...shownMarks.map((mark) => mark.x)];
  const x = scaleLinear([Math.min(...places), Math.max(...places)], [MARGIN.left + 6, WIDTH - MARGIN.right]);
  const yTicks = isLog
    ? y.ticks(4).filter((tick) => Number.isInteger(Number(Math.log10(tick).toFixed(6))))
    : y.ticks(4);
  const path = points.map(([at, value], index) => {
    if (Number.isNaN(value)) return '';
    const place = `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
    return dots || !Number.isFinite(points[index - 1]?.[1]) ? `M${place}h0` : `L${place}`;
  });
  const labelled = new Set(
    Array.from(groupBy(shownMarks, ({ label }) => label).values(), ([first]) => first).slice(0, MAX_LABELS),
  );
  const markOf = (mark: (typeof marks)[number]): Markup => {
    const [at, row] = [Math.round(x(mark.x)), [...labelled].indexOf(mark)];
    const isRight = at > WIDTH / 2;
    const text = html`<text
      x="${at + (isRight ? -5 : 5)}"
      y="${top - 7 + 13 * row}"
      text-anchor="${isRight ? 'end' : 'start'}"
      >${mark.label}</text
    >`;
    return html`<g class="mark ${mark.tone}">
      <title>${(mark.detail ?? mark.label).slice(-MAX_DETAIL)}</title>
      <path d="M${at} ${top - 16}V${bottom}" />
      ${row >= 0 && text}
    </g>`;
  };
  return html`<figure>
    <figcaption>${title}${isLog && ', on a log scale'}</figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">
      ${yTicks.map((tick) => html`<path class="grid" d="M${MARGIN.left} ${Math.round(y(tick))}H${WIDTH - MARGIN.right}" /><text x="${MARGIN.left - 6}" y="${Math.round(y(tick)) + 4}" text-anchor="end">${figure(tick, 3)}</text>`)}
      ${x
        .ticks(8)
        .filter(Number.isInteger)
        .map((tick) => html`<text x="${Math.round(x(tick))}" y="${bottom + 16}" text-anchor="middle">${tick}</text>`)}
      <text x="${(WIDTH + MARGIN.left) / 2}" y="${HEIGHT - 4}" text-anchor="middle">${xLabel}</text>
      <path class="${dots ? 'line dots' : 'line'}" d="${path.join('')}" />
      ${shownMarks.map(markOf)}
    </svg>
  </figure>`;
}

/** For a table's cell. `share` is from 0 to 1. */
export function bar(share: number): Markup {
  const width = Math.round(BAR_WIDTH * (Number.isFinite(share) ? share : 0));
  return html`<svg width="${BAR_WIDTH}" height="10" aria-hidden="true">
    <rect class="bar" width="${width}" height="10" rx="2" />
  </svg>`;
}
