// Compiles src/kernels/assembly, which is AssemblyScript, to WebAssembly, and hands it to src/kernels/kernels.ts as a constant.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCES = 'src/kernels/assembly';
const CACHE = 'node_modules/.cache/kernels';
const FLAGS = '-O3 --enable simd --runtime stub --noAssert --initialMemory 201 --maximumMemory 201'.split(' ');

/** The compiler takes seconds to load, so its output is kept for as long as the sources stay the same. */
async function compiled(): Promise<Buffer> {
  const hash = createHash('sha256').update(FLAGS.join());
  for (const name of readdirSync(join(ROOT, SOURCES))) hash.update(readFileSync(join(ROOT, SOURCES, name)));
  const output = join(ROOT, CACHE, `${hash.digest('hex').slice(0, 16)}.wasm`);
  if (!existsSync(output)) {
    const { main, createMemoryStream } = await import('assemblyscript/asc');
    const draft = `${output}.${process.pid}.wasm`;
    mkdirSync(join(ROOT, CACHE), { recursive: true });
    const stderr = createMemoryStream();
    const { error } = await main([`${SOURCES}/index.ts`, '--baseDir', ROOT, '--outFile', draft, ...FLAGS], { stderr });
    if (error) throw new Error(`The kernels did not compile.\n${stderr.toString()}`);
    renameSync(draft, output);
  }
  return readFileSync(output);
}

/** Zstandard's decoder, for src/codecs/chunks/zstd.ts. Its package has it only as text within a wrapper. */
function zstdBase64(): string {
  const wrapper = readFileSync(createRequire(import.meta.url).resolve('zstddec/stream'), 'utf8');
  const [code] = /AGFzbQ[\w+/=]+/.exec(wrapper) ?? [];
  if (!code) throw new Error('zstddec no longer has its WebAssembly in base64.');
  return code;
}

export function kernels(): Plugin {
  return {
    name: 'kernels',
    config: async () => ({
      define: {
        KERNELS_BASE64: JSON.stringify((await compiled()).toString('base64')),
        ZSTD_BASE64: JSON.stringify(zstdBase64()),
      },
    }),
  };
}
