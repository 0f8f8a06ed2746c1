import { greatestMagnitude } from '../../core/model/magnitude';
import { METRIC_NAMES, METRICS } from '../../core/model/run-curves';
import { isOptimizerState } from '../../models/roles';
import type { HistoryReport, Report } from '../report/schema';
import { numberCell, remarks, table, type Column } from './blocks';
import { chart, type Chart } from './charts';
import { problemRemark } from './checkpoints';
import { html, type Markup } from './markup';

const MAX_TENSOR_CHARTS = 2;
const MAX_STEPS = 40;

type Step = HistoryReport['steps'][number];

/** Among the weights, unless the run is an optimizer's. */
function mostChanged({ tensors }: Step): Step['tensors'][number] | undefined {
  const measured = tensors.filter(({ relativeL2, stats }) => relativeL2 !== null && stats?.count !== 1);
  const weights = measured.filter((one) => !isOptimizerState(one));
  return (weights.length > 0 ? weights : measured).sort((a, b) => Number(b.relativeL2) - Number(a.relativeL2)).at(0);
}

function charts({ unit, steps, curves, events, firstBadStep, best }: HistoryReport): (Markup | false)[] {
  const marks: Chart['marks'] = [
    ...(firstBadStep === null
      ? []
      : [{ x: firstBadStep, label: `first bad ${unit}: ${firstBadStep}`, tone: 'bad' as const }]),
    ...(best ? [{ x: best.step, label: `best: ${best.step}`, tone: 'good' as const }] : []),
  ];
  const overSteps = (title: string, points: Chart['points']): Markup | false =>
    chart({ title, xLabel: unit, points, marks });
  const named = [...new Set(events.flatMap(({ tensor, severity }) => (tensor && severity !== 'note' ? tensor : [])))];
  const sizeAt = ({ step, tensors }: Step, wanted: string): [number, number | null] => {
    const stats = tensors.find(({ name }) => name === wanted)?.stats;
    return [step, (stats && greatestMagnitude(stats)) ?? null];
  };
  const logged = METRICS.flatMap((metric) => curves.find((curve) => curve.metric === metric) ?? []);
  return [
    ...logged.map(({ metric, points }) =>
      overSteps(
        METRIC_NAMES[metric].replace(/^./, (first) => first.toUpperCase()),
        points,
      ),
    ),
    logged.length === 0 &&
      overSteps(
        'Loss',
        steps.map(({ step, loss }) => [step, loss]),
      ),
    overSteps(
      `Greatest relative L2 against the ${unit} before`,
      steps.map((step) => [step.step, mostChanged(step)?.relativeL2 ?? null]),
    ),
    ...named.slice(0, MAX_TENSOR_CHARTS).map((name) =>
      overSteps(
        `Greatest finite magnitude in ${name}`,
        steps.map((step) => sizeAt(step, name)),
      ),
    ),
  ];
}

function stepTable({ unit, steps, firstBadStep }: HistoryReport): Markup | false {
  const columns: Column<Step>[] = [
    { heading: unit, cell: ({ step }) => html`<span class="${step === firstBadStep && 'bad'}">${step}</span>` },
    { heading: 'checkpoint', words: true, cell: ({ name }) => name },
    ...(steps.some(({ loss }) => loss !== null)
      ? [{ heading: 'loss', cell: ({ loss }: Step) => numberCell(loss) }]
      : []),
    { heading: 'greatest change', cell: (step) => numberCell(mostChanged(step)?.relativeL2) },
    {
      heading: 'in',
      words: true,
      cell: (step) => (mostChanged(step)?.relativeL2 ? (mostChanged(step)?.name ?? '') : ''),
    },
  ];
  // Of a long run, the stretch around the first trouble, or else its end.
  const trouble = steps.findIndex(({ step }) => step === firstBadStep);
  const start = Math.max(0, Math.min(steps.length - MAX_STEPS, trouble < 0 ? Infinity : trouble - MAX_STEPS / 2));
  const shown = steps.slice(start, start + MAX_STEPS);
  return table(
    shown.length < steps.length ? `${shown.length} of ${steps.length} checkpoints` : 'Checkpoints',
    columns,
    shown,
    MAX_STEPS,
  );
}

export function historySection({ history }: Report): Markup | false {
  if (!history) return false;
  const events = history.events.map(({ kind, severity, message }) => ({
    label: kind,
    tone: severity === 'note' ? ('muted' as const) : ('bad' as const),
    message,
  }));
  const problems = history.steps.flatMap((step) => step.problems.map(problemRemark));
  return html`${remarks([...events, ...problems])} ${charts(history)} ${stepTable(history)}`;
}
