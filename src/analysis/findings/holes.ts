// Which runs of zeros are holes: those that neither the rows, nor padding, nor sparsity explain.
import { sumOf } from '../../core/collections';
import { positionOf, volume } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import type { Tensor } from '../../core/model/tensor';
import { counted, grouped } from '../../core/text/humanize';
import { roleOf } from '../../models/roles';
import type { Stats } from '../statistics/summary';
import { canHaveZeroRuns, joinRuns, MAX_RUNS, MIN_RUN_BYTES, type StoredRun } from '../statistics/zero-runs';
import { hasMaskValues } from './exemptions';
import { toFinding, type Finding } from './findings';

/** The greatest share of zeros among dense values. Quantizing to a few bits rounds many to zero. */
const DENSE = { plain: 0.02, quantized: 0.25 };
/** Shorter axes, such as a convolution's, count as part of a row. */
const MIN_ROW_VALUES = 16;
/** So many zeros can lie beside a row of zeros by chance. */
const CHANCE_ZEROS = 3;

export interface Hole {
  /** Of its first value in the tensor. */
  position: number[];
  count: number;
  /** It begins within a row, and ends within one. Otherwise only one of the two holds. */
  enclosed: boolean;
}

/** False where the stats alone rule out a hole. */
export function mayHaveHoles(tensor: Tensor, { zeros, count }: Stats): boolean {
  return zeros < count && zeros * bytesOf(tensor.dtype) >= MIN_RUN_BYTES && canHaveZeroRuns(tensor);
}

/** Undefined unless the tensor `mayHaveHoles`. */
export function holesOf(tensor: Tensor, stats: Stats, found: StoredRun[]): Hole[] | undefined {
  if (!mayHaveHoles(tensor, stats)) return undefined;
  const runs = joinRuns(tensor, found);
  const inRuns = sumOf(runs, ({ start, end }) => end - start);
  const share = (stats.zeros - inRuns) / (stats.count - inRuns);
  if (runs.length > MAX_RUNS || !(share >= 0 && share <= (tensor.blocks ? DENSE.quantized : DENSE.plain))) return [];
  return runs.flatMap((run, at) => holeAt(tensor, run, [runs[at - 1], runs[at + 1]], share) ?? []);
}

function holeAt(tensor: Tensor, run: StoredRun, others: (StoredRun | undefined)[], share: number): Hole | undefined {
  const { axes, start, end } = run;
  const slice = tensor.slices[run.slice];
  const size = axes.map((axis) => slice.size[axis]);
  const width = size.reduceRight((inner, length) => (inner < MIN_ROW_VALUES ? inner * length : inner), 1);
  // A block of chunks is not streamed as it is stored, and a chunk that was never written is zeros.
  if (width === volume(size) || (slice.chunks ?? 1) > 1) return undefined;
  if ((end - start) * (slice.bytes / volume(size)) < MIN_RUN_BYTES) return undefined;
  // Padded columns, bands and blocks leave a run in the next row too.
  const isNear = (other?: StoredRun): boolean =>
    other?.slice === run.slice && Math.max(other.start - end, start - other.end) < width;
  if (others.some(isNear)) return undefined;

  // Columns of zeros lengthen a run of whole rows. Half a row is the sines of position 0.
  const slack = CHANCE_ZEROS + 2 * share * width;
  const cutsRow = (overhang: number): boolean => overhang > slack && overhang !== width / 2;
  const [before, after] = [(width - (start % width)) % width, end % width];
  const enclosed = cutsRow(before) && cutsRow(after);
  // What reaches one end of a single row is its padding.
  if (!enclosed && (end - start < width || !(cutsRow(before) || cutsRow(after)))) return undefined;
  const stored = positionOf(start, size);
  const position = slice.start.map((first, axis) => first + stored[axes.indexOf(axis)]);
  return { position, count: end - start, enclosed };
}

export function holeFindings(tensor: Tensor, stats: Stats, found: Hole[] = []): Finding[] {
  if (found.length === 0 || hasMaskValues(stats)) return [];
  const role = roleOf(tensor);
  // Only a weight is known not to be padded from within a row.
  const holes = found.filter(({ enclosed }) => enclosed || role === 'weight');
  if (holes.length === 0 || role === 'bookkeeping') return [];
  const zeros = grouped(sumOf(holes, ({ count }) => count));
  const runs = holes.length === 1 ? 'one run,' : `${counted(holes.length, 'run')}, the first`;
  return [
    toFinding(tensor.name, {
      kind: 'zero-run',
      severity: 'fault',
      what: `has ${zeros} zeros amid dense values, in ${runs} from [${holes[0].position.join(', ')}]. A failed write or download leaves such a hole: restore the file from a copy`,
      axis: 0,
      indices: [...new Set(holes.map(({ position }) => position[0]))].sort((a, b) => a - b),
      cells: { channelsOf: 'zero-run' },
    }),
  ];
}
