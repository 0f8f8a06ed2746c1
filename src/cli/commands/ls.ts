import type { Command } from 'commander';
import type { Entry } from '../../api/open/entry';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { listTensors, scanSome } from '../../api/scan/scan';
import { filterEntries, filterNeedsScan, inNaturalOrder, NO_FILTER, type TableFilter } from '../../api/table/filter';
import { remembered } from '../../core/collections';
import { dimensions, volume } from '../../core/model/box';
import { storedBytes, typeName } from '../../core/model/tensor';
import { byteSize, counted, figure, grouped } from '../../core/text/humanize';
import { EXIT, type Finish } from '../exit';
import { complain, printLines } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { headline, modelLines } from './describe';
import { commandOverPaths, Run, type CommonOptions } from './run';
import { throwIfInterrupted } from '../../api/scan/store-results';

const EXAMPLES = `
Examples:
  tensorglass ls model.safetensors
  tensorglass ls run/ --checkpoint checkpoint-500
  tensorglass ls model.pt --filter 'dtype:bf16 nan>0'
  tensorglass ls model.gguf --json | jq -r '.checkpoints[0].tensors[].name'`;

interface ListOptions extends CommonOptions {
  stored?: boolean;
  filter?: string;
}

// Most of a long listing repeats a few sizes.
const [bytesText, countText] = [remembered(byteSize), remembered(grouped)];

const COLUMNS: TableColumn<Entry>[] = [
  { heading: 'name', words: true, text: ({ tensor }) => tensor.name },
  { heading: 'dtype', words: true, text: ({ tensor }) => typeName(tensor) },
  { heading: 'shape', text: ({ tensor }) => dimensions(tensor.shape) },
  { heading: 'bytes', optional: true, text: ({ tensor }) => bytesText(storedBytes(tensor)) },
  { heading: 'values', optional: true, text: ({ tensor }) => countText(volume(tensor.shape)) },
];
const SLICES: TableColumn<Entry> = {
  heading: 'slices',
  optional: true,
  text: ({ tensor }) => grouped(tensor.slices.length),
};

const FIGURES = (['min', 'max', 'std', 'nan'] as const).map((key): TableColumn<Entry> => ({
  heading: key,
  text: ({ summary }) => figure(summary?.stats[key] ?? NaN, 3).replace('NaN', '–'),
}));

export function lsCommand(finish: Finish): Command {
  return commandOverPaths('ls')
    .summary('list the tensors')
    .description('Lists the tensors, from the indexes alone.')
    .option('--stored', 'list the packed parts of quantized weights, not the weights')
    .option('--filter <terms>', 'as in the page, such as "attn -bias std>0.1"; a term about values scans them')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: ListOptions) =>
      finish(await Run.perform(options, (run) => list(run, paths, options))),
    );
}

async function list(run: Run, paths: string[], { json, stored, filter: text = '' }: ListOptions): Promise<number> {
  const filter = { ...NO_FILTER, text };
  const scans = filterNeedsScan(filter);
  const { catalog, checkpoints } = await run.open(paths);
  for (const checkpoint of checkpoints) {
    await run.step('Listing', (job) => listTensors(checkpoint, job));
    if (scans) await run.step('Scanning', (job) => scanSome(checkpoint, checkpoint.all, job));
    if (scans) throwIfInterrupted(checkpoint);
  }
  if (json)
    await run.printReport({ subjects: checkpoints, catalogs: [catalog], filter: text ? filter : undefined }, EXIT.ok);
  else {
    for (const [index, checkpoint] of checkpoints.entries())
      printLines([...(index > 0 ? [''] : []), ...(await listing(checkpoint, filter, stored))]);
    for (const { message } of [...checkpoints.flatMap(({ problems }) => problems), ...catalog.problems])
      complain(message);
  }
  return EXIT.ok;
}

async function listing(checkpoint: OpenCheckpoint, filter: TableFilter, stored = false): Promise<string[]> {
  const { contents, recordsPending } = checkpoint;
  const all = stored ? checkpoint.entries : checkpoint.weights;
  const entries = await filterEntries(all, filter, checkpoint.origin.platform);
  const lines = [headline(checkpoint), ...modelLines(checkpoint)];
  if (contents.records) {
    const uncounted = recordsPending ? ' `tensorglass check` counts the records.' : '';
    lines.push(`Payloads: ${contents.records.summary().payload}.${uncounted}`);
  }
  const quantized = entries.filter(({ recipe }) => recipe).length;
  if (quantized > 0) lines.push(`${counted(quantized, 'quantized weight')}. --stored lists the packed parts instead.`);
  if (filter.text) lines.push(`The filter takes ${grouped(entries.length)} of ${counted(all.length, 'tensor')}.`);
  if (entries.length === 0) return lines;
  const sliced = entries.some(({ tensor }) => tensor.slices.length > 1);
  return lines.concat(
    await tableLines(
      [...COLUMNS, ...(sliced ? [SLICES] : []), ...(filterNeedsScan(filter) ? FIGURES : [])],
      inNaturalOrder(entries),
    ),
  );
}
