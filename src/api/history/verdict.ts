import { METRIC_NAMES, type Metric } from '../../core/model/run-curves';
import { isFault, type RunEvent } from '../../analysis/history/run-event';
import { counted, figure, grouped, listed } from '../../core/text/humanize';
import { emptyPart } from '../check/part';
import { assess, type Verdict } from '../check/verdict';
import { hasError, type History, type HistoryStep } from './history';

export interface RunVerdict {
  ok: boolean;
  /** Green only if every step was read whole, and nothing was found but what healthy runs have too. */
  tone: Verdict['tone'];
  headline: string;
  /** Which step to go back to, and which is the best. It may be empty. */
  advice: string;
  /** What it rests on, and what it leaves out. */
  basis: string;
  /** The event that the headline tells of. */
  first?: RunEvent;
  /** The first saved step with a fault. */
  firstBad?: number;
  /** Where something is wrong, the last whole step before it. */
  lastGood?: number;
  /** Among the good steps. */
  best?: { step: number; metric: Metric; value: number };
}

/** Problems of files that belong to no step, such as a save that failed. */
const MAX_STRAYS = 2;

type KeySteps = Pick<RunVerdict, 'firstBad' | 'lastGood' | 'best'>;

function sentenceOf({ steps }: History, { tensor }: RunEvent, phrase: string): string {
  if (tensor === undefined) return `${phrase}.`;
  return `${steps.find(({ tensors }) => tensors?.has(tensor))?.tensors?.get(tensor)?.label ?? tensor} ${phrase}.`;
}

export function eventMessage(history: History, event: RunEvent): string {
  return `${sentenceOf(history, event, event.phrase)}${event.detail ? ` ${event.detail}` : ''}`;
}

function faultAt({ part }: HistoryStep): string | undefined {
  return part?.findings.find(({ severity }) => severity === 'fault')?.message;
}

export function runVerdict(history: History): RunVerdict {
  const { steps, events, isDone } = history;
  const fault = events.find(isFault);
  const damaged = steps.filter(({ problems }) => hasError(problems));
  const measured = steps.some(({ tensors }) => tensors?.values().some(({ stats }) => stats));
  const { ok, tone } = assess(
    steps.map(({ name, part, problems, done }) => ({
      ...(part ?? emptyPart(name, 'checkpoint', 'read')),
      progress: done && isDone ? 'read' : 'waiting',
      problems,
    })),
    { events },
  );
  const keySteps = keyStepsOf(history, fault);
  const bad = steps.find(({ step }) => step === keySteps.firstBad);
  const finding = bad && bad.step < (fault?.step ?? Infinity) && `At ${history.named(bad.step)}: ${faultAt(bad)}`;
  const first = fault ?? (finding || damaged.length > 0 ? undefined : events.find(({ usual }) => !usual));
  const nothing = !isDone
    ? 'No trouble found so far.'
    : measured
      ? 'No trouble found.'
      : 'There are no values to follow.';
  const trouble = [finding, first && describeFirstEvent(history, first)].filter(Boolean).join(' ');
  return {
    ok,
    tone: tone === 'bad' ? tone : first ? 'warn' : measured ? tone : 'muted',
    headline: trouble || (damaged.length > 0 ? damageInWords(history, damaged) : nothing),
    advice: adviceOn(history, keySteps, fault !== undefined),
    basis: basisOf(history, first, damaged),
    first,
    ...keySteps,
  };
}

function keyStepsOf(history: History, fault: RunEvent | undefined): KeySteps {
  const { steps } = history;
  let bad = steps.findIndex((step) => (fault ? step.step >= fault.step : faultAt(step)));
  if (bad < 0) bad = steps.length;
  while (bad > 0 && faultAt(steps[bad - 1])) bad--;
  const good = steps.slice(0, bad).filter((step) => step.tensors && !hasError(step.problems) && !faultAt(step));
  const isTroubled = fault !== undefined || bad < steps.length || steps.some(({ problems }) => hasError(problems));
  const values = good.map((step) => history.valuesAt(steps.indexOf(step)));
  const metric = values.some(({ evalLoss }) => evalLoss !== undefined) ? 'evalLoss' : 'loss';
  const scored = good
    .map(({ step }, at) => ({ step, metric, value: values[at][metric] ?? NaN }) as const)
    .filter(({ value }) => Number.isFinite(value));
  return {
    firstBad: steps.at(bad)?.step,
    lastGood: isTroubled ? good.at(-1)?.step : undefined,
    best: scored.length > 1 ? scored.sort((a, b) => a.value - b.value)[0] : undefined,
  };
}

function adviceOn(
  { track: { unit }, isDone }: History,
  { firstBad, lastGood, best }: KeySteps,
  fails: boolean,
): string {
  const sentences: string[] = [];
  if (firstBad !== undefined) {
    const before = lastGood === undefined ? 'no good one comes before it' : `the last good one is ${lastGood}`;
    sentences.push(`The first bad ${unit} is ${firstBad}, and ${before}.`);
  } else if (lastGood !== undefined)
    sentences.push(`The last good ${unit} is ${lastGood}${fails ? ', and none was saved since' : ''}.`);
  if (best)
    sentences.push(
      `The best ${unit} is ${best.step}, by its ${METRIC_NAMES[best.metric]} of ${figure(best.value, 3)}.`,
    );
  // People roll back on this, so it waits for all the steps.
  return isDone ? sentences.join(' ') : '';
}

function damageInWords({ track, steps, isDone }: History, damaged: HistoryStep[]): string {
  const isOne = damaged.length === 1;
  const numbers = damaged.map(({ step }) => String(step));
  const which = `${track.unit === 'step' ? 'Step' : 'Epoch'}${isOne ? '' : 's'} ${listed(numbers, 5)}`;
  const state = isOne && damaged[0] === steps.at(-1) ? 'damaged, or still being written' : 'damaged or incomplete';
  const rest = damaged.length < steps.length ? ` No fault was found in the rest${isDone ? '' : ' so far'}.` : '';
  return `${which} ${isOne ? 'is' : 'are'} ${state}.${rest}`;
}

function basisOf(history: History, first: RunEvent | undefined, damaged: HistoryStep[]): string {
  const { steps, events, isDone, track, leftOut, named } = history;
  const namesOf = (some: HistoryStep[]): string =>
    listed(
      some.map(({ step }) => named(step)),
      5,
    );
  const read = steps.filter(({ tensors }) => tensors);
  const warned = steps.filter(({ problems }) => problems.length > 0 && !hasError(problems));
  const told = new Set(steps.flatMap(({ problems }) => problems.map(({ file }) => file)));
  const strays = history.catalog.strayProblems.filter(({ file }) => !told.has(file));
  const usual = events.filter((event) => event.usual).length;
  return [
    `${grouped(read.length)} of ${counted(steps.length, track.unit)} read${!isDone && first ? ' so far, so it may start earlier' : ''}.`,
    steps[0].isBase && `${steps[0].name} is taken as ${named(0)}.`,
    usual > 0 && `${counted(usual, 'note is', 'notes are')} normal for a healthy run.`,
    damaged.length > 0 && `Damaged or missing: ${namesOf(damaged)}.`,
    warned.length > 0 && `There are warnings at ${namesOf(warned)}.`,
    !history.measuresChanges && 'Changes were not measured, so a frozen tensor would not show.',
    leftOut.length > 0 && `Left out, for want of a place among the ${track.unit}s: ${listed(leftOut, 3)}.`,
    ...strays.slice(0, MAX_STRAYS).map(({ message }) => message),
    ...history.logCaveats,
  ]
    .filter(Boolean)
    .join(' ');
}

/** All that goes wrong with the first tensor, and how many others go with it. */
function describeFirstEvent(history: History, first: RunEvent): string {
  const alike = history.events.filter((event) => event.severity === first.severity && !event.usual);
  const own = first.tensor === undefined ? [first] : alike.filter(({ tensor }) => tensor === first.tensor);
  const others = alike.filter(({ tensor }) => tensor !== undefined && tensor !== first.tensor);
  const count = (events: RunEvent[]): number => new Set(events.map(({ tensor }) => tensor)).size;
  const atOnce = count(others.filter(({ step }) => step === first.step));
  const later = count(others) - atOnce;
  const noun = first.tensor === undefined ? 'tensor' : 'other tensor';
  const also = [
    atOnce > 0 && `${counted(atOnce, noun)} at the same ${history.track.unit}`,
    later > 0 && `${atOnce > 0 ? `${grouped(later)} more` : counted(later, noun)} later`,
  ].filter((words) => words !== false);
  const rest = also.length > 0 ? ` ${isFault(first) ? 'Also affected' : 'Also noted'}: ${listed(also)}.` : '';
  const phrases = own.slice(0, 3).map(({ phrase }) => phrase);
  return `${sentenceOf(history, first, phrases.join(', and '))}${rest}`;
}
