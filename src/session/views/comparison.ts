// What the page shows of a comparison.
import type { Difference } from '../../analysis/comparison/difference';
import type { Interval } from '../../analysis/statistics/distribution';
import type { Histogram } from '../../analysis/statistics/histogram';
import { aligned, appliedRules, nameIn, type Pair } from '../../api/compare/pair';
import { pairAndFilter, ruledNames, sidesOf } from '../../api/compare/pairing';
import type { ChangeSummary, MetadataComparison } from '../../api/report/schema';
import { verdictOf, type ComparisonVerdict } from '../../api/compare/verdict';
import { histogramOf } from '../../api/values/histogram';
import type { Job } from '../../core/io/job';
import { volume, type Shape } from '../../core/model/box';
import { structureOf, type StructureSection } from '../../api/compare/structure';
import { isIntegral } from '../../core/model/dtype';
import { typeName } from '../../core/model/tensor';
import type { Problem } from '../../core/model/problem';
import type { Comparison } from '../../api/compare/comparison';
import { AUTO_RULES, type Alignment, type AutoRule } from '../../api/compare/alignment';
import { diffCommand } from './command';

const SHOWN_LINES = 200;
const SHOWN_EXAMPLES = 4;

export interface ComparisonOverview extends ComparisonVerdict {
  format: string;
  alignment: Alignment;
  /** The automatic rules that paired anything, or are turned off. */
  autoRules: { rule: AutoRule; words: string; pairs?: number }[];
  serial: number;
  done: boolean;
  /** The same comparison, for a shell. */
  command: string | undefined;
  /** B's. */
  problems: Problem[];
  /** Of the kinds, those that moved most. */
  summary?: ChangeSummary;
  metadata?: MetadataComparison;
  structure: (StructureSection & { moreLines: number })[];
}

export interface PairRow extends Partial<Difference> {
  /** The pair's position, by which more can be asked about it. */
  pair: number;
  /** Its relative L2 over the greatest of all. */
  share?: number;
  /** B's name, and A's where that is another. */
  name: string;
  was?: string;
  dtypes: [string, string];
  shape: Shape;
  obstacle?: string;
}

export function comparisonOverview(comparison: Comparison): ComparisonOverview {
  const { b, alignment, done, serial, summary, metadata } = comparison;
  const structure = structureOf(comparison).map(({ lines, ...section }) => ({
    ...section,
    lines: lines.slice(0, SHOWN_LINES),
    moreLines: Math.max(0, lines.length - SHOWN_LINES),
  }));
  return {
    format: b.found.format.name,
    alignment,
    autoRules: [...appliedRules(comparison.pairs), ...(alignment.without ?? []).map((rule) => ({ rule }))].map(
      (one) => ({ ...one, words: AUTO_RULES[one.rule] }),
    ),
    done,
    serial,
    command: diffCommand(comparison),
    ...verdictOf(comparison),
    problems: b.problems.slice(0, SHOWN_LINES),
    summary: summary && {
      ...summary,
      kinds: summary.kinds.slice(0, SHOWN_LINES),
      layers: summary.layers.slice(0, 5 * SHOWN_LINES),
      unchanged: summary.unchanged.slice(0, SHOWN_LINES),
    },
    metadata,
    structure,
  };
}

export function pairRow({ pairs }: Comparison, pair: number): PairRow {
  const { a, b, difference, obstacle } = pairs[pair];
  const [was, name] = [nameIn(pairs[pair], 'a'), nameIn(pairs[pair], 'b')];
  return {
    pair,
    name,
    was: was === name ? undefined : was,
    dtypes: [typeName(a.tensor), typeName(b.tensor)],
    shape: aligned(pairs[pair], 'b').shape,
    obstacle,
    ...difference,
  };
}

export interface AlignmentPreview {
  pairs: number;
  onlyInA: number;
  onlyInB: number;
  /** How many of A's names the user's rules change, and the first of those. */
  changed: number;
  examples: { from: string; to: string; paired: boolean }[];
}

/** What an alignment would pair, from the listings alone. */
export async function previewOf({ a, b }: Comparison, alignment: Alignment): Promise<AlignmentPreview> {
  const [side] = sidesOf(a, b, alignment);
  const [{ pairs, onlyInA, onlyInB }, { names }] = await Promise.all([
    pairAndFilter(a, b, alignment),
    ruledNames(a, side, alignment),
  ]);
  const alone = new Set(onlyInA);
  const changed = side.flatMap(({ item, name }, index) =>
    names[index] === name ? [] : { from: name, to: names[index], paired: !alone.has(item) },
  );
  const examples = changed.toSorted((x, y) => Number(x.paired) - Number(y.paired)).slice(0, SHOWN_EXAMPLES);
  return { pairs: pairs.length, onlyInA: onlyInA.length, onlyInB: onlyInB.length, changed: changed.length, examples };
}

/** Both sides' histograms over the same bins. Without a range, over all that is worth drawing of either. */
export async function histogramsOfPair(
  pair: Pair,
  range: Interval | undefined,
  job: Job,
): Promise<{ a: Histogram; b: Histogram } | undefined> {
  const [a, b] = (['a', 'b'] as const).map((side) => {
    const [stored, form] = [pair[side].summary?.spread?.range, pair.forms?.[side]];
    const shift = form?.kind === 'shift' ? form.by : 0;
    return { tensor: form ? aligned(pair, side) : pair[side].tensor, range: stored?.map((end) => end + shift) };
  });
  if (!a.range || !b.range) return undefined;
  range ??= [Math.min(a.range[0], b.range[0]), Math.max(a.range[1], b.range[1])];
  const binning = { count: volume(b.tensor.shape), integral: [a, b].every(({ tensor }) => isIntegral(tensor.dtype)) };
  return { a: await histogramOf(a, range, job, binning), b: await histogramOf(b, range, job, binning) };
}
