import { closeSync, fsyncSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pythonScript } from '../interop/library';

/** Inputs are made when first needed, and kept for the next run. */
const ROOT = process.env.TENSORGLASS_BENCH_INPUTS ?? join(tmpdir(), 'tensorglass-bench');

export const python = pythonScript('rest', '../../bench/python/rest.py');
export const tensorflow = pythonScript('tf', '../../bench/python/tf.py');

/** The files of an input, read once so that every contestant finds them in the system's cache. */
export async function input(name: string, maker = /^(tf|slices)-/.test(name) ? tensorflow : python): Promise<string[]> {
  const paths: string[] = await maker('make', name, ROOT);
  const buffer = Buffer.alloc(2 ** 22);
  const filesAt = (path: string): string[] =>
    statSync(path).isDirectory() ? readdirSync(path).flatMap((file) => filesAt(join(path, file))) : [path];
  for (const path of name.startsWith('sparse-') ? [] : paths.flatMap(filesAt)) {
    const file = openSync(path, 'r');
    while (readSync(file, buffer) > 0);
    // Or a new input would still be written to the disk while it is timed.
    fsyncSync(file);
    closeSync(file);
  }
  return paths;
}
