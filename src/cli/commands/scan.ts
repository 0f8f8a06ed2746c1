import { Command } from 'commander';
import { tensorsInWords } from '../../api/open/facts';
import { entriesOfPart, type Part } from '../../api/scan/parts';
import { scan, scanPart } from '../../api/scan/scan';
import { isError } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { jsonOption } from '../options';
import { printLines } from '../terminal/print';
import { problemLines } from './describe';
import { parsePart } from './part';
import { Run, type CommonOptions } from './run';

const ABOUT = `Scans every checkpoint there, or one share of them, and saves the results. With the same --scans, any other command and the page then need only the indexes.

It ends with 1 for an error, with 2 if nothing could be opened, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass scan run-7/ --scans scans/
  srun -N 16 tensorglass scan /ckpt/run-7 --scans /shared/scans --part slurm
  tensorglass /ckpt/run-7 --scans /shared/scans`;

interface ScanOptions extends CommonOptions {
  scans: string;
  part?: Part;
}

export function scanCommand(finish: Finish): Command {
  return new Command('scan')
    .summary('scan ahead, also across a cluster, and save the results')
    .description(ABOUT)
    .argument('<paths...>', 'files, folders or URLs; one file of a checkpoint brings the others')
    .requiredOption('--scans <folder>', 'where the results are saved')
    .option('--part <i/n|slurm>', 'do only share I of N, counted from 0, or the share of this Slurm task', (text) =>
      parsePart(text, process.env),
    )
    .option('--checkpoint <name>', 'take only this one')
    .addOption(jsonOption())
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: ScanOptions) => {
      finish(await Run.perform({ ...options, all: true, savesScans: true }, (run) => scanAndSave(run, paths, options)));
    });
}

async function scanAndSave(run: Run, paths: string[], { scans, part, json }: ScanOptions): Promise<number> {
  const { catalog, checkpoints } = await run.open(paths);
  const shares = part ? entriesOfPart(checkpoints, part) : new Map(checkpoints.map((one) => [one, 'all' as const]));
  for (const [checkpoint, share] of shares) {
    await run.step('Scanning', (job) => (share === 'all' ? scan(checkpoint, job) : scanPart(checkpoint, share, job)));
    const entries = share === 'all' ? checkpoint.all : share;
    const records = checkpoint.contents.records?.summary();
    const what = records ? counted(records.count, 'record') : tensorsInWords(entries);
    if (!json) printLines([`${visible(checkpoint.found.name)}: ${what}`, ...problemLines(checkpoint.problems)]);
  }
  const which = part ? `Part ${part.index}/${part.count} is` : 'The results are';
  const problems = [...checkpoints.flatMap((checkpoint) => checkpoint.problems), ...catalog.problems];
  const status = problems.some(isError) ? EXIT.failed : EXIT.ok;
  if (json) await run.printReport({ subjects: checkpoints, catalogs: [catalog] }, status);
  else
    printLines([
      ...problemLines(catalog.problems),
      shares.size > 0 ? `${which} saved in ${visible(scans)}.` : `${which} empty.`,
    ]);
  return status;
}
