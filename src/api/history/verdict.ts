import { isFault, type RunEvent } from '../../analysis/history/events';
import { counted, grouped, listed } from '../../core/text/humanize';
import { emptyPart } from '../check/part';
import { assess, type Verdict } from '../check/verdict';
import { hasError, type History } from './history';

export interface RunVerdict {
  ok: boolean;
  /** Green only if every step was read whole, and nothing at all was found. */
  tone: Verdict['tone'];
  headline: string;
  /** What it rests on, and what it leaves out. */
  basis: string;
  first?: RunEvent;
}

function labelOf({ steps }: History, tensor: string): string {
  return steps.find(({ tensors }) => tensors?.has(tensor))?.tensors?.get(tensor)?.label ?? tensor;
}

export function eventMessage(history: History, { tensor, phrase, detail }: RunEvent): string {
  return `${labelOf(history, tensor)} ${phrase}.${detail ? ` ${detail}` : ''}`;
}

export function runVerdict(history: History): RunVerdict {
  const { steps, events, isDone, track } = history;
  const first = events.find(isFault) ?? events.at(0);
  const damaged = steps.filter(({ problems }) => hasError(problems));
  const warned = steps.filter(({ problems }) => problems.length > 0 && !hasError(problems));
  const read = steps.filter(({ tensors }) => tensors);
  const measured = read.some(({ tensors }) => tensors?.values().some(({ stats }) => stats));
  const { ok, tone } = assess(
    steps.map(({ name, part, problems, done }) => ({
      ...(part ?? emptyPart(name, 'checkpoint', 'read')),
      progress: done ? 'read' : 'waiting',
      problems,
    })),
    { events: events.map((event) => ({ severity: isFault(event) ? 'fault' : 'note' })) },
  );
  const faulty = steps.flatMap(({ step, part }) => {
    const fault = part?.findings.find(({ severity }) => severity === 'fault');
    return fault ? `At ${history.named(step)}: ${fault.message}` : [];
  });
  const nothing = !isDone
    ? 'No trouble found so far.'
    : measured
      ? `No trouble found${damaged.length > 0 ? ' in what could be read' : ''}.`
      : 'There are no values to follow.';
  const { leftOut } = history;
  const basis = [
    `${grouped(read.length)} of ${counted(steps.length, track.unit)} read${!isDone && first ? ' so far, so it may start earlier' : ''}.`,
    damaged.length > 0 &&
      `Damaged or missing: ${listed(
        damaged.map(({ step }) => history.named(step)),
        5,
      )}.`,
    warned.length > 0 &&
      `There are warnings at ${listed(
        warned.map(({ step }) => history.named(step)),
        5,
      )}.`,
    !history.measuresChanges && 'Changes were not measured, so a frozen tensor would not show.',
    leftOut.length > 0 && `Left out, for want of a number: ${listed(leftOut, 3)}.`,
  ];
  return {
    ok,
    tone: tone === 'bad' ? tone : first ? 'warn' : measured ? tone : 'muted',
    headline: first && (isFault(first) || faulty.length === 0) ? story(history, first) : (faulty.at(0) ?? nothing),
    basis: basis.filter(Boolean).join(' '),
    first,
  };
}

/** All that goes wrong with the first tensor, and how many others go with it. */
function story(history: History, first: RunEvent): string {
  const alike = history.events.filter((event) => isFault(event) === isFault(first));
  const phrases = alike.filter(({ tensor }) => tensor === first.tensor).map(({ phrase }) => phrase);
  const others = alike.filter(({ tensor }) => tensor !== first.tensor);
  const count = (events: RunEvent[]): number => new Set(events.map(({ tensor }) => tensor)).size;
  const atOnce = count(others.filter(({ step }) => step === first.step));
  const later = count(others) - atOnce;
  const also = [
    atOnce > 0 && `${counted(atOnce, 'other tensor')} at the same ${history.track.unit}`,
    later > 0 && `${counted(later, atOnce > 0 ? 'more' : 'other tensor', atOnce > 0 ? 'more' : undefined)} later`,
  ].filter((words) => words !== false);
  const rest = also.length > 0 ? ` ${isFault(first) ? 'Also affected' : 'Also noted'}: ${listed(also)}.` : '';
  return `${labelOf(history, first.tensor)} ${phrases.slice(0, 3).join(', and ')}.${rest}`;
}
