// The command, the library for Node, and the worker thread of both.
import { defineConfig } from 'vite';
import { kernels } from './kernels.ts';
import { licenceNotices } from './licence-notices.ts';

export default defineConfig({
  publicDir: false,
  plugins: [kernels(), licenceNotices().emit],
  // All is bundled, so the package has no dependencies to install.
  ssr: { noExternal: true },
  build: {
    ssr: true,
    outDir: 'launcher',
    target: 'node20',
    minify: true,
    reportCompressedSize: false,
    rolldownOptions: {
      input: { tensorglass: 'src/cli/main.ts', library: 'src/api/library/node.ts', worker: 'workers/worker.node.ts' },
      // The page leaves out of its first download some code that the command always has.
      checks: { ineffectiveDynamicImport: false },
      // Code finds the worker and the page from its own address, so all of it lies in one folder.
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        // Each file costs the command's start about a millisecond.
        codeSplitting: { groups: [{ name: 'engine', tags: ['$initial'], minShareCount: 2 }] },
      },
    },
  },
});
