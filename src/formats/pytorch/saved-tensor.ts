// What the calls to `_rebuild_*` in a pickle stand for. https://github.com/pytorch/pytorch/blob/main/torch/_utils.py
import { sameShape, spanOf, volume, type Shape } from '../../core/model/box';
import { bytesOf, kindOf, type DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import { error, warning, type Problem } from '../../core/model/problem';
import { numpyArray } from '../../codecs/pickle/numpy';
import { isCount, PyGlobal, PyObject, type PyValue } from '../../codecs/pickle/values';
import { decodedType, typeNamedBy } from './dtypes';
import { storageOf, type Storage } from './storage';

export type SavedTensor = View | Sparse | Undecoded;

/** Element (i, j, …) is the stored element `i * strides[0] + j * strides[1] + …`, counted from `offset`. */
export interface View {
  kind: 'view';
  dtype: DType;
  shape: Shape;
  strides: Shape;
  storage: Storage;
  /** In bytes, from the start of the storage. */
  offset: number;
  /** In bytes, from the first element to the last. */
  length: number;
  /** PyTorch conjugates and negates lazily, and saves the stored values with a flag. */
  conjugated: boolean;
  negated: boolean;
  quantizer?: { scale: number; zeroPoint: number } | { axis: number; scales: View; zeroPoints: View };
}

const SPARSE_LAYOUTS = ['coo', 'csr', 'csc', 'bsr', 'bsc'] as const;

export interface Sparse {
  kind: 'sparse';
  layout: (typeof SPARSE_LAYOUTS)[number];
  shape: Shape;
  /** COO's coordinates. Otherwise where each row's entries begin and their columns, or the other way round. */
  indexes: View[];
  values: View;
}

/** A tensor that is listed without values. */
export interface Undecoded {
  kind: 'undecoded' | 'damaged';
  storedType: string;
  shape: Shape;
  bytes: number;
  /** Follows the file's name in a sentence. */
  why: string;
  /** The attributes in which a subclass keeps its data. */
  inner?: PyValue;
}

const DAMAGED: Undecoded = {
  kind: 'damaged',
  storedType: 'unknown',
  shape: [],
  bytes: 0,
  why: 'is damaged: the description of a tensor makes no sense',
};
/** Parameters and subclasses wrap a tensor two or three deep. A cycle would do so for ever. */
const MAX_WRAPPERS = 6;
const MAX_BROADCAST_ENTRIES = 2 ** 20;

/** Undefined if the value is no tensor. */
export function savedTensor(value: PyValue | undefined, subject: string, depth = 0): SavedTensor | undefined {
  if (!(value instanceof PyObject)) return undefined;
  if (depth > MAX_WRAPPERS) return DAMAGED;
  const { type, args, state } = value;
  const unwrapped = (inner: PyValue | undefined): SavedTensor => savedTensor(inner, subject, depth + 1) ?? DAMAGED;
  const shapeAt = (index: number): Shape | undefined => sizes(args[index], subject);
  switch (type) {
    case 'torch._utils._rebuild_tensor':
    case 'torch._utils._rebuild_tensor_v2':
      return view(args, undefined, args[6], subject);
    case 'torch._utils._rebuild_tensor_v3':
      return view(args, typeNamedBy(args[6]), args[7], subject);
    case 'torch._utils._rebuild_parameter':
    case 'torch._utils._rebuild_parameter_with_state':
      return unwrapped(args[0]);
    // Before PyTorch 1.0.
    case 'torch.nn.parameter.Parameter':
    case 'torch.autograd.variable.Variable':
      return unwrapped(Array.isArray(state) ? state[0] : args[0]);
    case 'torch._tensor._rebuild_from_type':
    case 'torch._tensor._rebuild_from_type_v2':
    case 'torch.tensor._rebuild_from_type': {
      const [rebuild, , innerArgs, attributes] = args;
      if (!(rebuild instanceof PyGlobal) || !Array.isArray(innerArgs)) return DAMAGED;
      const tensor = unwrapped(new PyObject(rebuild.name, innerArgs));
      return rebuild.name.endsWith('_wrapper_subclass') && tensor.kind === 'undecoded'
        ? { ...tensor, inner: attributes }
        : tensor;
    }
    case 'torch._utils._rebuild_device_tensor_from_cpu_tensor': {
      const tensor = unwrapped(args[0]);
      if (tensor.kind !== 'view' || tensor.dtype === typeNamedBy(args[1])) return tensor;
      return undecoded(typeNamedBy(args[1]), tensor.shape, tensor.length, 'tensors that change type as they load');
    }
    case 'torch._utils._rebuild_device_tensor_from_numpy':
    case 'torch._utils._rebuild_xla_tensor': {
      const shape = args[0] instanceof PyObject ? numpyArray(args[0])?.shape : undefined;
      return undecoded(typeNamedBy(args[1]), shape, 0, 'tensors that an accelerator saved as NumPy arrays');
    }
    case 'torch._utils._rebuild_qtensor':
      return quantized(args, unwrapped, subject);
    case 'torch._utils._rebuild_sparse_tensor':
    case 'torch._utils._rebuild_sparse_csr_tensor':
      return sparse(args, unwrapped, subject);
    case 'torch._utils._rebuild_nested_tensor': {
      const buffer = unwrapped(args[0]);
      return buffer.kind === 'view'
        ? undecoded(`nested ${buffer.dtype}`, buffer.shape, buffer.length, 'nested tensors')
        : buffer;
    }
    case 'torch._utils._rebuild_meta_tensor_no_storage': {
      const why = 'holds tensors that were on the meta device, so they have shapes but no values';
      const shape = shapeAt(1);
      return shape ? { kind: 'undecoded', storedType: `meta ${typeNamedBy(args[0])}`, shape, bytes: 0, why } : DAMAGED;
    }
    case 'torch._utils._rebuild_wrapper_subclass':
      return undecoded(typeNamedBy(args[1]), shapeAt(2), 0, `tensors of the subclass ${typeNamedBy(args[0])}`);
    default:
      return undefined;
  }
}

/** A shape, strides or a position. */
export function sizes(value: PyValue | undefined, subject: string): Shape | undefined {
  if (!Array.isArray(value)) return undefined;
  checkLimit('rank', value.length, `A tensor of ${subject}`);
  return value.every(isCount) ? value : undefined;
}

export function whyNoValues({ kind, why }: Undecoded, file: string): Problem {
  const message = `${file} ${why}.`;
  return kind === 'damaged' ? error('corrupt', message, { file }) : warning('unsupported', message, { file });
}

export function notDecoded(what: string): string {
  return `holds ${what}, whose values are not decoded`;
}

function undecoded(storedType: string, shape: Shape | undefined, bytes: number, what: string): Undecoded {
  return shape ? { kind: 'undecoded', storedType, shape, bytes, why: notDecoded(what) } : DAMAGED;
}

/** The arguments begin with the storage, the offset, the shape and the strides. */
function view(args: PyValue[], ownType: string | undefined, flags: PyValue | undefined, subject: string): SavedTensor {
  const [storage, first] = [storageOf(args[0]), args[1]];
  const [shape, strides] = [sizes(args[2], subject), sizes(args[3], subject)];
  if (!storage || !isCount(first) || !shape || strides?.length !== shape.length) return DAMAGED;
  const type = ownType ?? storage.type;
  const dtype = decodedType(type);
  if (!dtype) return undecoded(type, shape, storage.bytes, `tensors of type ${type}`);

  const flag = (name: string): boolean => flags instanceof Map && Boolean(flags.get(name));
  const [conjugated, negated] = [flag('conj'), flag('neg')];
  const offset = storage.skipped + first * bytesOf(dtype);
  const length = spanOf(shape, strides) * bytesOf(dtype);
  if (flags instanceof Map && flags.size > Number(flags.has('conj')) + Number(flags.has('neg'))) {
    return undecoded(type, shape, length, 'tensors with flags that may change their values');
  }
  if (negated && (!/float|complex/.test(kindOf(dtype)) || bytesOf(dtype) === 1)) {
    return undecoded(type, shape, length, `lazily negated ${type} tensors (call resolve_neg() before saving)`);
  }
  if (volume(shape) > 0 && !(offset + length <= storage.bytes)) {
    return { ...DAMAGED, storedType: type, shape, why: 'is damaged: a tensor reaches past the end of its storage' };
  }
  return { kind: 'view', dtype, shape, strides, storage, offset, length, conjugated, negated };
}

/** After those of a view, the arguments have `(scheme, scale, zero_point)` or `(scheme, scales, zero_points, axis)`. */
function quantized(
  args: PyValue[],
  unwrapped: (inner: PyValue | undefined) => SavedTensor,
  subject: string,
): SavedTensor {
  const codes = view(args, undefined, undefined, subject);
  if (codes.kind !== 'view') return codes;
  const [scheme, scale, zeroPoint, axis] = Array.isArray(args[4]) ? args[4] : [];
  const name = typeNamedBy(scheme);
  if (name === 'per_tensor_affine' && typeof scale === 'number' && typeof zeroPoint === 'number')
    return { ...codes, quantizer: { scale, zeroPoint } };
  const [scales, zeroPoints] = [unwrapped(scale), unwrapped(zeroPoint)];
  const fits = (part: SavedTensor): part is View =>
    part.kind === 'view' && isCount(axis) && sameShape(part.shape, [codes.shape[axis]]);
  if (name === 'per_channel_affine' && isCount(axis) && fits(scales) && fits(zeroPoints))
    return { ...codes, quantizer: { axis, scales, zeroPoints } };
  return undecoded(
    codes.dtype,
    codes.shape,
    codes.length,
    `tensors quantized by ${name} in a form that is not known (call dequantize() before saving)`,
  );
}

/** Python saves `(layout, (indices…, values, shape))`, and TorchScript `(layout, shape, requires_grad, indices…, values)`. */
function sparse(
  [named, ...rest]: PyValue[],
  unwrapped: (inner: PyValue | undefined) => SavedTensor,
  subject: string,
): SavedTensor {
  const args = rest.length === 1 && Array.isArray(rest[0]) ? rest[0].slice(0, 5) : rest.slice(0, 5);
  const shape = sizes(args.find(Array.isArray), subject);
  const parts = args.filter((arg) => arg instanceof PyObject).map(unwrapped);
  const values = parts.pop();
  // TorchScript numbers them from 1.
  const layout = SPARSE_LAYOUTS.find((name, at) =>
    named instanceof PyObject ? named.args[0] === `torch.sparse_${name}` : named === at + 1,
  );
  if (!shape || !values || values.kind === 'sparse' || values.kind === 'damaged') return DAMAGED;
  if (!parts.every((part) => part.kind === 'view')) return DAMAGED;
  if (values.kind !== 'view') return { ...values, storedType: `sparse ${values.storedType}`, shape };
  // A broadcast part can claim any number of entries, and float8_e8m0fnu has no zero to fill the rest with.
  const isVast = (part: View): boolean => volume(part.shape) > Math.max(part.length, MAX_BROADCAST_ENTRIES);
  if (!layout || [values, ...parts].some(isVast) || values.dtype === 'float8_e8m0fnu')
    return undecoded(
      `sparse ${values.dtype}`,
      shape,
      values.length,
      'sparse tensors of an unusual kind (call to_dense() before saving)',
    );
  return { kind: 'sparse', layout, shape, indexes: parts, values };
}
