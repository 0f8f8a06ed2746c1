// Runs a writer's plan by itself, in memory.
import { expect } from 'vitest';
import { wholeBox, type Shape } from '../core/model/box';
import { concatBytes } from '../core/io/bytes';
import { toOutput } from '../convert/output-tensor';
import { Job } from '../core/io/job';
import type { DType } from '../core/model/dtype';
import { bytesOfView } from '../core/tensor/elements';
import type { OutputPlan } from '../core/model/output';
import { plainSlice } from '../core/tensor/plain-slice';
import type { OutputTensor } from '../formats/writer';
import { inputFile, testPlatform } from './sessions';

/** Without `values` it can be planned for, but not read. */
export function outputTensor(name: string, dtype: DType, shape: Shape, values?: ArrayBufferView): OutputTensor {
  const source = inputFile({ path: name, content: bytesOfView(values ?? new Uint8Array(0)) });
  const slice = plainSlice(source, 0, dtype, wholeBox(shape));
  return toOutput({ name, dtype, shape, slices: [slice] }, [], new Job(), testPlatform().openSpill);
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
