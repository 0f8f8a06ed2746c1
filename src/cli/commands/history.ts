import { Command } from 'commander';
import { isFault, type RunEvent } from '../../analysis/history/events';
import { isLearned, type TensorAtStep } from '../../analysis/history/series';
import { History, type HistoryStep } from '../../api/history/history';
import { eventMessage, runVerdict } from '../../api/history/verdict';
import { selectCheckpoints } from '../../api/open/select';
import { historyReport } from '../../api/report/history';
import { groupBy, sumOf } from '../../core/collections';
import { ProblemError } from '../../core/model/problem';
import { byteSize, counted, figure, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { collectGarbageSooner } from '../heap';
import { complain, printLines, styled, TONES } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { troubleLines } from './describe';
import { Run, scansOption, type CommonOptions } from './run';

const ABOUT = `Follows every tensor through the steps of a run, and names the first trouble.

It ends with 1 for a blow-up, or a step with an error or a fault, with 2 if there is no run, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass history run-7/
  tensorglass history run-7/ --checkpoint run-7/checkpoint-500/optimizer.pt
  tensorglass history run-7/ --scans scans/ --no-changes --json`;

const MAX_ALIKE = 3;

interface HistoryOptions extends CommonOptions {
  changes: boolean;
}

export function historyCommand(finish: Finish): Command {
  return new Command('history')
    .summary("follow every tensor through a run's steps")
    .description(ABOUT)
    .argument('<run...>', 'a folder of steps, or the steps themselves')
    .option('--checkpoint <name>', 'follow the run, and the part of it, that this one is in')
    .option('--no-changes', 'leave out the change from step to step, which reads each step again')
    .addOption(scansOption())
    .option('--json', 'print the report, and nothing else')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: HistoryOptions) =>
      finish(await Run.perform(options, (run) => follow(run, paths, options))),
    );
}

async function follow(run: Run, paths: string[], { checkpoint: name, changes, json }: HistoryOptions): Promise<number> {
  collectGarbageSooner();
  const catalog = await run.catalog(paths);
  const history = await run.opening(async (job) => {
    if (catalog.discovery.found.length === 0) throw new ProblemError(catalog.problems[0], catalog.problems.slice(1));
    const [named] = name === undefined ? [] : await selectCheckpoints(catalog, { name }, job);
    return History.of(catalog, named && catalog.discovery.found.indexOf(named.found), changes);
  });
  const { track, download } = history;
  const others = catalog.tracks.filter((other) => other.run !== track.run).map((other) => other.run);
  if (name === undefined && others.length > 0)
    complain(`Taking ${track.track}, and not ${listed([...new Set(others)], 3)}. Choose with --checkpoint NAME.`);
  if (download > 0) complain(`This downloads up to ${byteSize(download)}.`);
  await run.step('Reading the steps', (job) => history.read(job));
  const status = runVerdict(history).ok ? EXIT.ok : EXIT.failed;
  if (json) {
    const report = historyReport(history);
    await run.printReport({ subjects: [], catalogs: [catalog] }, status, { verdict: report.verdict, history: report });
  } else await printHistory(history);
  return status;
}

async function printHistory(history: History): Promise<void> {
  const { track, steps } = history;
  const { tone, headline, basis } = runVerdict(history);
  const events = eventLines(history);
  const problems = steps.flatMap((step) => step.problems);
  const [errors, warnings] = ['error', 'warning'].map((wanted) =>
    problems.filter(({ severity }) => severity === wanted),
  );
  printLines([
    styled('bold', visible(track.track)),
    ...(await tableLines(columnsOf(history), steps)),
    ...(events.length > 0 ? ['', ...events] : []),
    ...troubleLines([...errors, ...warnings.slice(0, MAX_ALIKE)]),
    '',
    styled(TONES[tone], visible(headline)),
    styled('dim', visible(basis)),
  ]);
}

function columnsOf({ track, steps, measuresChanges }: History): TableColumn<HistoryStep>[] {
  const tensorsAt = ({ tensors }: HistoryStep): TensorAtStep[] => tensors?.values() ?? [];
  const change = ({ change }: TensorAtStep): number => change?.relativeL2 ?? 0;
  const mostChanged = (step: HistoryStep): TensorAtStep | undefined =>
    tensorsAt(step)
      .filter((atStep) => isLearned(atStep) && change(atStep) > 0)
      .sort((a, b) => change(b) - change(a))[0];
  const text = (value: number | null | undefined): string => (typeof value === 'number' ? figure(value, 3) : '–');
  const lossName = steps.find(({ loss }) => loss)?.loss?.name;
  const columns: (TableColumn<HistoryStep> | false)[] = [
    { heading: track.unit, text: ({ step }) => String(step) },
    lossName !== undefined && { heading: lossName, text: ({ loss }) => text(loss?.value) },
    { heading: 'tensors', text: ({ tensors }) => (tensors ? String(tensors.size) : 'hole') },
    {
      heading: 'NaN or Inf in',
      text: (step) =>
        step.tensors ? String(sumOf(tensorsAt(step), ({ nonFinite }) => Number(nonFinite.length > 0))) : '–',
    },
    measuresChanges && { heading: 'greatest change', text: (step) => text(mostChanged(step)?.change?.relativeL2) },
    measuresChanges && { heading: 'in', text: (step) => mostChanged(step)?.label ?? '', words: true, optional: true },
  ];
  return columns.filter((column) => column !== false);
}

function eventLines(history: History): string[] {
  const label = (event: RunEvent): string => styled(isFault(event) ? 'red' : 'yellow', event.kind.padEnd(8));
  return [...groupBy(history.events, ({ kind, step }) => `${kind} ${step}`).values()].flatMap((alike) => {
    const lines = alike.slice(0, MAX_ALIKE).map((event) => `${label(event)}  ${visible(eventMessage(history, event))}`);
    const more = `${counted(alike.length - lines.length, 'more tensor')} at ${history.named(alike[0].step)}, which --json lists.`;
    return alike.length > lines.length ? [...lines, `${label(alike[0])}  ${more}`] : lines;
  });
}
