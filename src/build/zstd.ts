// Zstandard's decoder as WebAssembly, for src/codecs/chunks/zstd.ts. Its package has it only as text within a wrapper.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** In Binaryen's units. It takes in the readers of bits, for 5% more code. */
const MAX_INLINED_SIZE = 60;

export function packagedZstd(): Buffer {
  const require = createRequire(import.meta.url);
  const wrapper = readFileSync(require.resolve('zstddec/stream'), 'utf8');
  const [code] = /AGFzbQ[\w+/=]+/.exec(wrapper) ?? [];
  if (!code) throw new Error('zstddec no longer has its WebAssembly in base64.');
  return Buffer.from(code, 'base64');
}

/** The package is compiled for size, and Node 20 inlines no WebAssembly by itself. This makes it 1.4 times as fast. */
export async function inlined(code: Uint8Array): Promise<Uint8Array> {
  // AssemblyScript brings it, and pins a nightly build of it. We depend on no other.
  const { default: binaryen } = await import('assemblyscript/binaryen');
  const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt } = binaryen.Features;
  const module = binaryen.readBinary(code);
  module.setFeatures(BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt);
  // These settings are global, and the compiler of the kernels uses them too.
  const before = binaryen.getAlwaysInlineMaxSize();
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(MAX_INLINED_SIZE);
  module.runPasses(['inlining-optimizing']);
  binaryen.setAlwaysInlineMaxSize(before);
  return module.emitBinary();
}
