import { Command, InvalidArgumentError, Option } from 'commander';
import { AUTO_RULES, type AutoRule } from '../../api/compare/alignment';
import { align, compare } from '../../api/compare/compare';
import type { Comparison } from '../../api/compare/comparison';
import { hasOtherShape, nameIn, type Pair } from '../../api/compare/pair';
import { sortedPairs } from '../../api/compare/ranking';
import { structureOf } from '../../api/compare/structure';
import { isWithin, verdictOf } from '../../api/compare/verdict';
import { figure, grouped, listed } from '../../core/text/humanize';
import type { RenameRule } from '../../core/text/typed';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { printLines, styled } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { headline, troubleLines } from './describe';
import { renameOption } from './rename-option';
import { hashOption, Run, type CommonOptions, scansOption } from './run';

const ABOUT = `Compares two checkpoints of any formats, tensor by tensor, or two record files, record by record.

It ends with 0 if they are the same, with 1 if they differ, and with 2 if one could not be opened.`;

const EXAMPLES = `
Examples:
  tensorglass diff step-100.safetensors step-200.safetensors
  tensorglass diff model.pt model-bf16.safetensors --tolerance 0.01
  tensorglass diff old.pt new.pt --rename '^module\\.='`;

interface DiffOptions extends Omit<CommonOptions, 'checkpoint'> {
  tolerance?: number;
  rename?: RenameRule[];
  byPosition?: boolean;
  without?: AutoRule[];
  checkpoint?: string[];
}

function parseTolerance(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('It takes a number from 0 up, such as 0.01 or 1e-6.');
}

function addRules(text: string, earlier: AutoRule[] | undefined): AutoRule[] {
  const known = Object.keys(AUTO_RULES);
  const rules = text === 'all' ? known : text.split(',').map((rule) => rule.trim());
  if (rules.every((rule) => known.includes(rule))) return [...(earlier ?? []), ...(rules as AutoRule[])];
  throw new InvalidArgumentError(`The rules are ${listed(known)}.`);
}

function addName(name: string, earlier: string[] = []): string[] {
  if (earlier.length < 2) return [...earlier, name];
  throw new InvalidArgumentError('Give it once for both sides, or twice for A and then B.');
}

export function diffCommand(finish: Finish): Command {
  return new Command('diff')
    .summary('compare two checkpoints')
    .description(ABOUT)
    .argument('<a>', 'a file, a folder or a URL')
    .argument('<b>', 'another')
    .option('--tolerance <x>', 'let a pair pass whose relative L2 is at most this', parseTolerance)
    .addOption(renameOption("A's"))
    .addOption(
      new Option('--by-position', 'pair tensors in the order in which the files list them').conflicts('rename'),
    )
    .addOption(
      new Option(
        '--without <rules>',
        `turn automatic rules off: ${Object.keys(AUTO_RULES).join(', ')}, or all`,
      ).argParser(addRules),
    )
    .option('--checkpoint <name>', 'take this one, where there are several; give it twice for A and then B', addName)
    .addOption(scansOption())
    .option('--json', 'print the report, and nothing else')
    .addOption(hashOption().implies({ json: true }))
    .addHelpText('after', EXAMPLES)
    .action(async (a: string, b: string, options: DiffOptions) => {
      finish(await Run.perform({ ...options, checkpoint: undefined }, (run) => diff(run, a, b, options)));
    });
}

async function diff(run: Run, pathOfA: string, pathOfB: string, options: DiffOptions): Promise<number> {
  const { tolerance, rename: rules, byPosition, without, checkpoint: names = [] } = options;
  const sides = [
    await run.open([pathOfA], { checkpoint: names.at(0) }),
    await run.open([pathOfB], { checkpoint: names.at(-1) }),
  ];
  const [a, b] = sides.map(({ checkpoints }) => checkpoints[0]);
  const comparison = await align(a, b, { by: byPosition ? 'position' : 'name', rules, without });
  if (names.length === 0) comparison.unopened = sides.flatMap(({ catalog }) => catalog.unopenedModels);
  await run.step('Comparing', (job) => compare(comparison, job));
  const { same, sound, verdict } = verdictOf(comparison, tolerance);
  const status = same ? EXIT.ok : EXIT.failed;
  if (options.json) {
    const catalogs = sides.map(({ catalog }) => catalog);
    await run.printReport({ subjects: [a, b], catalogs, comparison, tolerance }, status, { verdict });
  } else {
    printLines([
      `A  ${headline(a, pathOfA)}`,
      `B  ${headline(b, pathOfB)}`,
      ...troubleLines(sides.flatMap(({ checkpoints, catalog }) => [...checkpoints[0].problems, ...catalog.problems])),
      ...structureLines(comparison),
      ...(await pairLines(comparison, tolerance)),
      '',
      styled(sound ? 'green' : 'bold', visible(verdict)),
    ]);
  }
  return status;
}

function structureLines(comparison: Comparison): string[] {
  return structureOf(comparison).flatMap(({ title, count, lines }) => [
    '',
    styled('bold', `${title} (${grouped(count)})`),
    ...lines.map(
      ({ name, other, detail }) =>
        `  ${visible(other === undefined ? name : `${name} → ${other}`)}  ${styled('dim', detail)}`,
    ),
  ]);
}

function figureColumn(heading: string, key: 'relativeL2' | 'maxAbsDiff' | 'cosine', digits: number): TableColumn<Pair> {
  const text = ({ difference }: Pair): string => (difference?.[key] == null ? '-' : figure(difference[key], digits));
  return { heading, text, optional: key === 'cosine' };
}

function remark({ obstacle, difference }: Pair): string {
  const changes = difference?.nonFiniteChanges ?? 0;
  return obstacle ?? (changes > 0 ? `${grouped(changes)} NaN or Inf changed` : '');
}

/** The pairs that do not pass, the greatest change first. */
async function pairLines(comparison: Comparison, tolerance: number | undefined): Promise<string[]> {
  const rows = sortedPairs(comparison, { column: 'relativeL2', descending: true })
    .map((index) => comparison.pairs[index])
    .filter((pair) => (pair.difference ? !isWithin(pair.difference, tolerance) : !hasOtherShape(pair)));
  const columns: TableColumn<Pair>[] = [
    { heading: 'name', words: true, text: (pair) => nameIn(pair, 'b') },
    figureColumn('relative L2', 'relativeL2', 3),
    figureColumn('max |B-A|', 'maxAbsDiff', 3),
    figureColumn('cosine', 'cosine', 6),
    { heading: '', words: true, text: remark },
  ];
  return rows.length === 0 ? [] : ['', ...(await tableLines(columns, rows))];
}
