// Turns the tensors that a reader lists into a checkpoint's entries.
import { coverageOf, type Coverage } from '../../analysis/coverage';
import { sumOf } from '../../core/collections';
import { sameShape, volume } from '../../core/model/box';
import { checkLimit, ValueAllowance } from '../../core/model/limits';
import { warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import type { Quantization } from '../../models/quantization/weights';
import { withPlaceholderRoles } from '../../models/roles';
import { Entry } from './entry';
import { withSpill, type FileOrigin } from './origin';
import type { Scans } from './scans';

const WHOLE: Coverage = { gaps: [], overlaps: [] };

export interface Entries {
  /** The stored tensors. */
  entries: Entry[];
  /** What the model computes with: the stored tensors, but with each quantized weight in the place of its parts. */
  weights: Entry[];
  /** By id: the stored tensors, and then the weights that are computed from them. */
  all: Entry[];
  problems: Problem[];
}

interface Holder {
  name: string;
  fileBytes: number;
  origin: FileOrigin;
  scans: Scans;
}

export function entriesOf(
  tensors: Tensor[],
  { name, fileBytes, origin, scans }: Holder,
  quantization?: Quantization,
): Entries {
  checkCounts(tensors, name);
  const allowance = new ValueAllowance(fileBytes);
  const problems: Problem[] = [];
  const uses = new Map<string, number>();
  const entries = withPlaceholderRoles(tensors).map((listed, id) => {
    let tensor = isAffordable(listed, allowance) ? listed : { ...listed, oversized: true };
    if (quantization?.undecoded.has(tensors[id])) tensor = { ...tensor, role: 'bookkeeping' };
    const unique = uniqueName(tensor.name, uses);
    if (unique !== tensor.name) {
      const message = `${name} has more than one tensor named "${tensor.name}". A later one is listed as "${unique}".`;
      problems.push(warning('duplicate-name', message, { tensor: unique }));
      tensor = { ...tensor, name: unique };
    }
    const { shape, slices } = tensor;
    // The slices of a grid always tile it.
    const isTiled = tensor.chunkShape || (slices.length === 1 && sameShape(slices[0].size, shape));
    return new Entry(id, tensor, isTiled ? WHOLE : coverageOf(shape, slices, `Tensor "${unique}"`), scans);
  });
  if (!quantization || quantization.weights.length + quantization.undecoded.size === 0)
    return { entries, weights: entries, all: entries, problems };

  const byTensor = new Map(tensors.map((tensor, id) => [tensor, entries[id]]));
  const entriesFor = (own: Iterable<Tensor>): Entry[] => [...own].flatMap((tensor) => byTensor.get(tensor) ?? []);
  for (const entry of entriesFor(quantization.undecoded)) entry.partOf = 'undecoded';
  const computed = quantization.weights.map(({ tensor, scheme, parts: stored, dequantization }, at) => {
    const parts = entriesFor(stored);
    const oversized = parts.some((part) => part.tensor.oversized) || undefined;
    const weight = new Entry(entries.length + at, withSpill({ ...tensor, oversized }, origin), WHOLE, scans);
    weight.recipe = { scheme, parts, dequantization };
    for (const part of parts) part.partOf = weight;
    return weight;
  });
  const weights = new Set(entries.map((entry) => (typeof entry.partOf === 'object' ? entry.partOf : entry)));
  return { entries, weights: [...weights], all: [...entries, ...computed], problems };
}

export function checkCounts(tensors: Tensor[], name: string): void {
  checkLimit('tensors', tensors.length, name);
  checkLimit(
    'slices',
    sumOf(tensors, ({ slices }) => slices.length),
    name,
  );
}

/** Only readable slices are ever walked. */
function isAffordable({ dtype, slices, chunkShape }: Tensor, allowance: ValueAllowance): boolean {
  let values = 0;
  let bytes = 0;
  for (const slice of slices) {
    if (slice.fault || dtype === 'opaque') continue;
    values += volume(slice.size);
    bytes += slice.bytes;
  }
  return allowance.take(values, bytes, chunkShape !== undefined);
}

/** `uses` counts the names so far. */
function uniqueName(name: string, uses: Map<string, number>): string {
  let [unique, count] = [name, uses.get(name) ?? 1];
  while (uses.has(unique)) unique = `${name} (${++count})`;
  uses.set(unique, 1).set(name, count);
  return unique;
}
