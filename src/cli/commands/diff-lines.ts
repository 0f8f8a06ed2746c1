// A comparison in the terminal: what it comes to first, then the details, and last the verdict.
import type { StructureSection } from '../../api/compare/structure';
import { isWithin } from '../../api/compare/verdict';
import { OTHER_SHAPE } from '../../api/compare/pair';
import { changedTensors } from '../../api/compare/ranking';
import type { ChangeSummary, ComparisonReport, GroupChange, MetadataComparison } from '../../api/report/schema';
import { changeText, mostMoved, settingText } from '../../core/text/changes';
import { counted, figure, grouped, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { paragraph, spaced, styled, wrapped } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';

const SHOWN = { kinds: 12, layers: 5, settings: 12, tensors: 10 };
const BAR_WIDTH = 20;
/** Longer values go one above the other, where the difference can be seen. */
const MAX_INLINE = 50;

interface Options {
  tolerance?: number;
  verbose?: boolean;
}

type Row = Partial<ComparisonReport['tensors'][number]> & { name: string; reason?: string };

export async function comparisonLines(
  report: ComparisonReport,
  structure: StructureSection[],
  { tolerance, verbose = false }: Options,
): Promise<string[]> {
  const { summary, metadata, verdict, sound } = report;
  const rows = differingRows(report, tolerance).filter(({ reason }) => verbose || reason || !summary?.cast);
  const hasMoved = report.tensors.some(({ likeness }) => likeness === 'different');
  const blocks = [
    ...(summary && (hasMoved || summary.cast) ? await summaryBlocks(summary, verbose) : []),
    ...(metadata ? metadataBlocks(metadata, verbose) : []),
    ...structure.map(structureLines),
    await cutTable(pairColumns(rows), rows, verbose || !process.stdout.isTTY ? Infinity : SHOWN.tensors, 'tensor'),
    // The summary's sentence is already on top.
    paragraph(sound ? 'green' : 'bold', verdict.replace(`${summary?.text} `, '')),
  ];
  return spaced(blocks);
}

function moreLines(count: number, noun: string): string[] {
  return count > 0 ? [styled('dim', `… and ${counted(count, `more ${noun}`)}. --verbose lists all.`)] : [];
}

async function cutTable<Item>(
  columns: TableColumn<Item>[],
  rows: Item[],
  max: number,
  noun: string,
): Promise<string[]> {
  if (rows.length === 0) return [];
  const shown = rows.length === max + 1 ? rows : rows.slice(0, max);
  return [...(await tableLines(columns, shown)), ...moreLines(rows.length - shown.length, noun)];
}

async function summaryBlocks(summary: ChangeSummary, verbose: boolean): Promise<string[][]> {
  const { text, cast, kinds, layers, unchanged } = summary;
  const lead = paragraph('bold', text);
  if (cast && !verbose) return [lead];
  const table = (heading: string, groups: GroupChange[], max: number): Promise<string[]> => {
    const greatest = groups.reduce((most, { relativeL2 }) => Math.max(most, relativeL2 ?? 0), 0);
    const bar = ({ relativeL2 }: GroupChange): string =>
      '█'.repeat(Math.round((BAR_WIDTH * (relativeL2 ?? 0)) / (greatest || 1)));
    const columns: TableColumn<GroupChange>[] = [
      { heading, words: true, text: ({ name }) => name },
      { heading: 'changed', text: ({ changed, tensors }) => `${grouped(changed)} of ${grouped(tensors)}` },
      { heading: 'relative L2', text: changeText },
      { heading: '', words: true, optional: true, text: bar },
    ];
    return cutTable(greatest > 0 ? columns : columns.slice(0, 2), mostMoved(groups), verbose ? Infinity : max, heading);
  };
  // Without anything that repeats, the kinds are the tensors, which are listed below.
  const folds = kinds.some(({ tensors }) => tensors > 1);
  const still = `Did not move: ${listed(unchanged, verbose ? Infinity : SHOWN.kinds)}.`;
  return [
    lead,
    folds ? await table('kind', kinds, SHOWN.kinds) : [],
    await table('layer', layers, SHOWN.layers),
    unchanged.length > 0 && kinds.some(({ changed }) => changed > 0) ? wrapped(visible(still)) : [],
  ];
}

function metadataBlocks({ sources, changes }: MetadataComparison, verbose: boolean): string[][] {
  return sources.map(({ name, differences }) => {
    const own = changes.filter(({ source }) => source === name).slice(0, verbose ? undefined : SHOWN.settings);
    const width = Math.min(40, Math.max(...own.map(({ key }) => visible(key).length)));
    const lines = own.flatMap(({ key, a, b }) => {
      const [label, before, after] = [key, settingText(a), settingText(b)].map(visible);
      const isLong = before.length + after.length > MAX_INLINE;
      return isLong
        ? [`  ${label}`, `    A  ${before}`, `    B  ${after}`]
        : `  ${label.padEnd(width)}  ${before} → ${after}`;
    });
    const rest = differences - own.length;
    const title = styled('bold', `${visible(name[0].toUpperCase() + name.slice(1))} (${grouped(differences)})`);
    const more = styled('dim', `  … and ${grouped(rest)} more.${verbose ? '' : ' --verbose lists up to 100.'}`);
    return differences === 0 ? [] : [title, ...lines, ...(rest > 0 ? [more] : [])];
  });
}

function structureLines({ title, count, lines }: StructureSection): string[] {
  return [
    styled('bold', `${title} (${grouped(count)})`),
    ...lines.map(({ name, other, detail }) =>
      `  ${visible(other === undefined ? name : `${name} → ${other}`)}  ${styled('dim', detail)}`.trimEnd(),
    ),
  ];
}

/** The pairs that do not pass, the greatest change first. */
function differingRows({ tensors, notCompared }: ComparisonReport, tolerance: number | undefined): Row[] {
  return [
    ...notCompared.filter(({ reason }) => reason !== OTHER_SHAPE),
    ...changedTensors(tensors).filter((one) => !isWithin(one, tolerance)),
  ];
}

function pairColumns(rows: Row[]): TableColumn<Row>[] {
  const numberColumn = (
    heading: string,
    key: 'relativeL2' | 'maxAbsDiff' | 'cosine',
    digits: number,
  ): TableColumn<Row> => ({
    heading,
    text: (row) => (row[key] == null ? '-' : figure(row[key], digits)),
    optional: key === 'cosine',
  });
  const remark = ({ reason, nonFiniteChanges }: Row): string =>
    reason ?? (nonFiniteChanges ? `${grouped(nonFiniteChanges)} NaN or Inf changed` : '');
  const measured = [
    numberColumn('relative L2', 'relativeL2', 3),
    numberColumn('max |B-A|', 'maxAbsDiff', 3),
    numberColumn('cosine', 'cosine', 6),
  ];
  return [
    { heading: 'name', words: true, text: ({ name }) => name },
    ...(rows.some(({ maxAbsDiff }) => maxAbsDiff != null) ? measured : []),
    { heading: '', words: true, text: remark },
  ];
}
