// The type and the shape of a dataset or an attribute.
import { roundUp } from '../../core/io/bytes';
import { checkedShape, volume, type Shape } from '../../core/model/box';
import { indices } from '../../core/collections';
import { numericTypeNamed, type DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { Fields } from './structures/file';

export interface Datatype {
  dtype: DType;
  /** Stored bytes of one element. */
  width: number;
  bigEndian?: boolean;
  /** How a string ends. One of variable length lies in the global heap. */
  text?: (typeof PADDINGS)[number] | 'variable';
  /** For a type that is not decoded: what it is. */
  name?: string;
  /** For an array type: its axes, which follow the dataset's own, as in h5py. */
  axes?: Shape;
}

const PADDINGS = ['terminated', 'zeros', 'spaces'] as const;
// prettier-ignore
const CLASSES = [
  'integer', 'float', 'time', 'string', 'bit field', 'opaque', 'compound', 'reference', 'enumeration',
  'variable-length', 'array', 'complex',
] as const;
/** By their bits in all, and those of the exponent. */
const FLOATS: Partial<Record<string, DType>> = {
  '8 5': 'float8_e5m2',
  '16 5': 'float16',
  '16 8': 'bfloat16',
  '32 8': 'float32',
  '64 11': 'float64',
};
const IMPLIED_LEADING_BIT = 2;
const VAX_ORDER = 64;

interface Head {
  version: number;
  flags: number;
  width: number;
  depth: number;
}

function undecoded(name: string, width: number): Datatype {
  return { dtype: 'opaque', name, width };
}

/** The cursor ends up after the type only for an integer or a float, which is all that the others need. */
export function parseDatatype(fields: Fields, depth = 0): Datatype {
  checkLimit('nesting', depth, `A datatype of ${fields.subject}`);
  const [first, flags, width] = [fields.u8(), fields.uint(3), fields.u32()];
  const head = { version: first >> 4, flags, width, depth };
  const kind = CLASSES.at(first & 15);
  if (width === 0 || head.version === 0) fields.corrupt('a datatype is impossible');
  const type = head.version <= 5 ? parseClass(kind, fields, head) : undefined;
  return type ?? undecoded(kind ?? `class ${first & 15}`, width);
}

function parseClass(kind: (typeof CLASSES)[number] | undefined, fields: Fields, head: Head): Datatype | undefined {
  const { flags, width, depth } = head;
  switch (kind) {
    case 'integer':
    case 'bit field': {
      const [offset, bits] = [fields.u16(), fields.u16()];
      const dtype = numericTypeNamed(`${flags & 8 ? '' : 'u'}int${8 * width}`);
      const isWhole = offset === 0 && bits === 8 * width;
      return dtype && isWhole ? { dtype, width, bigEndian: !!(flags & 1) } : undecoded(`${bits}-bit ${kind}`, width);
    }
    case 'float':
      return parseFloatType(fields, head);
    case 'string':
      return (flags & 15) < PADDINGS.length ? { dtype: 'string', width, text: PADDINGS[flags & 15] } : undefined;
    case 'variable-length':
      return (flags & 15) === 1 ? { dtype: 'string', width, text: 'variable' } : undefined;
    case 'enumeration':
      return parseEnumeration(fields, head);
    case 'compound':
      return parsePair(fields, head);
    case 'complex':
      // Both parts have one type, and are real and imaginary.
      return (flags & 7) === 1 ? complexOf(parseDatatype(fields, depth + 1), width) : undefined;
    case 'array':
      return parseArray(fields, head);
    default:
      return undefined;
  }
}

function parseFloatType(fields: Fields, { flags, width }: Head): Datatype {
  const [offset, bits] = [fields.u16(), fields.u16()];
  const [exponentAt, exponentBits, mantissaAt, mantissaBits] = fields.take(4);
  const bias = fields.u32();
  const isIeee =
    offset + mantissaAt === 0 &&
    bits === 8 * width &&
    exponentAt === mantissaBits &&
    [exponentAt + exponentBits, flags >> 8].every((signAt) => signAt === bits - 1) &&
    bias === 2 ** (exponentBits - 1) - 1 &&
    ((flags >> 4) & 3) === IMPLIED_LEADING_BIT &&
    !(flags & VAX_ORDER);
  const dtype = isIeee ? FLOATS[`${bits} ${exponentBits}`] : undefined;
  return dtype ? { dtype, width, bigEndian: !!(flags & 1) } : undecoded(`${bits}-bit float`, width);
}

function memberName(fields: Fields, version: number): string {
  const length = fields.bytes.indexOf(0, fields.position) - fields.position;
  const name = fields.text(length);
  fields.skip(roundUp(length + 1, version < 3 ? 8 : 1) - length);
  return name;
}

/** Its integers. h5py stores a bool as one. */
function parseEnumeration(fields: Fields, { version, flags, width, depth }: Head): Datatype | undefined {
  const base = parseDatatype(fields, depth + 1);
  if (base.width !== width || base.axes || !base.dtype.includes('int')) return undefined;
  if (width !== 1 || flags !== 2) return base;
  const members = [memberName(fields, version), memberName(fields, version), ...fields.take(2)].join();
  return members === 'FALSE,TRUE,0,1' ? { dtype: 'bool', width } : base;
}

/** h5py stores a complex number as a compound of `r` and `i`. */
function parsePair(fields: Fields, { version, flags, width, depth }: Head): Datatype | undefined {
  if (flags !== 2 || width > 16) return undefined;
  const parts: Datatype[] = [];
  for (const [index, name] of ['r', 'i'].entries()) {
    if (memberName(fields, version) !== name || fields.uint(version < 3 ? 4 : 1) !== (index * width) / 2)
      return undefined;
    if (version === 1 && fields.take(28)[0] !== 0) return undefined;
    parts.push(parseDatatype(fields, depth + 1));
    if (!complexOf(parts[index], width)) return undefined;
  }
  return parts[0].bigEndian === parts[1].bigEndian ? complexOf(parts[0], width) : undefined;
}

function complexOf(part: Datatype, width: number): Datatype | undefined {
  if (part.axes || width !== 2 * part.width || !['float32', 'float64'].includes(part.dtype)) return undefined;
  return { ...part, dtype: width === 8 ? 'complex64' : 'complex128', width };
}

function parseArray(fields: Fields, { version, width, depth }: Head): Datatype | undefined {
  const rank = fields.u8();
  fields.skip(version < 3 ? 3 : 0);
  const own = indices(rank).map(() => fields.u32());
  fields.skip(version < 3 ? 4 * rank : 0);
  const base = parseDatatype(fields, depth + 1);
  const axes = [...own, ...(base.axes ?? [])];
  return volume(axes) * base.width === width
    ? { ...base, axes }
    : fields.corrupt('an array type does not fit its size');
}

export interface Dataspace {
  shape: Shape;
  /** What each axis may grow to, which is infinite if it has no limit. */
  maxShape: Shape;
}

/** Undefined for a null dataspace, which has no shape and no values. */
export function parseDataspace(fields: Fields): Dataspace | undefined {
  const [version, rank, flags] = [fields.version(1, 2, 'a dataspace'), fields.u8(), fields.u8()];
  if (fields.u8() === 2 && version === 2) return undefined;
  fields.skip(version === 1 ? 4 : 0);
  const shape = checkedShape(
    indices(rank).map(() => fields.length()),
    `An array in ${fields.subject}`,
  );
  const maxShape = flags & 1 ? shape.map(() => fields.bound()) : shape;
  if (shape.some((length, axis) => length > maxShape[axis])) fields.corrupt('a shape is greater than its own maximum');
  return { shape, maxShape };
}
