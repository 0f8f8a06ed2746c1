import { Option, type Command } from 'commander';
import type { Stats } from '../../analysis/statistics/summary';
import { isWhole, type Entry } from '../../api/open/entry';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { listTensors, scanSome } from '../../api/scan/scan';
import { filterEntries, filterNeedsScan, inNaturalOrder, NO_FILTER, type TableFilter } from '../../api/table/filter';
import { tensorRowStats } from '../../api/table/row';
import { COLUMN_IDS, dependsOnScan, sortItems, type ColumnId, type Sort } from '../../api/table/sorting';
import { remembered } from '../../core/collections';
import { dimensions, volume } from '../../core/model/box';
import { storedBytes, typeName } from '../../core/model/tensor';
import { byteSize, counted, figure, grouped } from '../../core/text/humanize';
import { EXIT, type Finish } from '../exit';
import { commandOverPaths } from '../options';
import { complain, printLines } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { headline, modelLines } from './describe';
import { metadataLines } from './ls-metadata';
import { valueLines } from './ls-values';
import { Run, type CommonOptions } from './run';
import { throwIfInterrupted } from '../../api/scan/store-results';

const EXAMPLES = `
Examples:
  tensorglass ls model.safetensors
  tensorglass ls run/ --checkpoint checkpoint-500
  tensorglass ls model.pt --filter 'dtype:bf16 nan>0'
  tensorglass ls model.pt --stats --sort std --descending
  tensorglass ls model.gguf --metadata
  tensorglass ls model/ --tokens 'café au lait'
  tensorglass ls model.safetensors --values 'lm_head.weight[:4, 100:108]'
  tensorglass ls model.gguf --json | jq -r '.checkpoints[0].tensors[].name'`;

interface ListOptions extends CommonOptions {
  stored?: boolean;
  filter?: string;
  sort?: ColumnId;
  descending?: boolean;
  stats?: boolean;
  metadata?: boolean;
  tokens?: string;
  values?: string;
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

function figureColumn(heading: string, pick: (stats: Stats) => number | string | null): TableColumn<Entry> {
  const text = (entry: Entry): string => {
    const value = entry.summary ? pick(entry.summary.stats) : null;
    return value === null ? '–' : figure(value, 3);
  };
  return { heading, text };
}

const STAT_COLUMNS = [
  figureColumn('min', ({ min }) => min),
  figureColumn('max', ({ max }) => max),
  figureColumn('mean', ({ mean }) => mean),
  figureColumn('std', ({ std }) => std),
  figureColumn('zeros', ({ zeros }) => zeros),
  figureColumn('nan', ({ nan }) => nan),
  figureColumn('inf', ({ posInf, negInf }) => posInf + negInf),
];
const PARTIAL: TableColumn<Entry> = {
  heading: '',
  words: true,
  text: (entry) => (isWhole(entry) ? '' : 'not all read'),
};

/** Of a table. The metadata and a tensor's values are printed in its place. */
const TABLE_OPTIONS = ['filter', 'sort', 'descending', 'stats'];

export function lsCommand(finish: Finish): Command {
  return commandOverPaths('ls')
    .summary('list the tensors')
    .description('Lists the tensors, from the indexes alone unless an option asks about their values.')
    .option('--stored', 'list the packed parts of quantized weights, not the weights')
    .option('--filter <terms>', 'as in the page, such as "attn -bias std>0.1"; a term about values scans them')
    .addOption(
      new Option('--sort <column>', 'order them by this; a column about values scans them').choices(
        COLUMN_IDS.filter((id) => id !== 'histogram'),
      ),
    )
    .option('--descending', 'put the greatest first')
    .option('--stats', "scan the values, and add each tensor's statistics")
    .addOption(new Option('--metadata', 'print the metadata and the config').conflicts(TABLE_OPTIONS))
    .addOption(
      new Option('--values <tensor[box]>', "print a box of one tensor's values, written as for NumPy").conflicts([
        ...TABLE_OPTIONS,
        'metadata',
        'json',
        'all',
      ]),
    )
    .addOption(
      new Option('--tokens <text>', 'show how this text is cut, and the tokens that match it').conflicts([
        ...TABLE_OPTIONS,
        'metadata',
        'values',
        'json',
        'all',
      ]),
    )
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: ListOptions) =>
      finish(await Run.perform(options, (run) => list(run, paths, options))),
    );
}

async function list(run: Run, paths: string[], options: ListOptions): Promise<number> {
  const {
    json,
    stored,
    stats,
    metadata,
    values,
    tokens,
    filter: text = '',
    sort: column = 'name',
    descending = false,
  } = options;
  const [filter, sort] = [
    { ...NO_FILTER, text },
    { column, descending },
  ];
  const scans = stats === true || filterNeedsScan(filter) || (dependsOnScan(sort) && column !== 'bytes');
  const { catalog, checkpoints } = await run.open(paths);
  for (const checkpoint of checkpoints) {
    await run.step('Listing', (job) => listTensors(checkpoint, job));
    if (!scans) continue;
    const wanted = filterNeedsScan(filter) ? checkpoint.all : await filterEntries(checkpoint.all, filter, run.platform);
    await run.step('Scanning', (job) => scanSome(checkpoint, wanted, job));
    throwIfInterrupted(checkpoint);
  }
  if (json) {
    const order = options.sort || descending ? sort : undefined;
    await run.printReport(
      { subjects: checkpoints, catalogs: [catalog], filter: text || order ? filter : undefined, sort: order },
      EXIT.ok,
    );
  } else {
    const linesOf = (checkpoint: OpenCheckpoint): Promise<string[]> => {
      if (values !== undefined)
        return run.step('Reading', (job) => job.abandoning(valueLines(checkpoint, values, stored)));
      if (tokens !== undefined) return import('./ls-tokens').then(({ tokenLines }) => tokenLines(checkpoint, tokens));
      return metadata ? metadataLines(checkpoint) : listing(checkpoint, { filter, sort, scans, stored });
    };
    for (const [index, checkpoint] of checkpoints.entries())
      printLines([...(index > 0 ? [''] : []), ...(await linesOf(checkpoint))]);
    for (const { message } of [...checkpoints.flatMap(({ problems }) => problems), ...catalog.problems])
      complain(message);
  }
  return EXIT.ok;
}

interface Listing {
  filter: TableFilter;
  sort: Sort;
  scans: boolean;
  stored?: boolean;
}

async function listing(checkpoint: OpenCheckpoint, { filter, sort, scans, stored }: Listing): Promise<string[]> {
  const { contents, recordsPending } = checkpoint;
  const all = stored ? checkpoint.entries : checkpoint.weights;
  const entries = await filterEntries(all, filter, checkpoint.origin.platform);
  const lines = [headline(checkpoint), ...modelLines(checkpoint)];
  if (contents.records) {
    const uncounted = recordsPending ? ' `tensorglass check` counts the records.' : '';
    const { payload, shards } = contents.records.summary();
    lines.push(`Payloads: ${payload}${shards > 1 ? `, in ${counted(shards, 'shard')}` : ''}.${uncounted}`);
  }
  const quantized = entries.filter(({ recipe }) => recipe).length;
  if (quantized > 0) lines.push(`${counted(quantized, 'quantized weight')}. --stored lists the packed parts instead.`);
  if (filter.text) lines.push(`The filter takes ${grouped(entries.length)} of ${counted(all.length, 'tensor')}.`);
  if (entries.length === 0) return lines;
  const sliced = entries.some(({ tensor }) => tensor.slices.length > 1);
  return lines.concat(
    await tableLines(
      [
        ...COLUMNS,
        ...(sliced ? [SLICES] : []),
        ...(scans ? STAT_COLUMNS : []),
        ...(scans && !entries.every(isWhole) ? [PARTIAL] : []),
      ],
      [...sortItems(inNaturalOrder(entries), sort, tensorRowStats)],
    ),
  );
}
