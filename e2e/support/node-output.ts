// Runs a writer's plan by itself, in memory.
import { expect } from 'vitest';
import { wholeBox, type Shape } from '../../src/core/box';
import { concatBytes } from '../../src/core/bytes';
import { bytesOf, type DType } from '../../src/core/dtype';
import { bytesOfView } from '../../src/core/elements';
import type { OutputPlan } from '../../src/core/output';
import { plainSlice } from '../../src/core/plain-slice';
import { streamRowMajor } from '../../src/core/read-tensor';
import type { OutputTensor } from '../../src/formats/writer';
import { inputFile } from './node-engine';

/** Without `values` it can be planned for, but not read. */
export function outputTensor(name: string, dtype: DType, shape: Shape, values?: ArrayBufferView): OutputTensor {
  const source = inputFile({ path: name, content: bytesOfView(values ?? new Uint8Array(0)) });
  const slice = plainSlice(source, 0, dtype, wholeBox(shape));
  const bytes = shape.reduce((product, length) => product * length, bytesOf(dtype));
  return { name, dtype, shape, bytes, read: (box) => streamRowMajor({ name, dtype, shape, slices: [slice] }, box) };
}

export async function collect(chunks: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk.slice());
  return concatBytes(parts);
}

/** The files by name. Each size that the plan calls exact must be so. */
export async function written({ files }: OutputPlan): Promise<Record<string, Uint8Array>> {
  const contents: Record<string, Uint8Array> = {};
  for (const file of files) {
    contents[file.name] = await collect(file.bytes());
    if (!file.estimated) expect(contents[file.name].length, file.name).toBe(file.size);
  }
  return contents;
}
