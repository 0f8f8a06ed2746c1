import type { StepTable } from './step-table';

/** Among events at one step, a cause comes before its effects. */
export const EVENT_KINDS = [
  'blow-up',
  'inf',
  'nan',
  'loss-diverges',
  'stalled',
  'reshaped',
  'vanishes',
  'appears',
  'frozen',
] as const;

export type EventKind = (typeof EVENT_KINDS)[number];

export interface RunEvent {
  kind: EventKind;
  /** A fault fails the run. */
  severity: 'fault' | 'note';
  /** Healthy runs have this note too, so it does not colour the verdict. */
  usual?: boolean;
  /** Absent where it is the whole run's. */
  tensor?: string;
  /** The first step that shows it. For the loss it is a logged step, which need not have been saved. */
  step: number;
  /** What follows the tensor's name in a sentence, or else a whole one. It has no full stop. */
  phrase: string;
  detail?: string;
  /** Puts the worst first, among those of one kind and step. */
  weight?: number;
}

/** A step that has been read. */
export interface Snapshot {
  step: number;
  tensors: StepTable;
  /** It has errors, so a tensor that it does not list may only be lost. */
  damaged: boolean;
}

/** Gives "step 125" or "epoch 3". */
export type StepLabel = (step: number) => string;

export function isFault({ severity }: Pick<RunEvent, 'severity'>): boolean {
  return severity === 'fault';
}

export function eventTone(event: Pick<RunEvent, 'severity' | 'usual'>): 'bad' | 'warn' | 'muted' {
  return isFault(event) ? 'bad' : event.usual ? 'muted' : 'warn';
}

/** Equal for events that are listed together. */
export function groupKey(event: RunEvent): string {
  return `${event.kind} ${event.step} ${eventTone(event)}`;
}
