// A dataset as a tensor.
import { littleEndianCopy, orderedSlice } from '../../codecs/byte-order';
import { chunkedTensor, type ChunkGrid } from '../../codecs/chunks/grid';
import { subSource } from '../../core/io/byte-source';
import { checkedShape, shapeText, volume, wholeBox, type Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { error, ProblemError, warning, type Problem } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { opaqueTensor, plainSlice, unreadableSlice } from '../../core/tensor/plain-slice';
import { ChunkTable } from './chunk-table';
import { parseDataspace, parseDatatype, type Dataspace, type Datatype } from './datatype';
import { parseFilters, type Filter } from './filters';
import { parseLayout, walkChunks, type Chunk, type ChunkedLayout } from './layout';
import type { Strings } from './strings';
import { NONE, type Hdf5File } from './structures/file';
import type { ObjectHeader } from './structures/object-header';

/** Once a file has so many slices, its further datasets get only a few each. */
const SHARED_SLICES = 2 ** 16;
const MIN_SLICES = 16;
const NEVER_FILLED = 1;
const FILL_FLAGS = { undefined: 16, given: 32 };

/** A dataset as an array of numbers. That has further axes for an array type, and for the bytes of a string's item. */
interface Stored extends Dataspace {
  name: string;
  header: ObjectHeader;
  type: Datatype;
  dtype: DType;
  axes: Shape;
}

export class Datasets {
  /** The names of those that hold only their fill value. */
  readonly unwritten: string[] = [];
  readonly #file: Hdf5File;
  readonly #path: string;
  readonly #strings: Strings;
  #chunks = 0;
  #slices = 0;

  constructor(file: Hdf5File, strings: Strings) {
    this.#file = file;
    this.#path = file.source.path;
    this.#strings = strings;
  }

  /** Throws only if not even its type and shape can be told. */
  async tensor(name: string, header: ObjectHeader, attributes: Metadata): Promise<Tensor> {
    const type = withKerasType(parseDatatype(await header.get('datatype')), attributes);
    const space = parseDataspace(await header.get('dataspace'));
    if (!space) return opaqueTensor(name, 'null', [0], 0, this.#unread('datasets without a shape or values'));
    const subject = `Dataset "${name}" of ${this.#path}`;
    const shape = checkedShape([...space.shape, ...(type.axes ?? [])], subject);
    if (type.name) {
      const why = this.#unread(`datasets of ${type.name} type, whose values are not decoded`);
      return opaqueTensor(name, type.name, shape, Math.min(volume(shape) * type.width, this.#file.source.size), why);
    }
    const axes = [...(type.axes ?? []), ...(type.text ? [type.width] : [])];
    const stored: Stored = { ...space, name, header, type, axes, dtype: type.text ? 'uint8' : type.dtype };
    const faulty = (fault: Problem): Tensor => ({
      name,
      dtype: type.dtype,
      shape,
      slices: [unreadableSlice(wholeBox(shape), this.#path, 0, fault)],
    });
    const faults: Problem[] = [];
    const tensor = await this.#file.attempt(
      (fault) => faults.push(fault),
      async () => {
        if (type.text) checkLimit('itemBytes', type.width, subject);
        checkedShape([...space.shape, ...axes], subject);
        return this.#values(stored);
      },
    );
    return !tensor ? faulty(faults[0]) : type.text ? this.#strings.tensorOf(tensor, type) : tensor;
  }

  #unread(what: string): Problem {
    return warning('unsupported', `${this.#path} holds ${what}.`, { file: this.#path });
  }

  #unsupported(what: string): Problem {
    return { ...this.#unread(what), severity: 'error' };
  }

  async #values(stored: Stored): Promise<Tensor> {
    const { name, header, dtype, type } = stored;
    const shape = [...stored.shape, ...stored.axes];
    const layout = parseLayout(await header.get('layout'));
    if (layout.kind === 'virtual' || header.has('externalFiles')) {
      const what =
        layout.kind === 'virtual'
          ? 'virtual datasets, which are views of other datasets and are not read. Open the files that they draw on'
          : 'datasets whose values lie in external files, which are not read. Copy them into one file with h5py';
      throw new ProblemError(this.#unsupported(what));
    }
    if (volume(shape) === 0)
      return { name, dtype, shape, slices: [plainSlice(this.#file.source, 0, dtype, wholeBox(shape))] };
    if (layout.offset === NONE) return this.#unwritten(stored);
    if (layout.kind === 'chunked') return this.#chunked(stored, layout);

    const { source, superblock } = this.#file;
    const { offset } = layout;
    const bytes = volume([...stored.shape, ...(type.axes ?? [])]) * type.width;
    if (bytes !== (layout.bytes ?? bytes)) this.#file.corrupt("a dataset's bytes do not fit its shape");
    if (offset + bytes > superblock.end) this.#file.require(offset, bytes);
    return { name, dtype, shape, slices: [orderedSlice(source, offset, dtype, shape, type.bigEndian)] };
  }

  /** What stands where nothing was written, or why nothing does. */
  async #fill({ header, type, axes }: Stored): Promise<Pick<ChunkGrid, 'fill' | 'absence'>> {
    const value = await fillValue(header);
    if (!value) {
      const message = `${this.#path} has values that were never written, in a dataset that has no fill value.`;
      return { absence: error('gap', message, { file: this.#path }) };
    }
    if (!value.some(Boolean)) return {};
    if (axes.length > 0)
      return { absence: this.#unsupported('unwritten strings or arrays, whose fill value is not decoded') };
    if (value.length !== type.width) this.#file.corrupt('a fill value does not fit its type');
    return { fill: littleEndianCopy(type.dtype, value, type.bigEndian) };
  }

  async #unwritten(stored: Stored): Promise<Tensor> {
    const { name, dtype } = stored;
    const shape = [...stored.shape, ...stored.axes];
    const fill = await this.#fill(stored);
    if (!fill.absence) this.unwritten.push(name);
    const grid = {
      ...fill,
      dtype,
      shape,
      chunkShape: shape,
      file: this.#path,
      stored: [],
      find: async () => undefined,
    };
    return { ...chunkedTensor(name, grid), chunkShape: undefined };
  }

  async #chunked(stored: Stored, layout: ChunkedLayout): Promise<Tensor> {
    const file = this.#file;
    const { name, header, type, dtype, shape, axes } = stored;
    const chunkShape = layout.sizes.slice(0, -1);
    const elementBytes = volume(type.axes ?? []) * type.width;
    if (chunkShape.length !== shape.length || layout.sizes.at(-1) !== elementBytes || chunkShape.includes(0))
      file.corrupt("a dataset's chunks do not fit its shape or type");
    const pipeline = await header.find('filters');
    const filters = pipeline ? await parseFilters(pipeline) : [];
    const { table, loss } = await this.#readIndex(stored, layout, filters);
    const applied = ({ skipped }: Chunk): Filter[] => filters.filter((_, bit) => !((skipped >>> bit) & 1));
    const faultOf = (chunk: Chunk): Problem | undefined => {
      const unknown = applied(chunk).find(({ codec }) => !codec);
      if (!unknown) return file.whyOutside(chunk.offset, chunk.bytes);
      return this.#unsupported(
        `chunks encoded with filter ${unknown.name}, which is not read. Write them again with "h5repack -f GZIP=4"`,
      );
    };
    const tensor = chunkedTensor(name, {
      // A chunk that a damaged index lacks may well have been written.
      ...(loss ? { absence: loss } : await this.#fill(stored)),
      dtype,
      shape: [...shape, ...axes],
      chunkShape: [...chunkShape, ...axes],
      bigEndian: type.bigEndian,
      maxSlices: this.#slices < SHARED_SLICES ? undefined : MIN_SLICES,
      checked: filters.some(({ isChecksum }) => isChecksum) && !layout.plainEdges,
      file: this.#path,
      stored: table.list(this.#path, axes, faultOf),
      find: async (place) => {
        const chunk = table.get(place);
        return (
          chunk && {
            subject: `Chunk ${shapeText(place.slice(0, shape.length))} of "${name}" in ${this.#path}`,
            offset: chunk.offset,
            source: subSource(file.source, { offset: chunk.offset, length: chunk.bytes }),
            codecs: applied(chunk)
              .flatMap(({ codec }) => codec ?? [])
              .reverse(),
          }
        );
      },
    });
    this.#slices += tensor.slices.length;
    return tensor;
  }

  async #readIndex(
    { shape, maxShape }: Stored,
    layout: ChunkedLayout,
    filters: Filter[],
  ): Promise<{ table: ChunkTable; loss?: Problem }> {
    const file = this.#file;
    const table = new ChunkTable(shape, layout.sizes);
    const isEdge = (place: Shape): boolean => place.some((at, axis) => (at + 1) * layout.sizes[axis] > shape[axis]);
    let loss: Problem | undefined;
    let isDoubled = false;
    const onLoss = (problem: Problem): void => {
      if (problem.code === 'limit') throw new ProblemError(problem);
      loss ??= problem;
    };
    await walkChunks(file, layout, maxShape, onLoss, (place, chunk) => {
      checkLimit('chunks', ++this.#chunks, this.#path);
      // HDF5 takes the chunks outside a dataset out of a tree, so one there has lost its place.
      if (!table.covers(place))
        return layout.index === 'old tree' ? file.corrupt('a chunk lies outside its dataset') : undefined;
      isDoubled ||= table.get(place) !== undefined;
      table.set(place, filters.length > 0 && layout.plainEdges && isEdge(place) ? { ...chunk, skipped: ~0 } : chunk);
    });
    if (isDoubled) file.corrupt('two chunks claim one place');
    return { table, loss };
  }
}

/** HDF5 had no bfloat16, so Keras stores two opaque bytes and names the type in an attribute. */
function withKerasType(type: Datatype, attributes: Metadata): Datatype {
  const isBfloat = type.name === 'opaque' && type.width === 2 && attributes.dtype === 'bfloat16';
  return isBfloat ? { dtype: 'bfloat16', width: 2, axes: type.axes } : type;
}

/** No bytes stand for zero. Undefined if what is not written has no value. */
async function fillValue(header: ObjectHeader): Promise<Uint8Array | undefined> {
  const fields = await header.find('fill');
  if (!fields) {
    const old = await header.find('oldFill');
    return old ? old.take(old.u32()) : new Uint8Array(0);
  }
  if (fields.version(1, 3, 'a fill value') < 3) {
    const [, time, isDefined] = fields.take(3);
    return isDefined && time !== NEVER_FILLED ? fields.take(Math.max(0, fields.i32())) : undefined;
  }
  const flags = fields.u8();
  if (flags & FILL_FLAGS.undefined || ((flags >> 2) & 3) === NEVER_FILLED) return undefined;
  return fields.take(flags & FILL_FLAGS.given ? fields.u32() : 0);
}
