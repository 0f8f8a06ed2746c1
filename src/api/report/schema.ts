// The report's fields are a public interface: see docs/automation.md.
import type { Check } from '../../core/model/check';
import type { DatasetReport } from '../records/dataset-check';
import type { Difference } from '../../analysis/comparison/difference';
import type { Finding } from '../../analysis/findings/findings';
import type { Metric } from '../../core/model/run-curves';
import type { EventKind } from '../../analysis/history/run-event';
import type { Stats } from '../../analysis/statistics/summary';
import type { Box, Shape } from '../../core/model/box';
import type { ModelDescription } from '../../core/model/description';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import type { ProbeReport } from '../../core/model/probe-report';
import type { Problem } from '../../core/model/problem';

export interface Report {
  reportVersion: 1;
  /** True just when the command ends with 0. */
  ok: boolean;
  /** What was found in all that was named, and what that rests on. */
  verdict: string;
  checkpoints: CheckpointReport[];
  problems: Problem[];
  comparison?: ComparisonReport;
  conversion?: ConversionReport;
  history?: HistoryReport;
  probe?: ProbeReport;
}

export interface HistoryReport {
  verdict: string;
  /** What the steps' numbers count. */
  unit: 'step' | 'epoch';
  /** No step is left to read. */
  complete: boolean;
  /** The first saved step with a fault. */
  firstBadStep: number | null;
  /** Where something is wrong, the last whole step before it. */
  lastGoodStep: number | null;
  /** The good step with the lowest evaluation loss, or else the lowest loss. */
  best: { step: number; metric: Metric; value: number } | null;
  /** What was logged, also between the steps. Null stands for a value that is not finite. */
  curves: { metric: Metric; source?: string; points: [step: number, value: number | null][] }[];
  steps: {
    step: number;
    name: string;
    loss: number | null;
    evalLoss?: number;
    gradNorm?: number;
    learningRate?: number;
    /** Empty for a hole. `relativeL2` is against the step before. */
    tensors: { name: string; stats?: Stats; relativeL2: number | null }[];
    problems: Problem[];
  }[];
  /** Earliest first. One that is the whole run's has no tensor. */
  events: { kind: EventKind; severity: 'fault' | 'note'; tensor?: string; step: number; message: string }[];
}

export interface CheckpointReport {
  name: string;
  format: string;
  scanned: boolean;
  files: { name: string; size: number }[];
  model?: ModelDescription;
  tensors: TensorReport[];
  /** Those that are computed from stored tensors. Absent if there are none. */
  weights?: WeightReport[];
  records?: { count: number; multipart: number; bytes: number; sha256?: string };
  /** Only after a dataset check. */
  dataset?: DatasetReport;
  metadata: Metadata;
  problems: Problem[];
  checks: Check[];
  findings: (Pick<Finding, 'kind' | 'severity' | 'axis' | 'indices' | 'message' | 'fix'> & { tensor?: string })[];
  /** Where a rule's condition holds, but that is normal for such a tensor. */
  passedOver: Pick<Finding, 'kind' | 'tensor' | 'message'>[];
  /** As on top of the Health tab. */
  verdict: string;
}

export interface TensorReport {
  name: string;
  dtype: string;
  shape: Shape;
  /** For a block type, of the blocks as stored. */
  sha256?: string;
  dequantizedSha256?: string;
  stats?: Stats;
  slices?: (Box & { file: string })[];
}

/** The stats and the hash are those of its float32 values. */
export interface WeightReport extends Pick<TensorReport, 'name' | 'shape' | 'sha256' | 'stats'> {
  scheme: string;
  parts: string[];
}

export interface ComparisonReport {
  verdict: string;
  /** Nothing differs: not the structure, not the metadata, and no value beyond the tolerance. */
  same: boolean;
  /** They are the same, and neither has a fault. */
  sound: boolean;
  /** What A and B are called. */
  titles: string[];
  /** Absent if no values were compared. */
  summary?: ChangeSummary;
  /** Absent if only tensors were to be compared. */
  metadata?: MetadataComparison;
  onlyInA: string[];
  onlyInB: string[];
  renamed: { from: string; to: string }[];
  otherShape: { name: string; a: Shape; b: Shape }[];
  otherDtype: { name: string; a: string; b: string }[];
  tensors: ({ name: string } & Difference)[];
  notCompared: { name: string; reason: string }[];
  /** Pairs whose B has the values of another of A's tensors, as when layers were swapped. */
  reordered: { from: string; to: string }[];
  /** The automatic rules that lined pairs up. */
  rules: { rule: string; pairs: number }[];
  /** Pairs that match only with A's values in another order, and that order in words. */
  otherLayout: { name: string; layout: string }[];
  records?: RecordDifference;
}

/** How far some tensors moved, taken together. */
export interface GroupChange {
  name: string;
  tensors: number;
  changed: number;
  /** Null if A's are all zeros, or only hashes were compared. */
  relativeL2: number | null;
}

/** It covers the parameters that both sides have. Where there are none, it covers all the compared tensors. */
export interface ChangeSummary {
  /** The whole model's distance, in a sentence. */
  text: string;
  relativeL2: number | null;
  values: number;
  /** One cast explains every difference. */
  cast?: { from: string; to: string };
  /** The greatest change first. */
  kinds: GroupChange[];
  /** In the model's order. */
  layers: GroupChange[];
  /** The layers, and then the kinds, in which nothing changed. Numbers are folded. */
  unchanged: string[];
}

export interface MetadataChange {
  /** Such as `config`, `tokenizer` or `chat template`. */
  source: string;
  key: string;
  /** Absent where that side has none. A long value is cut to the place where the two differ. */
  a?: MetadataValue;
  b?: MetadataValue;
}

export interface MetadataComparison {
  /** Each source that was compared, and how many of its keys differ. */
  sources: { name: string; differences: number }[];
  /** The first 100 of each source. */
  changes: MetadataChange[];
  /** Whole sentences. */
  notCompared: string[];
  /** A side file could not be read. */
  damaged: boolean;
}

export interface RecordDifference {
  /** How many records each side has. */
  a: number;
  b: number;
  /** How many of those that both have differ in their payloads, and the number of the first. */
  different: number;
  first?: number;
}

export interface ConversionReport {
  /** False for a dry run, and after a failure. */
  written: boolean;
  files: { name: string; size: number; estimated?: boolean }[];
  tensors?: number;
  records?: number;
  renamed: { from: string; to: string }[];
  /** Every loss and change, with the source's tensors that it is about. */
  notes: { kind: Note['kind']; message: string; tensors: string[] }[];
  /** With an adapter: the weights that it changes. */
  merged?: WeightChange[];
  /** What came of reading the output back. */
  verification?: { sound: boolean; message: string };
}

export interface WeightChange {
  name: string;
  /** All three are absent for a tensor that is only replaced. */
  rank?: number;
  alpha?: number;
  scale?: number;
  /** Against the base, and in a conversion as it is written. Null for a tensor that is new or has another shape, or where a value is not finite. */
  relativeL2: number | null;
  /** Present if the change has NaN or Inf. */
  nonFinite?: true;
}
