import { FINDING_KINDS, type FindingKind } from '../../analysis/findings/findings';
import { rankedFindings, rankedPassedOver, type RankedFinding } from '../../api/scan/findings';
import { healthVerdict } from '../../api/scan/health';
import type { Problem } from '../../core/model/problem';
import { layerName } from '../../models/layers';
import { isOptimizerState } from '../../models/roles';
import { groupBy, sumOf } from '../../core/collections';
import { findingsOfEntry, isScannable, isWhole, type Entry } from '../../api/open/entry';
import type { Inspection } from '../../api/open/inspection';

interface FindingGroup {
  kind: FindingKind;
  count: number;
  /** Some are faults. */
  grave: boolean;
  /** Only the first, with faults before notes. */
  findings: RankedFinding[];
}

export interface Health {
  tensors: number;
  /** Tensors of which every value was read. */
  scanned: number;
  verdict: string;
  /** Gravest first. */
  groups: FindingGroup[];
  passedOverGroups: FindingGroup[];
}

/** Each group has up to `shown` findings. */
export function healthOf(inspection: Inspection, problems: Problem[], shown: number): Health {
  return {
    tensors: inspection.entries.length,
    scanned: sumOf(inspection.entries, (entry) => Number(entry.scanned && isWhole(entry))),
    verdict: healthVerdict(inspection, problems),
    groups: byKind(rankedFindings(inspection), shown),
    passedOverGroups: byKind(rankedPassedOver(inspection), shown),
  };
}

function byKind(ranked: RankedFinding[], shown: number): FindingGroup[] {
  return [...groupBy(ranked, ({ kind }) => kind)].map(([kind, all]) => ({
    kind,
    count: all.length,
    grave: all.some(({ severity }) => severity === 'fault'),
    findings: all
      .toSorted((a, b) => a.severity.localeCompare(b.severity))
      .slice(0, shown)
      .map((finding) => ({ ...finding, indices: undefined })),
  }));
}

/** A tensor's distribution in brief, or that of several neighbours where there are more tensors than columns. */
export interface ProfileColumn {
  /** The tensor that stands for the column: an unreadable one, one with a finding, or else the widest. */
  id: number;
  name: string;
  tensors: number;
  /** Such as `layers.3`, or a short name for a tensor that is in no layer. */
  layer: string;
  /** Some or all of its values cannot be read. */
  unreadable: boolean;
  /** min, 1%, 25%, 75%, 99% and max. Absent if no value is finite. */
  levels?: number[];
  finding?: FindingKind;
  optimizer: boolean;
}

/** `entries` are in layer order. */
export function profileOf(entries: Entry[], maxColumns: number): ProfileColumn[] {
  const drawn = entries.filter((entry) => !entry.partOf && (isUnreadable(entry) || entry.summary?.stats.count));
  const each = Math.ceil(drawn.length / maxColumns);
  return [...groupBy(drawn.entries(), ([index]) => Math.floor(index / each)).values()].map((members) => {
    const columns = members.map(([, entry]) => columnOf(entry));
    const gravity = ({ finding, unreadable }: ProfileColumn): number =>
      unreadable ? -1 : finding ? FINDING_KINDS.indexOf(finding) : FINDING_KINDS.length;
    const width = ({ levels }: ProfileColumn): number => (levels ? levels[5] - levels[0] : 0);
    return { ...columns.sort((a, b) => gravity(a) - gravity(b) || width(b) - width(a))[0], tensors: columns.length };
  });
}

function isUnreadable(entry: Entry): boolean {
  return !isWhole(entry) || !isScannable(entry);
}

function columnOf(entry: Entry): ProfileColumn {
  const { id, tensor, summary } = entry;
  const [low, quarter, , threeQuarters, high] = summary?.spread?.quantiles ?? [];
  return {
    id,
    name: tensor.displayName ?? tensor.name,
    tensors: 1,
    layer: layerName(tensor.displayName ?? tensor.name),
    unreadable: isUnreadable(entry),
    levels: summary?.spread && [
      Number(summary.stats.min),
      low,
      quarter,
      threeQuarters,
      high,
      Number(summary.stats.max),
    ],
    finding: findingsOfEntry(entry).at(0)?.kind,
    optimizer: isOptimizerState(tensor),
  };
}
