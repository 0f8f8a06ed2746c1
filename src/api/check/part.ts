// What is known of one part of what the user named: a checkpoint, a group of side files, or a file that did not open.
import { hasRules } from '../../analysis/findings/findings';
import { sumOf } from '../../core/collections';
import type { Check } from '../../core/model/check';
import type { Problem } from '../../core/model/problem';
import { counted, grouped } from '../../core/text/humanize';
import { isScannable, isWhole } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { modelFacts, modelOf } from '../open/model';
import { findingsIn, type RankedFinding } from '../scan/findings';
import { embeddingOf, loadingOf } from '../scan/loading';
import type { Embedding } from '../../analysis/loading/tokenizer';
import { factsOfGguf, type TokenizerFacts } from '../../models/tokenizer-facts';
import type { Checkpoint } from '../../core/model/checkpoint';
import { hasCheckedDigest } from './file-digests';

/** Plain data, so that it outlasts the open checkpoint. */
export interface Part {
  /** A checkpoint's name, or a file's path. */
  name: string;
  kind: 'checkpoint' | 'config' | 'tokenizer' | 'trainer state' | 'file';
  /** Such as "291 tensors". */
  contents: string;
  /** What model it is, in a few phrases. */
  model?: string[];
  /** `listed` is all that a quick check does. */
  progress: 'waiting' | 'begun' | 'listed' | 'read';
  bytes: number;
  /** Whether stored checksums cover its values. Absent if no value was read. */
  checksums?: 'all' | 'some' | 'none';
  /** For a model, and for a tokenizer or a file that holds one. The verdict holds the two against each other. */
  embedding?: Embedding & { id: number };
  tokenizer?: TokenizerFacts;
  problems: Problem[];
  findings: RankedFinding[];
  passedOver: RankedFinding[];
  checks: Check[];
}

/** A part with nothing known of it yet. */
export function emptyPart(name: string, kind: Part['kind'], progress: Part['progress']): Part {
  return { name, kind, contents: '', progress, bytes: 0, problems: [], findings: [], passedOver: [], checks: [] };
}

/** `quick` says that its values are not going to be read. */
export function checkpointPart(checkpoint: OpenCheckpoint, quick = false): Part {
  const { found, entries, weights, contents, problems } = checkpoint;
  const records = contents.records?.summary();
  const model = modelOf(checkpoint);
  const isRead = checkpoint.isScanned && checkpoint.scans.duplicates !== undefined;
  const { findings, passedOver } = findingsIn(checkpoint);
  const checksums = checksumCoverage(checkpoint);
  return {
    name: found.name,
    kind: 'checkpoint',
    contents:
      records && entries.length === 0
        ? records.complete
          ? counted(records.count, 'record')
          : 'records'
        : counted(weights.length, 'tensor'),
    model: model && modelFacts(model),
    progress: isRead ? 'read' : quick ? 'listed' : 'begun',
    bytes: sumOf(contents.files, ({ size }) => size),
    checksums,
    embedding: model && embeddingOf(checkpoint),
    tokenizer: ownTokenizer(contents),
    problems,
    findings,
    passedOver,
    checks: [
      valuesCheck(checkpoint, quick),
      checksumsCheck(checkpoint, checksums),
      ...(model ? loadingOf(checkpoint).flatMap(({ check }) => check ?? []) : []),
      ...datasetCheck(checkpoint),
      ...(contents.unchecked ?? []).flatMap((one) => (one.name === 'checksums' ? [] : { ...one, done: false })),
    ],
  };
}

/** A vocabulary is long, and the page asks several times a second. */
const tokenizers = new WeakMap<Checkpoint, TokenizerFacts | undefined>();

function ownTokenizer(contents: Checkpoint): TokenizerFacts | undefined {
  if (!tokenizers.has(contents)) tokenizers.set(contents, factsOfGguf(contents.metadata));
  return tokenizers.get(contents);
}

function valuesCheck({ entries, weights, recordsPending }: OpenCheckpoint, quick: boolean): Check {
  if (quick) return { name: 'values', done: false, reason: 'Values were not read, only indexes and side files.' };
  const unread = sumOf(entries, (entry) => Number(!(entry.scanned && isWhole(entry))));
  const isPending = entries.some((entry) => !entry.scanned && isScannable(entry));
  const undecoded = sumOf(weights, ({ partOf }) => Number(partOf !== undefined));
  const reasons = [
    recordsPending && 'Not all records were read.',
    unread > 0 &&
      `${grouped(unread)} of ${counted(entries.length, 'tensor')} ${isPending ? 'not read yet' : 'could not be read'}.`,
    undecoded > 0 && `Not judged: ${counted(undecoded, 'tensor')} of quantized weights that cannot be computed.`,
  ].filter((reason) => reason !== false);
  return { name: 'values', done: reasons.length === 0, reason: reasons.join(' ') || undefined };
}

function checksumCoverage({ entries, contents, origin, recordsPending }: OpenCheckpoint): Part['checksums'] {
  const { records, files } = contents;
  const digested = new Set(files.flatMap(({ path }) => (hasCheckedDigest(origin, path) ? path : [])));
  if (records) {
    if (recordsPending) return undefined;
    return records.summary().hasChecksums || digested.has(records.file) ? 'all' : 'none';
  }
  const read = entries.filter((entry) => entry.scanned && isWhole(entry) && !entry.tensor.shape.includes(0));
  if (read.length === 0) return undefined;
  const checked = sumOf(read, ({ checked, tensor }) =>
    Number(checked || (digested.size > 0 && tensor.slices.every(({ file }) => digested.has(file)))),
  );
  return checked === read.length ? 'all' : checked > 0 ? 'some' : 'none';
}

function checksumsCheck({ contents }: OpenCheckpoint, coverage: Part['checksums']): Check {
  const skipped = contents.unchecked?.filter(({ name }) => name === 'checksums') ?? [];
  if (skipped.length > 0) return { name: 'checksums', done: false, reason: skipped.map((one) => one.reason).join(' ') };
  if (coverage === 'all') return { name: 'checksums', done: true };
  return { name: 'checksums', done: false, reason: CHECKSUM_REASONS[coverage ?? 'unread'] };
}

/** The verdict replaces these by one sentence for all parts. */
export const CHECKSUM_REASONS = {
  none: 'Its files store no checksums.',
  some: 'Its files store checksums for only some of the values.',
  unread: 'No value was read.',
};

function datasetCheck({ contents, entries, scans }: OpenCheckpoint): Check[] {
  const result = scans.dataset;
  if (result) return [{ name: 'dataset', done: true, reason: result.coverage }];
  if (!contents.records || entries.length > 0) return [];
  const reason = 'Images and duplicates among the records were not checked: the dataset check does that.';
  return [{ name: 'dataset', done: false, reason }];
}

/** How many tensors are of a type that the rules for values do not cover. */
export function unjudgedCount({ weights }: OpenCheckpoint): number {
  return sumOf(weights, (entry) => Number(entry.scanned && isWhole(entry) && !entry.partOf && !hasRules(entry.tensor)));
}
