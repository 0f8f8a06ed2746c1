// Compiles src/kernels/assembly, which is AssemblyScript, to WebAssembly, and hands it to src/kernels/kernels.ts as a constant.
import { createHash, type Hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';
import { inlined, packagedZstd } from './zstd.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES = 'src/kernels/assembly';
const CACHE = 'node_modules/.cache/kernels';
const FLAGS = '-O3 --enable simd --runtime stub --noAssert';
const FIXED_MEMORY = '--initialMemory 201 --maximumMemory 201';

/** The tools take seconds to load, so their output is cached for as long as the sources stay the same. */
async function cached(sources: Hash, write: (path: string) => Promise<void>): Promise<Buffer> {
  const output = join(ROOT, CACHE, `${sources.digest('hex').slice(0, 16)}.wasm`);
  if (!existsSync(output)) {
    const draft = `${output}.${process.pid}.wasm`;
    mkdirSync(join(ROOT, CACHE), { recursive: true });
    await write(draft);
    renameSync(draft, output);
  }
  return readFileSync(output);
}

async function compiled(entry: string, memory = FIXED_MEMORY): Promise<Buffer> {
  const flags = `${FLAGS} ${memory}`.split(' ');
  const hash = createHash('sha256').update([entry, ...flags].join());
  for (const name of readdirSync(join(ROOT, SOURCES))) hash.update(readFileSync(join(ROOT, SOURCES, name)));
  return cached(hash, async (draft) => {
    const { main, createMemoryStream } = await import('assemblyscript/asc');
    const stderr = createMemoryStream();
    const { error } = await main([`${SOURCES}/${entry}.ts`, '--baseDir', ROOT, '--outFile', draft, ...flags], {
      stderr,
    });
    if (error) throw new Error(`The kernels did not compile.\n${stderr.toString()}`);
  });
}

async function zstd(): Promise<Buffer> {
  const code = packagedZstd();
  const hash = createHash('sha256')
    .update(code)
    .update(readFileSync(join(ROOT, 'src/build/zstd.ts')));
  return cached(hash, async (draft) => writeFileSync(draft, await inlined(code)));
}

export function kernels(): Plugin {
  return {
    name: 'kernels',
    config: async () => ({
      define: {
        KERNELS_BASE64: JSON.stringify((await compiled('index')).toString('base64')),
        QUANTIZERS_BASE64: JSON.stringify((await compiled('quantizers')).toString('base64')),
        PRODUCTS_BASE64: JSON.stringify((await compiled('products', '--initialMemory 1')).toString('base64')),
        ZSTD_BASE64: JSON.stringify((await zstd()).toString('base64')),
      },
    }),
  };
}
