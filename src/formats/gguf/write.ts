// One file of version 3: the keys, the list of tensors, and their bytes.
import { sumOf } from '../../core/collections';
import { concatBytes, encodeText, roundUp } from '../../core/io/bytes';
import type { DType } from '../../core/model/dtype';
import type { OutputFile, OutputPlan } from '../../core/model/output';
import type { Offered, OutputTensor, WriteRequest } from '../writer';
import { countBytes, numberBytes, textBytes, valuesOf, type Keys } from './keys';
import { alignmentOf } from './part';
import { BLOCK_TYPES, PLAIN_TYPES } from './types';

const VERSION = 3;
const MAX_RANK = 4;
const MAX_NAME_BYTES = 63;

const TYPE_NUMBERS = new Map<string, number>([
  ...Array.from(PLAIN_TYPES, ([number, dtype]) => [dtype, number] as const),
  ...Array.from(BLOCK_TYPES, ([number, { name }]) => [name, number] as const),
]);

export interface Contents {
  keys: Keys;
  /** The bytes of all tensors in turn, so that the next can be computed while one is written. No chunk has two tensors'. */
  data(): AsyncIterable<Uint8Array>;
}

export function holds(dtype: DType): boolean {
  return TYPE_NUMBERS.has(dtype);
}

export function refuses({ name, shape }: Offered): string | undefined {
  if (shape.length > MAX_RANK) return `GGUF has at most ${MAX_RANK} dimensions`;
  return encodeText(name).length > MAX_NAME_BYTES ? `a name in GGUF has at most ${MAX_NAME_BYTES} bytes` : undefined;
}

export function plan({ stem, tensors, options }: WriteRequest<Contents>): OutputPlan {
  return { files: [fileOf(`${stem}.gguf`, tensors, options)], notes: [] };
}

function fileOf(name: string, tensors: OutputTensor[], contents: Contents): OutputFile {
  const alignment = alignmentOf(valuesOf(contents.keys), name);
  const padding = (length: number): Uint8Array => new Uint8Array(roundUp(length, alignment) - length);
  const keys = Array.from(contents.keys, ([key, value]) => ({
    head: concatBytes([textBytes([key]), numberBytes('uint32', [value.type])]),
    value,
  }));
  const counts = [tensors.length, keys.length].map(countBytes);
  const start = concatBytes([encodeText('GGUF'), numberBytes('uint32', [VERSION]), ...counts]);
  let dataBytes = 0;
  const list = concatBytes(
    tensors.map((tensor) => {
      const offset = dataBytes;
      dataBytes += roundUp(tensor.bytes, alignment);
      return tensorInfo(tensor, offset);
    }),
  );
  const headerBytes = start.length + sumOf(keys, ({ head, value }) => head.length + value.size) + list.length;
  return {
    name,
    size: roundUp(headerBytes, alignment) + dataBytes,
    async *bytes() {
      yield start;
      for (const { head, value } of keys) {
        yield head;
        yield* value.bytes();
      }
      yield list;
      yield padding(headerBytes);
      const sizes = tensors.map(({ bytes }) => bytes).filter((size) => size > 0);
      let [index, written] = [0, 0];
      for await (const chunk of contents.data()) {
        yield chunk;
        if ((written += chunk.length) !== sizes[index]) continue;
        yield padding(written);
        [index, written] = [index + 1, 0];
      }
    },
  };
}

function tensorInfo({ name, shape, dtype, blockType }: OutputTensor, offset: number): Uint8Array {
  const type = TYPE_NUMBERS.get(blockType ?? dtype);
  if (type === undefined) throw new RangeError(`GGUF has no ${blockType ?? dtype}`);
  return concatBytes([
    textBytes([name]),
    numberBytes('uint32', [shape.length]),
    ...shape.toReversed().map(countBytes),
    numberBytes('uint32', [type]),
    countBytes(offset),
  ]);
}
