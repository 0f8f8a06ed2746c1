// Where one rank's piece of a DTensor lies. https://github.com/pytorch/pytorch/blob/main/torch/distributed/tensor/_utils.py
import { attribute, attributeIn, isCount, PyObject, type PyValue } from '../../../codecs/pickle/values';
import { sameShape, volume, type Box, type Shape } from '../../../core/model/box';
import { savedTensor, sizes, type Undecoded, type View } from '../saved-tensor';

export interface Piece {
  local: View;
  /** Of the whole tensor. */
  shape: Shape;
  box: Box;
  /** How many ranks its mesh has. */
  ranks: number;
}

export function isDTensor(saved: Undecoded): boolean {
  return attributeIn(saved.inner, '_local_tensor') !== undefined && attributeIn(saved.inner, '_spec') !== undefined;
}

/** The piece, or else what kind of DTensors cannot be placed. */
export function pieceOf(saved: Undecoded, subject: string): Piece | string {
  const [local, spec] = [
    savedTensor(attributeIn(saved.inner, '_local_tensor'), subject),
    attributeIn(saved.inner, '_spec'),
  ];
  if (local?.kind !== 'view') return 'DTensors whose pieces are not plain tensors';
  const [mesh, placements] = [attribute(spec, 'mesh'), attribute(spec, 'placements')];
  const [counts, place] = [meshShape(mesh, subject), sizes(attribute(mesh, '_coordinate_on_dim'), subject)];
  if (!Array.isArray(placements) || counts?.length !== placements.length || place?.length !== counts.length) {
    return 'DTensors whose mesh is of an unknown form';
  }
  const { shape } = saved;
  const [start, size] = [shape.map(() => 0), [...shape]];
  for (const [meshAxis, placement] of placements.entries()) {
    const kind = placement instanceof PyObject ? placement.type.split('.').at(-1) : 'unknown';
    if (kind === 'Replicate') continue;
    const dim = attribute(placement, 'dim');
    const axis = typeof dim === 'number' && dim < 0 ? dim + shape.length : dim;
    if (kind !== 'Shard' || !isCount(axis) || axis >= shape.length) return `DTensors with the placement ${kind}`;
    // As torch.chunk cuts: the last pieces may be short, or empty.
    const step = Math.ceil(size[axis] / counts[meshAxis]);
    const skipped = Math.min(size[axis], step * place[meshAxis]);
    start[axis] += skipped;
    size[axis] = Math.min(step, size[axis] - skipped);
  }
  const fits = sameShape(size, local.shape) || (volume(size) === 0 && volume(local.shape) === 0);
  return fits ? { local, shape, box: { start, size }, ranks: volume(counts) } : 'DTensors that are cut unevenly';
}

/** Up to PyTorch 2.8 a mesh held a tensor of ranks. An axis of the later layout can itself be a tuple. */
function meshShape(mesh: PyValue | undefined, subject: string): Shape | undefined {
  const axes = attribute(attribute(mesh, '_layout'), 'shape');
  if (axes === undefined) return savedTensor(attribute(mesh, 'mesh'), subject)?.shape;
  const lengths = (Array.isArray(axes) ? axes : [axes]).map((axis) =>
    sizes(Array.isArray(axis) ? axis : [axis], subject),
  );
  return lengths.every((parts) => parts !== undefined) ? lengths.map(volume) : undefined;
}
