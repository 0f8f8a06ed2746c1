import { Command } from 'commander';
import { METRIC_NAMES, METRICS, suitsLogScale, thinned, type RunCurve } from '../../core/model/run-curves';
import { eventTone, groupKey } from '../../analysis/history/run-event';
import { isLearned, type TensorAtStep } from '../../analysis/history/series';
import { hasError, History, type HistoryStep } from '../../api/history/history';
import { eventMessage, runVerdict, type RunVerdict } from '../../api/history/verdict';
import { selectCheckpoints } from '../../api/open/select';
import { historyReport } from '../../api/report/history';
import { groupBy, remembered, sumOf } from '../../core/collections';
import { ProblemError } from '../../core/model/problem';
import { byteSize, counted, figure, listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { EXIT, type Finish } from '../exit';
import { collectGarbageSooner } from '../heap';
import { htmlOption, jsonOption, scansOption } from '../options';
import { complain, paragraph, printLines, spaced, styled, terminalWidth, TONES, wrapped } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';
import { problemLines } from './describe';
import { Run, type CommonOptions } from './run';

const ABOUT = `Follows every tensor through the steps of a run, and names the first trouble.

It ends with 1 for a fault, such as a blow-up or a diverging loss, or for a damaged step, with 2 if there is no run, and otherwise with 0.`;

const EXAMPLES = `
Examples:
  tensorglass history run-7/
  tensorglass history base-model/ run-7/
  tensorglass history run-7/ --checkpoint run-7/checkpoint-500/optimizer.pt
  tensorglass history run-7/ --scans scans/ --no-changes --json`;

const MAX_ALIKE = 3;
const BARS = '▁▂▃▄▅▆▇█';
const CURVE_WIDTH = 30;
const HEADINGS = { loss: 'loss', evalLoss: 'eval loss', gradNorm: 'grad norm', learningRate: 'lr' };

interface HistoryOptions extends CommonOptions {
  changes: boolean;
}

export function historyCommand(finish: Finish): Command {
  return new Command('history')
    .summary("follow every tensor through a run's steps")
    .description(ABOUT)
    .argument('<run...>', 'a folder of steps, or the steps themselves; a model before them is step 0')
    .option('--checkpoint <name>', 'follow the run, and the part of it, that this one is in')
    .option('--no-changes', 'leave out the change from step to step, which reads each step again')
    .addOption(scansOption())
    .addOption(jsonOption())
    .addOption(htmlOption())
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
  if (run.wantsReport) {
    const report = historyReport(history);
    await run.printReport({ subjects: [], catalogs: [catalog] }, status, { verdict: report.verdict, history: report });
  }
  if (!json) await printHistory(history);
  return status;
}

async function printHistory(history: History): Promise<void> {
  const { track, steps } = history;
  const verdict = runVerdict(history);
  const problems = steps.flatMap((step) => step.problems);
  const [errors, warnings] = ['error', 'warning'].map((wanted) =>
    problems.filter(({ severity }) => severity === wanted),
  );

  const blocks = [
    [styled('bold', visible(track.track)), ...(await tableLines(columnsOf(history, verdict), steps))],
    history.curves.map((curve) => curveLine(curve, track.unit)),
    [...eventLines(history), ...problemLines([...errors, ...warnings.slice(0, MAX_ALIKE)])],
    [
      ...paragraph(TONES[verdict.tone], verdict.headline),
      ...paragraph(undefined, verdict.advice),
      ...paragraph('dim', verdict.basis),
    ],
  ];
  printLines(spaced(blocks).slice(1));
}

/** The tensor's name is never dropped or cut. The curves below still show the columns that make room for it. */
function columnsOf(history: History, { best, firstBad }: RunVerdict): TableColumn<HistoryStep>[] {
  const { track, steps, measuresChanges } = history;
  const tensorsAt = ({ tensors }: HistoryStep): TensorAtStep[] => tensors?.values() ?? [];
  const changeOf = ({ change }: TensorAtStep): number => (change?.identical ? 0 : (change?.relativeL2 ?? -1));
  const mostChanged = remembered((step: HistoryStep) => {
    const learned = tensorsAt(step).filter(isLearned);
    const [most] = (learned.length > 0 ? learned : tensorsAt(step)).sort((a, b) => changeOf(b) - changeOf(a));
    const change = most && changeOf(most) >= 0 ? changeOf(most) : undefined;
    return { change, name: change ? most.label : '' };
  });
  const broken = remembered((step: HistoryStep) =>
    sumOf(tensorsAt(step), ({ nonFinite }) => Number(nonFinite.length > 0)),
  );
  const values = new Map(steps.map((step, at) => [step, history.valuesAt(at)]));
  const text = (value: number | undefined): string => (value === undefined ? '–' : figure(value, 3));
  const mark = ({ step, problems }: HistoryStep): string =>
    hasError(problems) ? 'hole' : step === firstBad ? 'bad' : step === best?.step ? 'best' : '';
  const columns: (TableColumn<HistoryStep> | false)[] = [
    { heading: track.unit, text: ({ step }) => String(step) },
    steps.some(mark) && { heading: '', text: mark, words: true },
    ...METRICS.filter((metric) => steps.some((step) => values.get(step)?.[metric] !== undefined)).map((metric) => ({
      heading: HEADINGS[metric],
      text: (step: HistoryStep) => text(values.get(step)?.[metric]),
      optional: metric === 'gradNorm' || metric === 'learningRate',
    })),
    { heading: 'tensors', text: ({ tensors }) => text(tensors?.size), optional: true },
    steps.some(broken) && { heading: 'NaN/Inf', text: (step) => text(step.tensors && broken(step)) },
    measuresChanges && { heading: 'change', text: (step) => text(mostChanged(step).change) },
    measuresChanges && { heading: 'greatest in', text: (step) => mostChanged(step).name, words: true },
  ];
  return columns.filter((column) => column !== false);
}

/** A value that is not finite is drawn as `!`. */
function curveLine({ metric, points }: RunCurve, unit: string): string {
  const values = thinned(points, CURVE_WIDTH).map(([, value]) => value);
  const finite = values.filter(Number.isFinite);
  const [least, greatest] = [Math.min(...finite), Math.max(...finite)];
  const scale = suitsLogScale(metric, least, greatest) ? Math.log : Number;
  const height = (value: number): number => (scale(value) - scale(least)) / (scale(greatest) - scale(least) || 1);
  const bars = values.map((value) => (Number.isFinite(value) ? BARS[Math.round(height(value) * 7)] : '!'));
  const [first, last] = [points[0], points[points.length - 1]];
  const ends = `${figure(first[1], 3)} → ${figure(last[1], 3)}`;
  const span = styled('dim', `${unit}s ${first[0]}–${last[0]}${scale === Math.log ? ', log' : ''}`);
  return `${METRIC_NAMES[metric].padEnd(15)}  ${bars.join('')}  ${ends}  ${span}`;
}

function eventLines(history: History): string[] {
  const groups = [...groupBy(history.events, groupKey).values()];
  const indent = groups.reduce((most, [{ kind }]) => Math.max(most, kind.length), 0) + 2;
  return groups.flatMap((alike) => {
    const [first] = alike;
    const messages = alike.slice(0, first.usual ? 1 : MAX_ALIKE).map((event) => visible(eventMessage(history, event)));
    const more = `${counted(alike.length - messages.length, 'more tensor')} at ${history.named(first.step)}, which --json lists.`;
    const label = styled(TONES[eventTone(first)], (first.usual ? 'note' : first.kind).padEnd(indent));
    return [...messages, ...(alike.length > messages.length ? [more] : [])].flatMap((message) =>
      wrapped(message, terminalWidth() - indent).map((line, at) => (at === 0 ? label : ' '.repeat(indent)) + line),
    );
  });
}
