import { FINDING_KINDS, type FindingKind } from '../../analysis/findings/findings';
import { FILL, REPAIR } from '../../analysis/loading/model';
import { unjudgedCount, type Part } from '../../api/check/part';
import { assess, type Verdict } from '../../api/check/verdict';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { gravestFinding, type RankedFinding } from '../../api/scan/findings';
import { shownName } from '../../api/table/row';
import { folderOf } from '../../core/io/paths';
import { counted } from '../../core/text/humanize';
import { knownEvents, knownParts } from '../checking';
import type { SessionState } from '../state';
import { layerName } from '../../models/layers';
import { isOptimizerState } from '../../models/roles';
import { groupBy } from '../../core/collections';
import { isScannable, isWhole, type Entry } from '../../api/open/entry';

interface FindingGroup {
  kind: FindingKind;
  count: number;

  /** Only the first, with faults before notes. */
  findings: (RankedFinding & { remedy?: 'fill' | 'repair' })[];
}

export interface Health {
  tensors: number;

  /** Most serious first. */
  groups: FindingGroup[];
  passedOverGroups: FindingGroup[];
  /** Tensors to which no rule for values applies. */
  unjudged?: string;
  /** The other parts that the verdict covers, failed ones first. */
  others: OtherPart[];
  moreOthers: number;
  /** Faults that the verdict counts, and that only the run's history shows. */
  runFaults: number;
  /** The conversion that applies every fix of the faults. */
  repair: { to: string; repair: boolean; fill: boolean };
}

interface OtherPart {
  name: string;
  /** For a checkpoint, its position among the choices. */
  choice?: number;
  contents: string;
  tone: Verdict['tone'];
  message: string;
}

const SHOWN_OTHERS = 200;
const TONE_ORDER = ['bad', 'warn', 'muted', 'good'];

/** Each group has up to `shown` findings. */
export function healthOf(state: SessionState, shown: number): Health {
  const { checkpoint, catalog } = state;
  const [own, ...rest] = knownParts(state);
  const choices = new Map(catalog.discovery.found.map(({ name }, choice) => [name, choice]));
  const others = rest
    .filter(({ name }) => name !== '')
    .map((part) => otherPart(part, part.kind === 'checkpoint' ? choices.get(part.name) : undefined))
    .sort((a, b) => TONE_ORDER.indexOf(a.tone) - TONE_ORDER.indexOf(b.tone));
  const unjudged = unjudgedCount(checkpoint);
  const { config, adapterConfig } = checkpoint.folder;
  const offers = (fix: string): boolean => own.findings.some((one) => one.fix === fix && one.severity === 'fault');
  return {
    tensors: checkpoint.entries.length,

    groups: byKind(own.findings, shown),
    passedOverGroups: byKind(own.passedOver, shown),
    unjudged:
      unjudged > 0
        ? `No rule applies to ${counted(unjudged, 'tensor that does not hold floats', 'tensors that do not hold floats')}.`
        : undefined,
    others: others.slice(0, SHOWN_OTHERS),
    moreOthers: Math.max(0, others.length - SHOWN_OTHERS),
    runFaults: knownEvents(state)?.length ?? 0,
    repair: {
      to: (config ?? adapterConfig) ? 'huggingface' : 'safetensors',
      repair: offers(REPAIR),
      fill: offers(FILL),
    },
  };
}

function otherPart(part: Part, choice: number | undefined): OtherPart {
  const { name, kind, contents, progress, problems, findings } = part;
  const { tone, headline } = assess([part]);
  // The problems of files that are no checkpoints are listed above.
  const first = choice === undefined ? undefined : (problems.at(0) ?? findings.find((one) => one.severity === 'fault'));
  const isGroup = kind !== 'checkpoint' && kind !== 'file';
  return {
    name: isGroup ? folderOf(name) + kind : name,
    choice,
    contents,
    tone,
    message: progress === 'waiting' ? 'Not checked yet.' : tone === 'good' ? '' : `${headline} ${first?.message ?? ''}`,
  };
}

function byKind(ranked: RankedFinding[], shown: number): FindingGroup[] {
  return [...groupBy(ranked, ({ kind }) => kind)].map(([kind, all]) => ({
    kind,
    count: all.length,

    findings: all
      .toSorted((a, b) => a.severity.localeCompare(b.severity))
      .slice(0, shown)
      .map((finding) => ({
        ...finding,
        indices: undefined,
        remedy: finding.fix === undefined ? undefined : finding.fix === FILL ? 'fill' : 'repair',
      })),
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
export function profileOf(checkpoint: OpenCheckpoint, entries: Entry[], maxColumns: number): ProfileColumn[] {
  const drawn = entries.filter((entry) => !entry.partOf && (isUnreadable(entry) || entry.summary?.stats.count));
  const each = Math.ceil(drawn.length / maxColumns);
  return [...groupBy(drawn.entries(), ([index]) => Math.floor(index / each)).values()].map((members) => {
    const columns = members.map(([, entry]) => columnOf(checkpoint, entry));
    const rank = ({ finding, unreadable }: ProfileColumn): number =>
      unreadable ? -1 : finding ? FINDING_KINDS.indexOf(finding) : FINDING_KINDS.length;
    const width = ({ levels }: ProfileColumn): number => (levels ? levels[5] - levels[0] : 0);
    return { ...columns.sort((a, b) => rank(a) - rank(b) || width(b) - width(a))[0], tensors: columns.length };
  });
}

function isUnreadable(entry: Entry): boolean {
  return !isWhole(entry) || !isScannable(entry);
}

function columnOf(checkpoint: OpenCheckpoint, entry: Entry): ProfileColumn {
  const { id, tensor, summary } = entry;
  const [low, quarter, , threeQuarters, high] = summary?.spread?.quantiles ?? [];
  return {
    id,
    name: shownName(entry),
    tensors: 1,
    layer: layerName(shownName(entry)),
    unreadable: isUnreadable(entry),
    levels: summary?.spread && [
      Number(summary.stats.min),
      low,
      quarter,
      threeQuarters,
      high,
      Number(summary.stats.max),
    ],
    finding: gravestFinding(checkpoint, [entry]),
    optimizer: isOptimizerState(tensor),
  };
}
