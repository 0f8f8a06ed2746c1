// What the page shows of a comparison.
import type { Difference } from '../../analysis/comparison/difference';
import { aligned, appliedRules, nameIn } from '../../api/compare/pair';
import { pairUp, ruledNames } from '../../api/compare/pairing';
import { verdictOf, type ComparisonVerdict } from '../../api/compare/verdict';
import { type Shape } from '../../core/model/box';
import { structureOf, type StructureSection } from '../../api/compare/structure';
import { typeName } from '../../core/model/tensor';
import type { Problem } from '../../core/model/problem';
import type { Entry } from '../../api/open/entry';
import type { Comparison } from '../../api/compare/comparison';
import { AUTO_RULES, type Alignment, type AutoRule } from '../../api/compare/alignment';
import { diffCommand } from './command';

const SHOWN_LINES = 200;
const SHOWN_EXAMPLES = 4;

export interface ComparisonOverview extends ComparisonVerdict {
  name: string;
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

const nameOf = ({ tensor }: Entry): string => tensor.name;

export function comparisonOverview(comparison: Comparison): ComparisonOverview {
  const { b, alignment, done, serial } = comparison;
  const structure = structureOf(comparison).map(({ lines, ...section }) => ({
    ...section,
    lines: lines.slice(0, SHOWN_LINES),
    moreLines: Math.max(0, lines.length - SHOWN_LINES),
  }));
  return {
    name: b.found.name,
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
  const [{ pairs, onlyInA, onlyInB }, { names }] = await Promise.all([
    pairUp(a, b, alignment),
    ruledNames(a, alignment),
  ]);
  const alone = new Set(onlyInA);
  const changed = a.weights.flatMap((entry, index) =>
    names[index] === nameOf(entry) ? [] : { from: nameOf(entry), to: names[index], paired: !alone.has(entry) },
  );
  const examples = changed.toSorted((x, y) => Number(x.paired) - Number(y.paired)).slice(0, SHOWN_EXAMPLES);
  return { pairs: pairs.length, onlyInA: onlyInA.length, onlyInB: onlyInB.length, changed: changed.length, examples };
}
