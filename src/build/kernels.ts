// Hands WebAssembly to the code as constants: the kernels, compiled from src/kernels/assembly, and Zstandard's decoder.
// AssemblyScript asks for a nightly build of Binaryen. `overrides` in package.json gives it the release that followed.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES = 'src/kernels/assembly';
const CACHE = 'node_modules/.cache/kernels';
const FLAGS = '-O3 --enable simd --runtime stub --noAssert';
const FIXED_MEMORY = '--initialMemory 201 --maximumMemory 201';

/** Gives the output's path. The compiler takes seconds to load, so it runs only when the sources have changed. */
async function compiled(entry: string, memory = FIXED_MEMORY): Promise<string> {
  const flags = `${FLAGS} ${memory}`.split(' ');
  const hash = createHash('sha256').update([entry, ...flags].join());
  for (const name of readdirSync(join(ROOT, SOURCES))) hash.update(readFileSync(join(ROOT, SOURCES, name)));
  const output = join(ROOT, CACHE, `${hash.digest('hex').slice(0, 16)}.wasm`);
  if (existsSync(output)) return output;

  const draft = `${output}.${process.pid}.wasm`;
  mkdirSync(join(ROOT, CACHE), { recursive: true });
  const { main, createMemoryStream } = await import('assemblyscript/asc');
  const stderr = createMemoryStream();
  const { error } = await main([`${SOURCES}/${entry}.ts`, '--baseDir', ROOT, '--outFile', draft, ...flags], { stderr });
  if (error) throw new Error(`The kernels did not compile.\n${stderr.toString()}`);
  renameSync(draft, output);
  return output;
}

export function kernels(): Plugin {
  const require = createRequire(import.meta.url);
  const constantOf = (path: string): string => JSON.stringify(readFileSync(path, 'base64'));
  return {
    name: 'kernels',
    config: async () => ({
      define: {
        KERNELS_BASE64: constantOf(await compiled('index')),
        QUANTIZERS_BASE64: constantOf(await compiled('quantizers')),
        PRODUCTS_BASE64: constantOf(await compiled('products', '--initialMemory 1')),
        ZSTD_BASE64: constantOf(require.resolve('@tootallnate/zstd-wasm/zstd.wasm')),
      },
    }),
  };
}
