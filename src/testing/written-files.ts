// Drives a writer directly, with tensors in memory.
import { zipBytes } from '../containers/zip/write';
import { toOutput } from '../convert/output-tensor';
import { memorySource } from '../core/io/byte-source';
import { volume, wholeBox, type Shape } from '../core/model/box';
import { concatBytes } from '../core/io/bytes';
import { bytesOf, type DType } from '../core/model/dtype';
import { bytesOfView, type Elements } from '../core/tensor/elements';
import { plainSlice } from '../core/tensor/plain-slice';
import { FileSet } from '../core/io/file-set';
import { Job } from '../core/io/job';
import type { Checkpoint } from '../core/model/checkpoint';
import type { Tensor } from '../core/model/tensor';
import type { OutputPlan } from '../core/model/output';
import { streamRowMajor } from '../core/tensor/read-tensor';
import { discover } from '../api/open/discover';
import type { OutputTensor } from '../formats/writer';
import { filesOf, inputFile, testPlatform } from './sessions';

/** Its elements come three at a time. By default each byte is a small number, which is valid for every type. */
export function memoryTensor(name: string, dtype: DType, shape: number[], given?: Elements): OutputTensor {
  const elements = given ?? new Uint8Array(volume(shape) * bytesOf(dtype)).map((_, i) => (i + name.length) % 13);
  const step = 3 * (bytesOf(dtype) || 1);
  async function* read(): AsyncGenerator<Elements> {
    for (let at = 0; at < elements.length; at += step) yield elements.slice(at, at + step);
  }
  return { name, dtype, shape, bytes: elements.length, read };
}

/** As a conversion would hand it over. Without `values` it can be planned for, but not read. */
export function outputTensor(name: string, dtype: DType, shape: Shape, values?: ArrayBufferView): OutputTensor {
  const source = inputFile({ path: name, content: bytesOfView(values ?? new Uint8Array(0)) });
  const slice = plainSlice(source, 0, dtype, wholeBox(shape));
  return toOutput({ name, dtype, shape, slices: [slice] }, new Job(), testPlatform().openSpill);
}

export async function joined(chunks: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const copies: Uint8Array[] = [];
  for await (const chunk of chunks) copies.push(chunk.slice());
  return concatBytes(copies);
}

export function zipOf(files: Record<string, Uint8Array>): Promise<Uint8Array> {
  const members = Object.entries(files).map(([name, bytes]) => ({
    name,
    size: bytes.length,
    bytes: () => memorySource(name, bytes).stream(0, bytes.length),
  }));
  return joined(zipBytes(members));
}

/** The files by name. It throws if one is not of the size that was planned. */
export async function written({ files }: OutputPlan): Promise<Record<string, Uint8Array>> {
  const contents: Record<string, Uint8Array> = {};
  for (const file of files) {
    const { length } = (contents[file.name] = await joined(file.bytes()));
    if (!file.estimated && length !== file.size) throw new Error(`${file.name} has ${length} bytes, not ${file.size}`);
  }
  return contents;
}

/** Every checkpoint that the files make up. */
export async function checkpointsIn(contents: Record<string, Uint8Array | string>): Promise<Checkpoint[]> {
  const { found } = await discover(new FileSet(filesOf(contents).map((file) => inputFile(file))), new Job());
  return Promise.all(found.map((candidate) => candidate.open()));
}

/** All that a round trip must keep, in a form to compare. */
export async function described(tensors: (Tensor | OutputTensor)[]): Promise<unknown[]> {
  const descriptions: unknown[] = [];
  for (const tensor of tensors) {
    const values: (number | number[])[] = [];
    for await (const run of 'read' in tensor ? tensor.read() : streamRowMajor(tensor)) {
      for (const item of run) values.push(typeof item === 'number' ? item : [...item]);
    }
    descriptions.push({ name: tensor.name, dtype: tensor.dtype, shape: tensor.shape, values });
  }
  return descriptions;
}
