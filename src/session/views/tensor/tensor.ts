// What the inspector shows of one tensor.
import type { Finding } from '../../../analysis/findings/findings';
import type { Summary } from '../../../analysis/statistics/summary';
import { whyAbsent } from '../../../api/values/numbers';
import { fitsIn, volume, type Box, type Shape } from '../../../core/model/box';
import { type DType } from '../../../core/model/dtype';
import { textsIn, type Notation } from '../../../core/text/notation';
import { withAxesSplit } from '../../../core/tensor/strided-view';
import type { Job } from '../../../core/io/job';
import { typeName, type Slice, type Tensor } from '../../../core/model/tensor';
import { ProblemError, toProblem } from '../../../core/model/problem';
import { readBox } from '../../../core/tensor/read-tensor';
import { isScannable, isWhole, type Entry } from '../../../api/open/entry';
import { findingsOfEntry } from '../../../api/scan/findings';
import type { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import { scanIfUnchanged } from '../../../api/scan/batch';
import { scanTensor, type ScanOptions, type TensorScan } from '../../../api/scan/scan-tensor';
import { leftByScan } from '../../../api/scan/taken';
import { storedBytes } from '../../../core/model/tensor';
import { kernelOrderOf, type KernelOrder } from '../../../models/kernel-order';
import { storeScan } from '../../../api/scan/store-results';

/** A tensor of up to this many values is sorted when it is inspected, which makes its quantiles exact. */
const MAX_SORTED = 2 ** 20;
const MAX_CELLS = 2 ** 16;

/** A box of a tensor: one that a slice holds, or that none or several do. */
export type Extent = Box &
  ({ kind: 'slice'; file: string; rank?: number; fault?: string; filled?: boolean } | { kind: 'gap' | 'overlap' });

export interface TensorDetail {
  name: string;
  displayName?: string;
  tiedTo?: string;
  dtype: DType;
  type: string;
  shape: Shape;
  chunkShape?: Shape;
  /** Of its axes, if it is a convolution's kernel. */
  kernelOrder?: KernelOrder;
  bytes: number;
  /** In row-major order of where they start. */
  extents: Extent[];
  whole: boolean;
  findings: Finding[];
  /** The stored tensors that a weight is computed from. */
  parts?: Link[];
  /** The weight that a stored tensor is a part of. */
  partOf?: Link;
}

interface Link {
  id: number;
  name: string;
}

export interface SlicePlace {
  /** Absent where the values are not in one range, or cannot be found. */
  offset?: number;
  bytes?: number;
}

/** A tensor by its id, with some of its axes split if there is a `shape`. */
export interface TensorView {
  tensor: number;
  shape?: Shape;
}

export function viewedTensor(entries: { entry(id: number): Entry }, { tensor: id, shape }: TensorView): Tensor {
  const { tensor } = entries.entry(id);
  return shape ? withAxesSplit(tensor, shape) : tensor;
}

/** A cell's text, or why it has none. */
export type Cell = string | { absent: 'missing' | 'overlap' };

function extentsOf({ tensor, coverage }: Entry): { extent: Extent; slice?: Slice }[] {
  const slices = tensor.slices.map((slice) => {
    const { start, size, file, rank, fault, filled } = slice;
    return { extent: { kind: 'slice', start, size, file, rank, fault: fault?.message, filled } as const, slice };
  });
  const defects = (kind: 'gap' | 'overlap', boxes: Box[]): { extent: Extent }[] =>
    boxes.map(({ start, size }) => ({ extent: { kind, start, size } }));
  return [...slices, ...defects('gap', coverage.gaps), ...defects('overlap', coverage.overlaps)].sort(
    ({ extent: a }, { extent: b }) => a.start.reduce((order, at, axis) => order || at - b.start[axis], 0),
  );
}

function linkTo({ id, tensor }: Entry): Link {
  return { id, name: tensor.name };
}

export function detailOf(checkpoint: OpenCheckpoint, entry: Entry): TensorDetail {
  const { tensor } = entry;
  const { name, displayName, tiedTo, dtype, shape, chunkShape } = tensor;
  return {
    name,
    displayName,
    tiedTo,
    dtype,
    type: typeName(tensor),
    shape,
    chunkShape,
    kernelOrder: kernelOrderOf(displayName ?? name, checkpoint.found.format.id, checkpoint.metadata.format),
    bytes: storedBytes(tensor),
    extents: extentsOf(entry).map(({ extent }) => extent),
    whole: isWhole(entry),
    findings: findingsOfEntry(checkpoint, entry),
    parts: entry.recipe?.parts.map(linkTo),
    partOf: typeof entry.partOf === 'object' ? linkTo(entry.partOf) : undefined,
  };
}

/** Where the extents from `start` up to `end` are stored. */
export async function placesOf(entry: Entry, start: number, end: number, job: Job): Promise<SlicePlace[]> {
  const places: SlicePlace[] = [];
  for (const { slice } of extentsOf(entry).slice(start, end)) {
    const data = await slice?.open().catch((thrown: unknown) => void toProblem(thrown, entry.tensor.name));
    places.push({
      offset: data?.interleaved ? undefined : data?.offset,
      bytes: slice?.fault || !data ? slice?.bytes : data.length,
    });
    await job.step();
  }
  return places;
}

/** Scans the tensor now if the scan has not reached it, so the selected one always comes first. */
export async function summaryOf(checkpoint: OpenCheckpoint, entry: Entry, job: Job): Promise<Summary | undefined> {
  // A large tensor that a running scan is already reading is not read twice.
  const isLarge = volume(entry.tensor.shape) > MAX_SORTED;
  if (isLarge) await leftByScan(checkpoint.scans, [entry], job);
  const read = async (options: ScanOptions): Promise<TensorScan> => {
    if (!isLarge) job.expect(storedBytes(entry.tensor));
    return scanIfUnchanged(checkpoint, entry, (tensor) => scanTensor(tensor, job, options));
  };
  if (isScannable(entry) && !entry.scanned)
    storeScan(checkpoint, entry, await read({ packed: entry.partOf !== undefined }));
  const { summary } = entry;
  if (isLarge || summary?.spread?.exactQuantiles !== false) return summary;
  // Sorting sums the values in another order, so only its quantiles are shown, and nothing of it is kept.
  const sorted = await read({ maxSorted: MAX_SORTED, packed: true });
  if (sorted.faults.every(([slice]) => entry.tensor.slices[slice].fault))
    return { ...summary, spread: sorted.summary?.spread };
  storeScan(checkpoint, entry, sorted);
  return entry.summary;
}

/** The cells of a box in row-major order. */
export async function cellsOf(tensor: Tensor, box: Box, notation: Notation): Promise<{ box: Box; cells: Cell[] }> {
  if (!fitsIn(box, tensor.shape) || volume(box.size) > MAX_CELLS)
    throw new RangeError('The box is outside the tensor, or too large');
  const { elements, sources, faults } = await readBox(tensor, box);
  // Our own failure must not pass for values that the file lacks.
  const failure = faults.find(({ code }) => code === 'internal');
  if (failure) throw new ProblemError(failure);
  const texts = sources.includes(1) ? textsIn(notation, tensor.dtype, elements) : [];
  return {
    box,
    cells: Array.from(sources, (count, index): Cell => (count === 1 ? texts[index] : { absent: whyAbsent(count) })),
  };
}
