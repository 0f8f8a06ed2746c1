// Puts files that a test built on disk, where the browser can be given them.
import { closeSync, ftruncateSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from '@playwright/test';

/** Returns the paths, which lie in the running test's own folder. */
export function writeFiles(contents: Record<string, Uint8Array | string>): string[] {
  return Object.entries(contents).map(([name, content]) => {
    const path = test.info().outputPath(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
}

/** A float32 tensor of zeros that ends with the values `last`. */
export interface SparseTensor {
  dims: number[];
  last?: number[];
  /** Bytes to leave unused before it. */
  skip?: number;
}

/** A lamp descriptor, and a blob of any size that takes next to no room on disk. */
export function sparseLamp(tensors: Record<string, SparseTensor>): string[] {
  const [blob] = writeFiles({ 'sparse.data': '' });
  const handle = openSync(blob, 'r+');
  let size = 0;
  const entries = Object.entries(tensors).map(([name, { dims, last = [], skip = 0 }]) => {
    const byteLength = dims.reduce((product, length) => product * length, 4);
    size += skip + byteLength;
    writeSync(handle, Float32Array.from(last), 0, 4 * last.length, size - 4 * last.length);
    return { name, dims, dataType: 6, byteOffset: size - byteLength, byteLength };
  });
  ftruncateSync(handle, size);
  closeSync(handle);
  const list = { tensors: entries, location: 'sparse.data', byteOffset: 0, byteLength: size };
  return [...writeFiles({ sparse: JSON.stringify(list) }), blob];
}
