// Strings are stored as items of one width, which are the text itself or its place in the global heap.
import type { Slice, SliceData, Tensor } from '../../core/model/tensor';
import { numericBytes, type Elements } from '../../core/tensor/elements';
import { wholeUnits } from '../../core/tensor/plain-slice';
import type { Datatype } from './datatype';
import type { Hdf5File } from './structures/file';
import { GlobalHeap } from './structures/global-heap';

const BATCH_BYTES = 2 ** 18;
const SPACE = 32;

export class Strings {
  readonly #file: Hdf5File;
  readonly #heap: GlobalHeap;

  constructor(file: Hdf5File) {
    this.#file = file;
    this.#heap = new GlobalHeap(file);
  }

  async decode(item: Uint8Array, { text }: Datatype): Promise<Uint8Array> {
    return text === 'variable' ? this.#heap.string(this.#file.fields(item, 0)) : unpadded(item, text);
  }

  /** `items` is a tensor of bytes, whose last axis goes through one item. */
  tensorOf(items: Tensor, type: Datatype): Tensor {
    const { width } = type;
    const sliceOf = (slice: Slice): Slice => ({
      ...slice,
      start: slice.start.slice(0, -1),
      size: slice.size.slice(0, -1),
      open: async (): Promise<SliceData> => {
        const data = await slice.open();
        return {
          ...data,
          strides: data.strides?.slice(0, -1).map((stride) => stride / width),
          available: data.available && Math.floor(data.available / width),
          read: (start, end) => this.#batches(data.read(start * width, end * width), type),
        };
      },
    });
    const [shape, chunkShape] = [items.shape.slice(0, -1), items.chunkShape?.slice(0, -1)];
    return { name: items.name, dtype: 'string', shape, chunkShape, slices: items.slices.map(sliceOf) };
  }

  async *#batches(runs: AsyncIterable<Elements>, type: Datatype): AsyncGenerator<Uint8Array[]> {
    const { width, text } = type;
    const batch: Uint8Array[] = [];
    let bytes = 0;
    for await (const items of wholeUnits(asBytes(runs), width)) {
      for (let at = 0; at < items.length; at += width) {
        const item = items.subarray(at, at + width);
        const string = text === 'variable' ? await this.decode(item, type) : unpadded(item, text);
        batch.push(string);
        if ((bytes += 16 + string.length) < BATCH_BYTES) continue;
        yield batch.splice(0);
        bytes = 0;
      }
    }
    if (batch.length > 0) yield batch;
  }
}

async function* asBytes(runs: AsyncIterable<Elements>): AsyncGenerator<Uint8Array> {
  for await (const run of runs) yield numericBytes(run);
}

function unpadded(item: Uint8Array, padding: Datatype['text']): Uint8Array {
  const terminator = padding === 'terminated' ? item.indexOf(0) : -1;
  const pad = padding === 'spaces' ? SPACE : 0;
  const end = terminator >= 0 ? terminator : item.findLastIndex((byte) => byte !== pad) + 1;
  return new Uint8Array(item.subarray(0, end));
}
