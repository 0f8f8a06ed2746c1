import { dirname, relative } from 'node:path';
import { Option, type Command } from 'commander';
import { checkAll, type Reference } from '../../api/check/check-all';
import { scopeOf } from '../../api/check/scope';
import { assess } from '../../api/check/verdict';
import type { Catalog } from '../../api/open/catalog';
import { otherReports, reportOfParts } from '../../api/report/report';
import type { CheckpointReport } from '../../api/report/schema';
import { readTextFile } from '../../codecs/text/text-file';
import { baseName, folderOf } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import { visible } from '../../core/text/visible';
import { isModelName } from '../../models/file-names';
import { EXIT, type Finish } from '../exit';
import { limitGarbageOf } from '../heap';
import { commandOverPaths, featureOption, hashOption, htmlOption } from '../options';
import { complain, printLines } from '../terminal/print';
import { verdictLines } from './check-lines';
import { Run, type CommonOptions } from './run';

const ABOUT = `Reads every value of every checkpoint under the paths, checks the stored checksums and the side files, and gives one verdict.

It ends with 1 for any error or fault, with 2 if nothing could be opened, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass check checkpoint-500/ && rm -r checkpoint-400/
  tensorglass check run/ --checkpoint checkpoint-500 --strict
  tensorglass check train-* --dataset
  tensorglass check model/ --json --hash > report.json
  tensorglass check copy/ --against report.json`;

interface CheckOptions extends CommonOptions {
  strict?: boolean;
  dataset?: boolean;
  quick?: boolean;
  verbose?: boolean;
  against?: string;
}

export function checkCommand(finish: Finish): Command {
  return commandOverPaths('check', true)
    .summary('say whether everything there is whole and healthy')
    .description(ABOUT)
    .addOption(hashOption())
    .addOption(htmlOption())
    .addOption(new Option('--quick', 'read only indexes and side files').conflicts(['hash', 'dataset', 'against']))
    .option('--against <file>', 'check the files against a SHA256SUMS, or the tensors against a saved report')
    .option('--dataset', 'read every record too, for broken images and duplicates')
    .addOption(featureOption('image'))
    .addOption(featureOption('label'))
    .option('--strict', 'end with 1 for warnings and notes too')
    .option('--verbose', 'list every finding, and what was passed over as normal')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: CheckOptions) =>
      finish(await Run.perform(options, (run) => check(run, paths, options))),
    );
}

async function check(run: Run, paths: string[], options: CheckOptions): Promise<number> {
  const { json, hash, strict, dataset, quick, verbose, checkpoint: name } = options;
  const against = options.against === undefined ? undefined : await readReference(run, options.against);
  const catalog = await run.catalog(paths);
  const scope = await run.opening(async () => scopeOf(catalog, name));
  const { found } = catalog.discovery;
  const first = name === undefined ? await run.opening((job) => job.abandoning(catalog.openFirst())) : undefined;
  limitGarbageOf(first);
  // A save that never finished is a checkpoint that fails, although nothing of it opens.
  const isFailedSave = [...catalog.discovery.diagnoses.values()].some(({ isSave }) => isSave);
  if (name === undefined && !first && !isFailedSave) run.giveUp(catalog.problems);

  const depth = hash ? 'hashes' : run.wantsReport ? 'stats' : undefined;
  const { parts, reports } = await run.step('Checking', (job) =>
    checkAll(scope, { quick, dataset, against, depth }, job),
  );
  if (!isFailedSave && !parts.some(({ kind }) => kind === 'checkpoint'))
    run.giveUp(parts.flatMap(({ problems }) => problems));
  if (dataset && !parts.some(({ checks }) => checks.some((one) => one.name === 'dataset')))
    complain('There are no records for --dataset to check.');

  if (run.wantsReport) {
    const checked = new Set(scope.checkpoints.map((at) => found[at]));
    const others = await run.step('Listing', (job) => otherReports(catalog, (one) => !checked.has(one), job));
    const isFirst = ({ name, format }: CheckpointReport): number =>
      Number(name === first?.found.name && format === first.found.format.id);
    const all = [...reports, ...others].sort((a, b) => isFirst(b) - isFirst(a));
    await run.deliver(reportOfParts(parts, all, { strict }));
  }
  if (!json) {
    const given = paths.map((path) => path.split('?')[0]);
    const title = baseName(catalog.origin.refs[0].folder?.replace(/\/$/, '') ?? '') || given[0];
    const pathOf = (part: string): string => pathOfPart(catalog, given, part);
    printLines([
      ...(hash ? reports.flatMap(hashLines) : []),
      ...verdictLines(parts, { title, strict, verbose, pathOf }),
    ]);
  }
  return assess(parts, { strict }).ok ? EXIT.ok : EXIT.failed;
}

/** The PATH by which `convert` would find a part. `given` are the command's own, without their queries. */
function pathOfPart({ origin, discovery }: Catalog, given: string[], part: string): string {
  const ref = origin.refOf(part);
  const address = (ref && origin.platform.addressOf(ref)) ?? part;
  // A folder stands for its model only where `convert` would take that one.
  const folder = folderOf(part);
  const hasOtherModel = discovery.found.some(
    ({ name, current }) =>
      name !== part && name.startsWith(folder) && (current || (folderOf(name) === folder && isModelName(name))),
  );
  const isFolder = isModelName(part) && !hasOtherModel;
  if (given.length === 1 && isFolder && folder === '') return given[0];
  const path = isFolder ? dirname(address) : address;
  return path.includes('://') ? given[0] : relative('.', path) || '.';
}

function readReference(run: Run, path: string): Promise<Reference> {
  return run.opening(async (job) => {
    const [{ files, lookUp }] = await run.platform.locate([path], job);
    if (!lookUp) fail('bad-option', `${path} is a folder. --against takes a SHA256SUMS or a saved report.`);
    return { name: files[0].path, text: await readTextFile(run.platform.openFile(files[0])) };
  });
}

/** As sha256sum prints them. */
function hashLines({ name, tensors, records }: CheckpointReport, _: number, all: CheckpointReport[]): string[] {
  const lines = [...tensors, ...(records ? [{ ...records, name: '(all records)' }] : [])].map(
    ({ name, sha256 = 'unreadable'.padEnd(64) }) => `${sha256}  ${visible(name)}`,
  );
  return lines.length > 0 ? [...(all.length > 1 ? [`${visible(name)}:`] : []), ...lines, ''] : [];
}
