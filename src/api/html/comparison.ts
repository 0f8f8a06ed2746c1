import { changeText, mostMoved, settingText } from '../../core/text/changes';
import { grouped, listed } from '../../core/text/humanize';
import { foldLayers, type Folded } from '../../models/fold-names';
import { changedTensors } from '../compare/ranking';
import { structureInReport } from '../compare/structure';
import type { ComparisonReport, GroupChange, MetadataChange, Report } from '../report/schema';
import { numberCell, table, type Column } from './blocks';
import { bar, chart } from './charts';
import { html, type Markup } from './markup';

/** With more layers than this, a chart shows them all, and the table only those that moved most. */
const MAX_LAYERS = 8;

function groupTable(title: string, groups: GroupChange[], max?: number): Markup | false {
  const moved = mostMoved(groups);
  const greatest = moved.reduce((most, { relativeL2 }) => Math.max(most, relativeL2 ?? 0), 0);
  const columns: Column<GroupChange>[] = [
    { heading: 'name', words: true, cell: ({ name }) => name },
    { heading: 'changed', cell: ({ changed, tensors }) => `${grouped(changed)} of ${grouped(tensors)}` },
    { heading: 'relative L2', cell: changeText },
    { heading: '', cell: ({ relativeL2 }) => bar((relativeL2 ?? 0) / greatest) },
  ];
  return table(title, greatest > 0 ? columns : columns.slice(0, 2), moved, max);
}

function movement({ summary }: ComparisonReport): Markup | false {
  if (!summary || summary.cast || !summary.kinds.some(({ changed }) => changed > 0)) return false;
  const { kinds, layers, unchanged } = summary;
  const points = layers.map(({ relativeL2 }, at) => [at, relativeL2] as const);
  const xLabel = `layers in order, from ${layers.at(0)?.name} to ${layers.at(-1)?.name}`;
  return html`${kinds.some(({ tensors }) => tensors > 1) && groupTable('Kinds of tensor that moved', kinds)}
  ${layers.length > MAX_LAYERS && Boolean(summary.relativeL2) && chart({ title: 'Relative L2 of each layer', xLabel, points })}
  ${groupTable('Layers that moved most', layers, MAX_LAYERS)}
  ${
    unchanged.length > 0 &&
    html`<h3>Did not move</h3>
      <p>${listed(unchanged, 30)}</p>`
  }`;
}

function tensorTable(report: ComparisonReport): Markup | false {
  const rows = report.summary?.cast ? [] : changedTensors(report.tensors);
  const greatest = rows.reduce((most, { relativeL2 }) => Math.max(most, relativeL2 ?? 0), 0);
  const columns: Column<(typeof rows)[number]>[] = [
    {
      heading: 'name',
      words: true,
      cell: ({ name, nonFiniteChanges }) =>
        html`${name}
        ${nonFiniteChanges > 0 && html`<span class="bad">${grouped(nonFiniteChanges)} NaN or Inf changed</span>`}`,
    },
    { heading: 'max |B − A|', cell: ({ maxAbsDiff }) => numberCell(maxAbsDiff) },
    { heading: 'relative L2', cell: ({ relativeL2 }) => numberCell(relativeL2) },
    { heading: '', cell: ({ relativeL2 }) => bar((relativeL2 ?? 0) / greatest) },
  ];
  const isMeasured = rows.some(({ maxAbsDiff }) => maxAbsDiff !== null);
  return isMeasured
    ? table('Tensors that changed most', columns, rows, 12)
    : table('Tensors that changed', columns.slice(0, 1), rows);
}

const SETTINGS: Column<MetadataChange>[] = [
  { heading: 'key', words: true, cell: ({ key }) => key },
  { heading: 'A', words: true, cell: ({ a }) => html`<code>${settingText(a)}</code>` },
  { heading: 'B', words: true, cell: ({ b }) => html`<code>${settingText(b)}</code>` },
];
const STRUCTURE: Column<Folded>[] = [
  { heading: 'name', words: true, cell: ({ name, other }) => (other === undefined ? name : `${name} → ${other}`) },
  { heading: '', words: true, cell: ({ detail }) => detail },
  { heading: 'tensors', cell: ({ count }) => grouped(count) },
];

export function comparisonSection({ comparison }: Report): Markup | false {
  if (!comparison) return false;
  const { metadata, notCompared } = comparison;
  const settings = metadata?.sources.map(({ name, differences }) =>
    table(
      `Differences in the ${name}: ${grouped(differences)}`,
      SETTINGS,
      metadata.changes.filter(({ source }) => source === name),
    ),
  );
  const skipped = foldLayers(notCompared.map(({ name, reason }) => ({ name, detail: reason })));
  return html`${movement(comparison)} ${settings}
  ${structureInReport(comparison).map(({ title, lines }) => table(title, STRUCTURE, lines))}
  ${table('Not compared', STRUCTURE, skipped)} ${tensorTable(comparison)}`;
}
