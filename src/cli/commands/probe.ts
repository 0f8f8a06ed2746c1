import { Command } from 'commander';
import { DEFAULT_TOLERANCE } from '../../core/model/probe-defaults';
import { EXIT, type Finish } from '../exit';
import { collectGarbageSooner } from '../heap';
import { addName, htmlOption, jsonOption, parseTolerance } from '../options';
import { printLines } from '../terminal/print';
import { headline, problemLines } from './describe';
import { Run, type CommonOptions, type Opened } from './run';

const ABOUT = `Runs a language model once over a short text, a layer at a time, and says how well it predicts it. With OTHER it runs both, and says where they first diverge.

It ends with 1 if a value is not finite or the two diverge, with 2 if a model cannot be opened or run, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass probe llama/
  tensorglass probe llama/ llama.gguf
  tensorglass probe llama/ llama-q4_k_m.gguf --tolerance 0.2
  tensorglass probe llama/ --merge adapter/ --text 'The capital of France is Paris.' --verbose
  tensorglass probe iter_0001000/ converted/ --like llama/`;

interface ProbeOptions extends Omit<CommonOptions, 'checkpoint'> {
  text?: string;
  tolerance?: number;
  merge?: string;
  like?: string;
  checkpoint?: string[];
  verbose?: boolean;
}

export function probeCommand(finish: Finish): Command {
  const command = new Command('probe')
    .summary('run a model over a short text, or find where two models diverge')
    .description(ABOUT)
    .argument('<path>', 'a Hugging Face folder, a GGUF or a training checkpoint, on disk or at a URL')
    .argument('[other]', 'another, such as its conversion')
    .option('--text <text>', 'run this text, in place of some 64 tokens of plain English')
    .option(
      '--tolerance <x>',
      `let the two differ by this relative L2 (default: ${DEFAULT_TOLERANCE.toExponential()})`,
      parseTolerance,
    )
    .option('--merge <adapter>', "add the LoRA adapter at this PATH to the first model's weights")
    .option('--like <path>', 'take the config and the tokenizer from this Hugging Face folder, where a model has none')
    .option('--checkpoint <name>', 'take this one, where there are several; give it twice for A and then B', addName)
    .option('--verbose', 'list every layer and every token')
    .addOption(jsonOption())
    .addOption(htmlOption())
    .addHelpText('after', EXAMPLES);
  return command.action(async (path: string, other: string | undefined, options: ProbeOptions) => {
    const paths = other === undefined && (options.checkpoint?.length ?? 0) < 2 ? [path] : [path, other ?? path];
    if (paths.length === 1 && options.tolerance !== undefined) command.error('error: --tolerance is for two models');
    finish(await Run.perform({ ...options, checkpoint: undefined }, (run) => probePaths(run, paths, options)));
  });
}

async function probePaths(run: Run, paths: string[], options: ProbeOptions): Promise<number> {
  // A tokenizer's parsed JSON is large, and is garbage by the time that the pass starts.
  collectGarbageSooner();
  const { text, tolerance, merge, checkpoint: names = [] } = options;
  const sides: Opened[] = [];
  for (const [at, path] of paths.entries()) sides.push(await run.open([path], { checkpoint: names.at(-at) }));
  const checkpoints = sides.map((side) => side.checkpoints[0]);
  const adapter = merge === undefined ? undefined : (await run.open([merge], {})).checkpoints[0];
  const like = options.like === undefined ? undefined : await run.like(options.like);
  const [{ probe }, { probeLines }] = await Promise.all([import('../../api/probe/probe'), import('./probe-lines')]);
  const report = await run
    .step('Probing', (job) => probe({ checkpoints, adapter, like, text, tolerance }, job))
    .catch(run.giveUpAt);
  const status = report.ok ? EXIT.ok : EXIT.failed;
  if (run.wantsReport)
    await run.printReport({ subjects: checkpoints, catalogs: [] }, status, { verdict: report.verdict, probe: report });
  if (!options.json)
    printLines([
      ...checkpoints.map((one, at) => (paths.length > 1 ? `${'AB'[at]}  ` : '') + headline(one, paths[at])),
      ...problemLines(checkpoints.flatMap(({ problems }) => problems)),
      ...(await probeLines(report, options.verbose ?? false)),
    ]);
  return status;
}
