import { Command, InvalidArgumentError, Option } from 'commander';
import { AUTO_RULES, type Alignment, type AutoRule } from '../../api/compare/alignment';
import type { HashedSide } from '../../api/compare/by-hashes';
import { align, compare } from '../../api/compare/compare';
import { comparableParts, partsInWords, rootsOf } from '../../api/compare/roots';
import { structureInReport, structureOf } from '../../api/compare/structure';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { savedReportIn } from '../../api/open/saved-report';
import { comparisonReport } from '../../api/report/comparison';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { RenameRule } from '../../core/text/typed';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { addName, hashOption, htmlOption, jsonOption, parseTolerance, renameOption, scansOption } from '../options';
import { printLines, styled } from '../terminal/print';
import { headline, problemLines } from './describe';
import { comparisonLines } from './diff-lines';
import { Run, type CommonOptions } from './run';

const ABOUT = `Says how B differs from A: its tensors or records, its config, its tokenizer and its other metadata. The two can be of any formats.

It ends with 0 if they are the same, with 1 if they differ, and with 2 if one could not be opened.`;

const EXAMPLES = `
Examples:
  tensorglass diff base/ fine-tuned/
  tensorglass diff base/ fine-tuned/ --filter 'attn -bias' --tensors-only
  tensorglass diff last.ckpt --root model --root ema
  tensorglass diff model.pt model-bf16.safetensors --tolerance 0.01
  tensorglass diff old.pt new.pt --rename '^module\\.='`;

interface DiffOptions extends Omit<CommonOptions, 'checkpoint'> {
  tolerance?: number;
  rename?: RenameRule[];
  byPosition?: boolean;
  without?: AutoRule[];
  checkpoint?: string[];
  root?: string[];
  filter?: string;
  tensorsOnly?: boolean;
  verbose?: boolean;
}

function addRules(text: string, earlier: AutoRule[] | undefined): AutoRule[] {
  const known = Object.keys(AUTO_RULES);
  const rules = text === 'all' ? known : text.split(',').map((rule) => rule.trim());
  if (rules.every((rule) => known.includes(rule))) return [...(earlier ?? []), ...(rules as AutoRule[])];
  throw new InvalidArgumentError(`The rules are ${listed(known)}.`);
}

export function diffCommand(finish: Finish): Command {
  return new Command('diff')
    .summary('compare two checkpoints')
    .description(ABOUT)
    .argument('<a>', 'a file, a folder, a URL, or a report that was saved with its hashes')
    .argument('[b]', 'another; without it, two parts of A are compared')
    .option('--filter <terms>', 'compare only the tensors that pass, such as "attn -bias"')
    .option('--tensors-only', 'leave out the config, the tokenizer and other metadata')
    .option('--root <part>', 'take this part as the whole, such as ema; give it twice for A and then B', addName)
    .option('--verbose', 'list every kind, layer, setting and tensor that differs')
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
    .addOption(jsonOption())
    .addOption(hashOption().implies({ json: true }))
    .addOption(htmlOption())
    .addHelpText('after', EXAMPLES)
    .action(async (a: string, b: string | undefined, options: DiffOptions) => {
      finish(await Run.perform({ ...options, checkpoint: undefined }, (run) => diff(run, a, b, options)));
    });
}

/** Each brings the others, so two shards of one set would be called identical. */
function refuseOwnShards(...sides: OpenCheckpoint[]): void {
  const [a, b] = sides.map(({ origin, found, contents }) => {
    const ref = (contents.records?.summary().shards ?? 0) > 1 && origin.refOf(found.roots[0].path);
    return ref && origin.platform.addressOf(ref);
  });
  if (a && a === b)
    fail(
      'bad-option',
      `Both belong to the one data set ${sides[0].found.name}. To find what its shards share, run check --dataset.`,
    );
}

async function diff(run: Run, pathOfA: string, pathOfB: string | undefined, options: DiffOptions): Promise<number> {
  const { tolerance, checkpoint: names = [], root = [] } = options;
  const paths = [pathOfA, pathOfB ?? pathOfA];
  const catalogs = [await run.catalog([pathOfA])];
  if (paths[1] !== pathOfA) catalogs.push(await run.catalog([paths[1]]));
  const saved = await run.opening(() => Promise.all(catalogs.map(savedReportIn)));
  if (saved.some(Boolean)) {
    const hashed: HashedSide[] = [];
    for (const [at, catalog] of [catalogs[0], catalogs.at(-1) ?? catalogs[0]].entries())
      hashed.push(saved.at(-at) ?? (await run.choose(catalog, { checkpoint: names.at(-at) })).checkpoints[0]);
    if (pathOfB === undefined && names.length < 2 && root.length < 2)
      throw new Error(`Give a checkpoint or another report to compare ${pathOfA} with.`);
    return diffByHashes(run, hashed, options);
  }
  const first = await run.choose(catalogs[0], { checkpoint: names.at(0) });
  const isOne = catalogs.length === 1 && names.at(0) === names.at(-1) && (pathOfB === undefined || root.length > 0);
  const second = isOne
    ? first
    : await run.choose(catalogs[1] ?? (await run.catalog([pathOfA])), { checkpoint: names.at(-1) });
  const sides = [...new Set([first, second])];
  const [a, b] = [first, second].map(({ checkpoints }) => checkpoints[0]);
  if (pathOfB !== undefined && pathOfB !== pathOfA) await run.opening(async () => refuseOwnShards(a, b));
  const roots = await run.opening(async () => rootsOf(a, b, isOne && root.length === 0 ? onlyCopyIn(a) : root));
  const comparison = await align(a, b, { ...alignmentOf(options), roots });
  if (names.length === 0) comparison.unopened = sides.flatMap(({ catalog }) => catalog.unopenedModels);
  await run.step('Comparing', (job) => compare(comparison, job, true));
  const report = comparisonReport(comparison, tolerance);
  const status = report.same ? EXIT.ok : EXIT.failed;
  if (run.wantsReport) {
    const request = { subjects: [a, b], catalogs: sides.map(({ catalog }) => catalog), comparison, tolerance };
    await run.printReport(request, status);
  }
  if (!options.json) {
    printLines([
      ...[a, b].map(
        (side, at) => `${'AB'[at]}  ${roots?.[at] ? `${visible(roots[at])} of ` : ''}${headline(side, paths[at])}`,
      ),
      ...problemLines(sides.flatMap(({ checkpoints, catalog }) => [...checkpoints[0].problems, ...catalog.problems])),
      ...(await comparisonLines(report, structureOf(comparison), options)),
    ]);
  }
  return status;
}

function alignmentOf({ byPosition, rename: rules, without, filter, tensorsOnly }: DiffOptions): Alignment {
  return { by: byPosition ? 'position' : 'name', rules, without, filter, tensorsOnly };
}

async function diffByHashes(run: Run, sides: HashedSide[], options: DiffOptions): Promise<number> {
  const { tolerance, checkpoint: names = [], root = [] } = options;
  const { compareByHashes } = await import('../../api/compare/by-hashes');
  const request = { ...alignmentOf(options), tolerance, names: [names.at(0), names.at(-1)], typedRoots: root };
  const report = await run.step('Hashing', (job) => compareByHashes(sides, run.platform, request, job));
  const { comparison, checkpoints } = report;
  await run.deliver(report);
  if (comparison && !options.json) {
    printLines([
      ...comparison.titles.map((title, at) => `${'AB'[at]}  ${styled('bold', visible(title))}`),
      ...problemLines(checkpoints.flatMap(({ problems }) => problems)),
      ...(await comparisonLines(comparison, structureInReport(comparison), options)),
    ]);
  }
  return report.ok ? EXIT.ok : EXIT.failed;
}

function onlyCopyIn(checkpoint: OpenCheckpoint): string[] {
  const parts = comparableParts(checkpoint);
  if (parts.length === 1) return parts[0];
  return fail('bad-option', `Give a second checkpoint, or name two parts with --root. ${partsInWords(checkpoint)}`);
}
