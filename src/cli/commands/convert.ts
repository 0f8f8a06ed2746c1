import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Command, Option } from 'commander';
import { absentModels } from '../../api/check/absent-models';
import { convert, previewConversion } from '../../api/convert/convert';
import { hasOutputExtension, requestForFile } from '../../api/convert/file-name';
import { choosesTensors, type ConvertRequest } from '../../api/convert/options';
import { packsImages, type ConversionSource } from '../../api/convert/outputs';
import { writtenReport } from '../../api/convert/report';
import type { Catalog } from '../../api/open/catalog';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { selectCheckpoints } from '../../api/open/select';
import type { ConversionReport } from '../../api/report/schema';
import { openingToConvert } from '../../core/model/limits';
import { fail, ProblemError, type Problem } from '../../core/model/problem';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { collectGarbageSooner, limitGarbageOf } from '../heap';
import { featureOption, jsonOption, scansOption } from '../options';
import { complain, printLines, styled } from '../terminal/print';
import { optionFlags, targetFlags } from './convert-flags';
import { noteLines, planLines, totals } from './convert-lines';
import { headline, problemLines } from './describe';
import { Run, type CommonOptions } from './run';

const ABOUT = `Reads the values, prints every loss and change, and writes the output. A source with errors is refused, unless --salvage is given. No file is ever written over, and a failure leaves no files behind.

It ends with 1 if it fails, with 2 for bad usage or if nothing could be opened, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass convert model.ckpt --to safetensors --out out/ --drop-optimizer --verify
  tensorglass convert model.pt --to safetensors --out out/ --cast bf16 --shard-size 5GB --checksums
  tensorglass convert model.pt --out model.safetensors
  tensorglass convert model.pt --to lamp --rename '^module\\.=' --dry-run
  tensorglass convert llama/ --merge adapter/ --to huggingface --out merged/
  tensorglass convert llama/ --quantize q4_k_m --out llama.gguf
  tensorglass convert tuned/ --repair --fill-from base/ --to huggingface --out fixed/
  tensorglass convert iter_0001000/ --like llama/ --to huggingface --out model/
  tensorglass convert run/ --average-last 3 --to huggingface --out averaged/
  tensorglass convert train.rec --to zip --records 0-99 --out out/
  tensorglass convert train.rec --to recordio --content index --out .
  tensorglass convert train.rec --to tfrecord --out out/
  tensorglass convert photos/ --to recordio --content pack --name train --out out/`;

interface RunOptions extends CommonOptions {
  out?: string;
  merge?: string;
  fillFrom?: string;
  like?: string;
  average?: string[];
  averageLast?: string;
  dryRun?: boolean;
  verify?: boolean;
}

export function convertCommand(finish: Finish): Command {
  const command = new Command('convert')
    .summary('write a checkpoint in another format, or extract, copy, index or pack records')
    .description(ABOUT)
    .argument('<paths...>', 'files, folders or URLs; one file of a checkpoint brings the others');
  const targets = targetFlags();
  for (const flag of targets) command.addOption(flag);
  command
    .option('--out <path>', 'a folder, which is made if need be, or a file such as model.safetensors')
    .option('--merge <adapter>', 'add the LoRA adapter at this PATH to the weights')
    .option('--fill-from <path>', 'take the missing tensors from the model at this PATH')
    .option(
      '--like <path>',
      'take the config and the tokenizer from this Hugging Face folder, where the source has none',
    )
    .option('--average <paths...>', 'write the mean with these checkpoints')
    .addOption(new Option('--average-last <n>', "write the mean of the run's last N steps").conflicts('average'))
    .option('--dry-run', 'print the plan, and write nothing')
    .addOption(new Option('--verify', 'read the output back, and compare every hash').conflicts('dryRun'))
    .option('--checkpoint <name>', 'take this one, where there are several')
    .addOption(featureOption('image'))
    .addOption(featureOption('label'))
    .addOption(scansOption())
    .addOption(jsonOption());
  const own = new Set(command.options.filter((flag) => !targets.includes(flag)).map((flag) => flag.attributeName()));
  for (const flag of optionFlags()) command.addOption(flag);
  return command.addHelpText('after', EXAMPLES).action(async (paths: string[], given: RunOptions & ConvertRequest) => {
    // The engine refuses options that it does not know, so the command's own are taken out.
    const flags = Object.fromEntries(Object.entries(given).filter(([name]) => !own.has(name)));
    const { out, dryRun } = given;
    const isFile = out !== undefined && namesFile(out);
    const request = isFile ? requestForFile(basename(out), flags) : flags;
    const options = { ...given, out: isFile ? dirname(out) : out };
    if (!request.to) command.error("error: required option '--to <format>' not specified");
    if (!out && !dryRun) command.error('error: say where to write with --out FOLDER, or ask for a --dry-run');
    finish(await Run.perform(options, (run) => convertPaths(run, paths, request, options)));
  });
}

/** A name that ends with a slash, or that a folder has, is a folder's. */
function namesFile(out: string): boolean {
  return hasOutputExtension(out) && !statSync(out, { throwIfNoEntry: false })?.isDirectory();
}

async function sourceIn(
  run: Run,
  catalog: Catalog,
  request: ConvertRequest,
  options: RunOptions,
): Promise<ConversionSource> {
  const files = { origin: catalog.origin };
  const { averageLast, checkpoint: name } = options;
  if (averageLast !== undefined) {
    const [checkpoint, ...average] = await run.opening(async (job) => {
      const [step] = await selectCheckpoints(catalog, { name }, job);
      if (!step) run.giveUp(catalog.problems);
      return (await import('../../api/convert/averaging')).lastSteps(catalog, step, averageLast);
    });
    return { ...files, checkpoint, average };
  }
  const imagesOnly = request.content !== undefined || catalog.discovery.found.length === 0;
  if (imagesOnly && packsImages(files, request)) return files;
  const [checkpoint] = (await run.choose(catalog)).checkpoints;
  if (!request.content && packsImages(files, request))
    complain(`Taking ${checkpoint.found.name}, and not the images beside it. Choose those with --content.`);
  return { ...files, checkpoint };
}

async function convertPaths(run: Run, paths: string[], request: ConvertRequest, options: RunOptions): Promise<number> {
  // A tokenizer's parsed JSON is large, and is garbage by the time that the threads start.
  if (request.to === 'gguf') collectGarbageSooner();
  const open = async (): Promise<[Catalog, ConversionSource]> => {
    const catalog = await run.catalog(paths, { isModel: request.to === 'gguf' });
    return [catalog, await sourceIn(run, catalog, request, options)];
  };
  const [catalog, source] = await (choosesTensors(request) || request.root || request.dropOptimizer
    ? open()
    : openingToConvert(open));
  const openOther = async (path: string): Promise<OpenCheckpoint> => (await run.open([path], {})).checkpoints[0];
  if (options.merge !== undefined) source.adapter = await openOther(options.merge);
  if (options.fillFrom !== undefined) source.fillFrom = await openOther(options.fillFrom);
  for (const path of options.average ?? []) (source.average ??= []).push(await openOther(path));
  if (options.like !== undefined) source.like = await run.like(options.like);
  if (options.checkpoint === undefined)
    source.unopened = [
      ...catalog.unopenedModels,
      ...(source.checkpoint && options.averageLast === undefined ? absentModels(catalog) : []),
    ];
  const { checkpoint } = source;
  limitGarbageOf(checkpoint);
  // That images are no checkpoint is no problem.
  const problems: Problem[] = checkpoint ? catalog.problems : [];
  const print = options.json ? (): void => {} : printLines;
  let conversion: ConversionReport | undefined;
  let status: number = EXIT.ok;
  try {
    conversion = await run.step('Scanning', (job) => previewConversion(source, request, job, options.verify));
    const warnings = checkpoint?.problems.filter(({ severity }) => severity === 'warning') ?? [];
    print([
      ...(checkpoint ? [headline(checkpoint)] : []),
      ...problemLines([...warnings, ...problems]),
      ...planLines(conversion),
    ]);
    if (conversion.files.length === 0) fail('unsupported', 'There is nothing to write.');
    if (options.out) await run.platform.destination(options.out).prepare(conversion.files);
    if (options.dryRun) print([`Would write ${totals(conversion)}. Nothing was written.`]);
    else conversion = await write(run, source, request, conversion, options);
    if (conversion.verification?.sound === false) fail('corrupt', conversion.verification.message);
  } catch (thrown) {
    if (!(thrown instanceof ProblemError)) throw thrown;
    complain(thrown.message);
    problems.push(thrown.problem);
    status = thrown.problem.code === 'bad-option' ? EXIT.unusable : EXIT.failed;
  }
  if (options.json)
    await run.printReport({ subjects: checkpoint ? [checkpoint] : [], catalogs: checkpoint ? [catalog] : [] }, status, {
      problems,
      conversion,
    });
  return status;
}

async function write(
  run: Run,
  source: ConversionSource,
  request: ConvertRequest,
  plan: ConversionReport,
  { out = '', verify, json }: RunOptions,
): Promise<ConversionReport> {
  const done = await run.step('Writing', (job) => convert(source, request, run.platform.destination(out), job));
  const report = writtenReport(plan, done);
  const lossy = report.notes.some(({ kind }) => kind === 'loss' || kind === 'warning');
  const summary = styled(
    lossy ? 'yellow' : 'green',
    `Wrote ${totals(report)}, to ${visible(request.fileName === undefined ? out : join(out, request.fileName))}`,
  );
  if (!json) printLines([...noteLines(report.notes.slice(plan.notes.length)), summary]);
  const verification = verify && done.verify ? await run.step('Verifying', done.verify) : undefined;
  if (!json && verification?.sound) printLines([styled('green', verification.message)]);
  return { ...report, verification };
}
