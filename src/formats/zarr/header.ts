// An array's header: `.zarray` in version 2, and `zarr.json` in version 3.
import type { Codec } from '../../codecs/chunks/codec';
import { parseDescr } from '../../codecs/numpy/dtypes';
import { isJsonObject, objectOf } from '../../codecs/text/json';
import { indices } from '../../core/collections';
import { checkedShape, rowMajorStrides, type Shape } from '../../core/model/box';
import { bytesOf, isNumeric, numericTypeNamed, type DType } from '../../core/model/dtype';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { codecNamed, hasChecksum, type NamedCodec } from './codecs';

/** Each can inflate what the one before it gave. */
const MAX_CODECS = 8;

export interface Header {
  shape: Shape;
  /** Absent for a type that is not decoded. */
  dtype?: DType;
  storedType: string;
  fill: MetadataValue;
  /** Of what is stored under one key: a chunk, or a shard of them. */
  cellShape: Shape;
  /** A key's parts before the indexes, and what joins them all. Old stores of version 2 do not say which. */
  keys: { lead: string[]; separator?: string };
  /** Or the name of something that is not read. */
  encoding: Encoding | string;
}

export interface Encoding {
  /** In the order in which they are undone. */
  codecs: Codec[];
  checked: boolean;
  bigEndian: boolean;
  strides?: Shape;
  sharding?: Sharding;
}

export interface Sharding {
  chunkShape: Shape;
  indexAtStart: boolean;
  indexChecked: boolean;
}

/** `subject` is the header's path. */
export function parseHeader(json: Metadata, subject: string): Header {
  const fields = new Fields(subject);
  if (json.zarr_format === 2) return version2(json, fields);
  if (json.zarr_format === 3) return version3(json, fields);
  return fail('unsupported', `${subject} is not read: its zarr_format is neither 2 nor 3.`);
}

class Fields {
  readonly #subject: string;

  constructor(subject: string) {
    this.#subject = subject;
  }

  wrong(field: string): never {
    return fail('corrupt', `${this.#subject} is damaged: its "${field}" is missing or impossible.`);
  }

  shape(json: Metadata, field: string): Shape {
    const value = json[field];
    const isShape = Array.isArray(value) && value.every((length) => typeof length === 'number');
    return isShape ? checkedShape(value, this.#subject) : this.wrong(field);
  }

  separator(json: Metadata, field: string): string | undefined {
    const value = json[field] ?? undefined;
    return value === undefined || value === '.' || value === '/' ? value : this.wrong(field);
  }

  /** A name alone, or an object with one. */
  named(value: MetadataValue | undefined, field: string): NamedCodec {
    if (typeof value === 'string') return { name: value, configuration: {} };
    if (!isJsonObject(value) || typeof value.name !== 'string') return this.wrong(field);
    return { name: value.name, configuration: objectOf(value.configuration) };
  }

  codecs(json: Metadata, field: string): NamedCodec[] {
    const list = json[field];
    return Array.isArray(list) && list.length > 0 ? list.map((each) => this.named(each, field)) : this.wrong(field);
  }
}

function version2(json: Metadata, fields: Fields): Header {
  const { dtype: descr, order, compressor, filters, fill_value: fill = null } = json;
  if (!descr) fields.wrong('dtype');
  if (order !== 'C' && order !== 'F') fields.wrong('order');
  if (compressor === undefined) fields.wrong('compressor');
  const storedType = typeof descr === 'string' ? descr : 'records';
  const type = parseDescr(storedType);
  const cellShape = fields.shape(json, 'chunks');
  const steps = [filters ?? [], compressor ?? []]
    .flat()
    .map((step) =>
      isJsonObject(step) && typeof step.id === 'string'
        ? { name: step.id, configuration: step }
        : fields.wrong('compressor'),
    );
  const axes = order === 'F' ? indices(cellShape.length).reverse() : undefined;
  return {
    shape: fields.shape(json, 'shape'),
    // TensorStore writes the names of ml_dtypes as they are.
    dtype: type && isNumeric(type.dtype) ? type.dtype : numericTypeNamed(storedType),
    storedType,
    fill,
    cellShape,
    keys: { lead: [], separator: fields.separator(json, 'dimension_separator') },
    encoding: encodingOf(steps, type?.bigEndian ?? false, axes && stridesOf(cellShape, axes)),
  };
}

function version3(json: Metadata, fields: Fields): Header {
  const shape = fields.shape(json, 'shape');
  const storedType = fields.named(json.data_type, 'data_type').name;
  const dtype = numericTypeNamed(storedType);
  const grid = fields.named(json.chunk_grid, 'chunk_grid');
  const naming = fields.named(json.chunk_key_encoding, 'chunk_key_encoding');
  const cellShape = grid.name === 'regular' ? fields.shape(grid.configuration, 'chunk_shape') : shape;
  const separator = fields.separator(naming.configuration, 'separator') ?? (naming.name === 'v2' ? '.' : '/');
  const { storage_transformers: transformers, fill_value: fill = fields.wrong('fill_value') } = json;
  const [unread] = [
    ...(grid.name === 'regular' ? [] : [`the chunk grid "${grid.name}"`]),
    ...(['default', 'v2'].includes(naming.name) ? [] : [`the key encoding "${naming.name}"`]),
    ...(Array.isArray(transformers) && transformers.length > 0 ? ['a storage transformer'] : []),
  ];
  const encoding = unread ?? pipelineOf(fields.codecs(json, 'codecs'), cellShape, dtype, fields);
  const keys = { lead: naming.name === 'v2' ? [] : ['c'], separator };
  return { shape, dtype, storedType, fill, cellShape, keys, encoding };
}

/** Any number of transposes, then one codec that makes bytes of the array, and then those for bytes. */
function pipelineOf(steps: NamedCodec[], shape: Shape, dtype: DType | undefined, fields: Fields): Encoding | string {
  if (steps.length > MAX_CODECS) return `more than ${MAX_CODECS} codecs`;
  const transposes = steps.findIndex(({ name }) => name !== 'transpose');
  if (transposes < 0) fields.wrong('codecs');
  const [{ name, configuration }, ...rest] = steps.slice(transposes);
  if (name === 'sharding_indexed')
    return steps.length > 1 ? 'codecs around its shards' : shardedOf(configuration, dtype, fields);
  if (name !== 'bytes') return `the codec "${name}"`;
  const { endian } = configuration;
  if (endian !== 'big' && endian !== 'little' && dtype && bytesOf(dtype) > 1) fields.wrong('endian');
  let axes = indices(shape.length);
  for (const step of steps.slice(0, transposes)) {
    const order = fields.shape(step.configuration, 'order');
    if (order.length !== axes.length || !axes.every((axis) => order.includes(axis))) fields.wrong('order');
    axes = order.map((axis) => axes[axis]);
  }
  return encodingOf(rest, endian === 'big', transposes > 0 ? stridesOf(shape, axes) : undefined);
}

function shardedOf(configuration: Metadata, dtype: DType | undefined, fields: Fields): Encoding | string {
  const chunkShape = fields.shape(configuration, 'chunk_shape');
  const inner = pipelineOf(fields.codecs(configuration, 'codecs'), chunkShape, dtype, fields);
  if (typeof inner === 'string') return inner;
  if (inner.sharding) return 'shards within shards';
  const index = fields.codecs(configuration, 'index_codecs');
  const names = index.map(({ name }) => name).join();
  if (!/^bytes(,crc32c)?$/.test(names) || index[0].configuration.endian === 'big') return 'an unusual shard index';
  const { index_location: location = 'end' } = configuration;
  if (location !== 'start' && location !== 'end') fields.wrong('index_location');
  return { ...inner, sharding: { chunkShape, indexAtStart: location === 'start', indexChecked: index.length > 1 } };
}

function encodingOf(steps: NamedCodec[], bigEndian: boolean, strides: Shape | undefined): Encoding | string {
  if (steps.length > MAX_CODECS) return `more than ${MAX_CODECS} codecs`;
  const unread = steps.find((step) => !codecNamed(step));
  if (unread) return `the codec "${unread.name}"`;
  const codecs = steps.flatMap((step) => codecNamed(step) ?? []).reverse();
  return { codecs, checked: steps.some(hasChecksum), bigEndian, strides };
}

/** Stored axis i is the array's axis `axes[i]`. */
function stridesOf(shape: Shape, axes: number[]): Shape {
  const stored = rowMajorStrides(axes.map((axis) => shape[axis]));
  return shape.map((_, axis) => stored[axes.indexOf(axis)]);
}
