import type { Interval } from '../../analysis/statistics/distribution';
import { align as alignTensors } from '../../api/compare/compare';
import type { Alignment } from '../../api/compare/alignment';
import { rootsOf } from '../../api/compare/roots';
import { open } from '../../api/open/open';
import { savedReportIn } from '../../api/open/saved-report';
import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import { need, type SessionState } from '../state';
import { sortedPairs, type PairSort } from '../../api/compare/ranking';
import {
  comparisonOverview,
  histogramsOfPair,
  pairRow,
  previewOf,
  type AlignmentPreview,
  type PairRow,
} from '../views/comparison';

/** The next scan compares the values. `second` is other files, or another of this drop's checkpoints, which with `roots` can be the one on screen. */
export async function compareWith(
  state: SessionState,
  job: Job,
  second: FileRef[] | number,
  roots: string[] = [],
): Promise<void> {
  const catalog = typeof second === 'number' ? undefined : await open(state.platform, second, job);
  const a = state.saved ?? state.checkpoint;
  const b = catalog
    ? ((await savedReportIn(catalog)) ?? (await state.firstIn(catalog)))
    : await state.openSecond(second, job);
  if ('report' in a || 'report' in b) {
    const { hashedIn } = await import('../../api/compare/by-hashes');
    // A report without hashes is refused now, so that the scan does not stop at it.
    for (const side of [a, b]) if ('report' in side) hashedIn(side);
    state.comparison = undefined;
    state.byHashes = { sides: [a, b], serial: (state.byHashes?.serial ?? 0) + 1 };
    return;
  }
  state.byHashes = undefined;
  state.describeComparison = comparisonOverview;
  state.comparison = await alignTensors(a, b, { by: 'name', roots: rootsOf(a, b, roots) });
  if (b !== a) state.others.probe = b;
}

export async function align(state: SessionState, _: Job, alignment: Alignment): Promise<void> {
  const { a, b } = need(state.comparison, 'comparison');
  state.comparison = await alignTensors(a, b, alignment);
}

export function stopComparing(state: SessionState): void {
  state.comparison = state.byHashes = undefined;
}

export function pairPage(
  state: SessionState,
  _: Job,
  sort: PairSort,
  start: number,
  end: number,
): { start: number; rows: PairRow[]; total: number } {
  const comparison = need(state.comparison, 'comparison');
  const greatest = comparison.pairs.reduce((max, { difference }) => Math.max(max, difference?.relativeL2 ?? 0), 0);
  const rows = sortedPairs(comparison, sort)
    .slice(start, end)
    .map((pair) => pairRow(comparison, pair))
    .map((row) => ({ ...row, share: (row.relativeL2 ?? 0) / (greatest || 1) }));
  return { start, rows, total: comparison.pairs.length };
}

/** The pair that one of A's tensors is in, and its row. A stack of experts is in several, and gives the one that moved most. */
export function pairOfTensor(
  state: SessionState,
  _: Job,
  tensor: number,
  sort: PairSort,
): { row: PairRow; index: number } | undefined {
  const comparison = need(state.comparison, 'comparison');
  const pair = sortedPairs(comparison, { column: 'relativeL2', descending: true }).find(
    (at) => comparison.pairs[at].a.id === tensor,
  );
  if (pair === undefined) return undefined;
  return { row: pairRow(comparison, pair), index: sortedPairs(comparison, sort).indexOf(pair) };
}

export function pairHistograms(
  state: SessionState,
  job: Job,
  pair: number,
  range: Interval | undefined,
): ReturnType<typeof histogramsOfPair> {
  return state.reading(() => histogramsOfPair(state.pair(pair), range, job));
}

export function previewAlignment(state: SessionState, _: Job, alignment: Alignment): Promise<AlignmentPreview> {
  return previewOf(need(state.comparison, 'comparison'), alignment);
}
