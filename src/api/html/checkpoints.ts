import { sumOf } from '../../core/collections';
import { greatestMagnitude } from '../../core/model/magnitude';
import { isError, type Problem } from '../../core/model/problem';
import { byteSize, counted } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { modelFacts } from '../open/model';
import type { CheckpointReport, Report } from '../report/schema';
import { more, remarks, table, type Remark, type Tone } from './blocks';
import { chart } from './charts';
import { html, type Markup } from './markup';

const MAX_DETAILED = 6;

export function isGrave({ problems, findings }: CheckpointReport): boolean {
  return problems.some(isError) || findings.some(({ severity }) => severity === 'fault');
}

export function problemRemark({ severity, message }: Problem): Remark {
  return { label: severity, tone: severity === 'error' ? 'bad' : 'warn', message };
}

function remarksOn({ problems, findings }: CheckpointReport): Remark[] {
  const all = [
    ...problems.map(problemRemark),
    ...findings.map(({ kind, severity, message, fix }): Remark => ({
      label: kind,
      tone: severity === 'fault' ? 'bad' : 'warn',
      message,
      fix,
    })),
  ];
  return all.sort((a, b) => Number(b.tone === 'bad') - Number(a.tone === 'bad'));
}

function profile({ tensors, weights = [], findings }: CheckpointReport): Markup | false {
  const packed = new Set(weights.flatMap(({ parts }) => parts));
  const listed = [...tensors.filter(({ name }) => !packed.has(name)), ...weights].sort((a, b) =>
    compareNames(a.name, b.name),
  );
  const places = new Map(listed.map(({ name }, at) => [name, at + 1]));
  return chart({
    title: 'Greatest finite magnitude in each tensor',
    xLabel: 'tensor, in the order of the names',
    dots: true,
    points: listed.flatMap(({ stats }, at) => {
      const size = stats && greatestMagnitude(stats);
      return size ? [[at + 1, size] as const] : [];
    }),
    marks: findings.flatMap(({ tensor = '', kind, severity }) => {
      const [x, tone]: [number | undefined, Tone] = [places.get(tensor), severity === 'fault' ? 'bad' : 'warn'];
      return x === undefined ? [] : { x, tone, label: kind, detail: tensor };
    }),
  });
}

function contentsOf({ tensors, weights, records }: CheckpointReport): string {
  if (records && tensors.length === 0) return counted(records.count, 'record');
  return counted(tensors.length - sumOf(weights ?? [], ({ parts }) => parts.length - 1), 'tensor');
}

function stateOf(one: CheckpointReport): Markup {
  const count = one.problems.length + one.findings.length;
  if (count > 0) return html`<span class="${isGrave(one) ? 'bad' : 'warn'}">${counted(count, 'finding')}</span>`;
  return one.scanned ? html`<span class="good">nothing wrong</span>` : html`<span class="muted">values not read</span>`;
}

/** The findings of each checkpoint, the gravest first, and then a list of all. */
export function checkpointsSection({ checkpoints: all, comparison, history }: Report): Markup | false {
  // A history has its own list of steps, and a comparison is about two.
  const checkpoints = history
    ? all.filter(({ scanned }) => scanned).slice(0, 1)
    : comparison
      ? all.slice(0, 2).filter(({ scanned }) => scanned)
      : all;
  const troubled = checkpoints.filter(({ problems, findings }) => problems.length + findings.length > 0);
  const isAlone = troubled.length === 0 && !comparison && !history;
  const detailed = isAlone ? checkpoints.slice(0, 1) : troubled.sort((a, b) => Number(isGrave(b)) - Number(isGrave(a)));
  const titleOf = (one: CheckpointReport): string => comparison?.titles[all.indexOf(one)] ?? one.name;
  const detail = (one: CheckpointReport): Markup =>
    html`<h2>${titleOf(one)}</h2>
      ${one.model && html`<p class="muted">${modelFacts(one.model).join(' · ')}</p>`} ${remarks(remarksOn(one))}
      ${profile(one)}`;
  const list = table<CheckpointReport>(
    'Checkpoints',
    [
      { heading: 'name', words: true, cell: titleOf },
      { heading: 'format', cell: ({ format }) => format },
      { heading: 'holds', cell: contentsOf },
      { heading: 'size', cell: ({ files }) => byteSize(sumOf(files, ({ size }) => size)) },
      { heading: 'result', cell: stateOf },
    ],
    history ? [] : checkpoints,
    60,
  );
  return html`${detailed.slice(0, MAX_DETAILED).map(detail)} ${more(detailed.length - MAX_DETAILED)} ${list}`;
}
