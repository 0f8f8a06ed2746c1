// What the sections of the HTML report are made of. Each is cut to a length, so that the file stays small.
import { groupBy } from '../../core/collections';
import { figure, grouped } from '../../core/text/humanize';
import type { Verdict } from '../check/verdict';
import { html, type Markup } from './markup';

export type Tone = Verdict['tone'];

export interface Column<Row> {
  heading: string;
  cell(row: Row): Markup | string;
  /** Numbers are aligned to the right. */
  words?: boolean;
}

export interface Remark {
  label: string;
  tone: Tone;
  message: string;
  /** Flags of `convert` that mend it. */
  fix?: string;
}

const MAX_ROWS = 25;
const MAX_ALIKE = 4;
const MAX_MESSAGE = 600;

export function numberCell(value: number | null | undefined): string {
  return typeof value === 'number' ? figure(value, 3) : '–';
}

export function more(count: number): Markup | false {
  return count > 0 && html`<p class="muted">And ${grouped(count)} more, which the JSON report lists.</p>`;
}

export function table<Row>(
  title: string,
  columns: Column<Row>[],
  rows: readonly Row[],
  max = MAX_ROWS,
): Markup | false {
  const kind = ({ words }: Column<Row>): string => (words ? 'words' : 'number');
  const line = (row: Row): Markup =>
    html`<tr>
      ${columns.map((column) => html`<td class="${kind(column)}">${column.cell(row)}</td>`)}
    </tr>`;
  return (
    rows.length > 0 &&
    html`<h3>${title}</h3>
      <table>
        <tr>
          ${columns.map((column) => html`<th class="${kind(column)}">${column.heading}</th>`)}
        </tr>
        ${rows.slice(0, max).map(line)}
      </table>
      ${more(rows.length - max)}`
  );
}

/** The first few under each label, so that many of one kind cannot hide another. */
export function remarks(all: Remark[]): Markup | false {
  const byLabel = groupBy(all, ({ label }) => label);
  const shown = all.filter((remark) => byLabel.get(remark.label)?.slice(0, MAX_ALIKE).includes(remark));
  const item = ({ label, tone, message, fix }: Remark): Markup =>
    html`<dt class="${tone}">${label}</dt>
      <dd>
        ${message.length > MAX_MESSAGE ? `${message.slice(0, MAX_MESSAGE)}…` : message}
        ${fix && html`Fix: <code>tensorglass convert … ${fix}</code>`}
      </dd>`;
  return (
    all.length > 0 &&
    html`<dl>${shown.map(item)}</dl>
      ${more(all.length - shown.length)}`
  );
}
