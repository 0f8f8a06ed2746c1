// A checkpoint's findings, as a pure function of its listing and its scans. Nothing is read here.
import {
  emptyFindings,
  FINDING_KINDS,
  findingsOf,
  hasRules,
  type Finding,
  type FindingKind,
} from '../../analysis/findings/findings';
import { holeFindings } from '../../analysis/findings/holes';
import { impossibleFindings } from '../../analysis/findings/impossible';
import { channelFindings, nanChannelsFinding } from '../../analysis/findings/channels';
import { siblingFindings } from '../../analysis/findings/siblings';
import { groupBy } from '../../core/collections';
import { compareNames } from '../../core/text/natural-order';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { loadingFindings } from './loading';
import type { TensorScan } from './scan-tensor';

const EXPLAINS_SIZE = new Set<Finding['kind']>(['nan', 'inf', 'outlier', 'float16-overflow']);
const NONE: Finding[] = [];

/** With the id of its tensor's entry, or -1 if there is none. */
export type RankedFinding = Finding & { id: number };

/** Each list is ranked by kind, and then in the order of the layers. */
export interface Findings {
  findings: RankedFinding[];
  /** What would be a finding in another tensor, but is normal for this one. */
  passedOver: RankedFinding[];
  /** The `findings` of each entry that has any. */
  byId: Map<number, RankedFinding[]>;
}

const ofCheckpoints = new WeakMap<OpenCheckpoint, Findings & { revision: number }>();
const ofScans = new WeakMap<TensorScan, Finding[]>();

export function findingsIn(checkpoint: OpenCheckpoint): Findings {
  const { revision, duplicates = [] } = checkpoint.scans;
  const known = ofCheckpoints.get(checkpoint);
  if (known?.revision === revision) return known;
  const judged = checkpoint.weights.filter(({ partOf, tensor }) => !partOf && hasRules(tensor));
  const all = [
    ...judged.flatMap((entry) => valueFindings(entry).map((finding) => ({ ...finding, id: entry.id }))),
    ...ofLoading(checkpoint),
    ...(checkpoint.isScanned ? againstSiblings(judged) : []),
    ...Array.from(duplicates, ([id, finding]) => ({ ...finding, id })),
  ].sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind) || compareNames(a.tensor, b.tensor));
  const findings = all.filter(({ normalFor }) => !normalFor);
  const passedOver = all.filter(({ normalFor }) => normalFor);
  const result = { findings, passedOver, byId: groupBy(findings, ({ id }) => id), revision };
  ofCheckpoints.set(checkpoint, result);
  return result;
}

/** Gravest first. */
export function findingsOfEntry(checkpoint: OpenCheckpoint, { id }: Entry): Finding[] {
  return findingsIn(checkpoint).byId.get(id) ?? NONE;
}

export function gravestFinding(checkpoint: OpenCheckpoint, entries: readonly Entry[]): FindingKind | undefined {
  const { byId } = findingsIn(checkpoint);
  const kinds = new Set(entries.map(({ id }) => byId.get(id)?.[0].kind));
  return FINDING_KINDS.find((kind) => kinds.has(kind));
}

/** From a tensor's own values, with those that were passed over. */
export function valueFindings(entry: Entry): Finding[] {
  const { scan, tensor, partOf } = entry;
  if (partOf) return NONE;
  if (!scan?.summary) return tensor.shape.includes(0) ? emptyFindings(tensor) : NONE;
  const known = ofScans.get(scan);
  if (known) return known;
  const { summary, holes, oddLines } = scan;
  const isComplete = isWhole(entry);
  const inChannels = oddLines && isComplete && nanChannelsFinding(tensor, summary.stats, oddLines);
  const findings = [
    ...findingsOf(tensor, summary, isComplete).map((finding) => (finding.kind === 'nan' && inChannels) || finding),
    ...impossibleFindings(tensor, summary.stats),
    ...holeFindings(tensor, summary.stats, isComplete ? holes : []),
  ];
  // A row that could not be read has no sum, and would pass for zeros.
  if (oddLines && isComplete) findings.push(...channelFindings(tensor, summary.stats, oddLines, findings));
  ofScans.set(scan, findings.length > 0 ? findings : NONE);
  return findings;
}

function withIds(entries: Entry[], findings: [position: number, Finding][]): RankedFinding[] {
  return findings.map(([at, finding]) => ({ ...finding, id: entries[at].id }));
}

function ofLoading(checkpoint: OpenCheckpoint): RankedFinding[] {
  const findings = loadingFindings(checkpoint);
  const ids = new Map(findings.length > 0 ? checkpoint.weights.map(({ id, tensor }) => [tensor.name, id]) : []);
  return findings.map((finding) => ({ ...finding, id: ids.get(finding.tensor) ?? -1 }));
}

function againstSiblings(judged: Entry[]): RankedFinding[] {
  const isComparable = (entry: Entry): boolean =>
    isWhole(entry) && !valueFindings(entry).some(({ kind }) => EXPLAINS_SIZE.has(kind));
  const members = judged.map((entry) => ({
    tensor: entry.tensor,
    stats: isComparable(entry) ? entry.summary?.stats : undefined,
  }));
  return withIds(judged, siblingFindings(members));
}
