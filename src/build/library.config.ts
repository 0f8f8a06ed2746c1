// The library for a page's bundler, and the type declarations of both builds.
import { defineConfig } from 'vite';
import { declarations } from './declarations.ts';
import { kernels } from './kernels.ts';
import { licenceNotices } from './licence-notices.ts';

export default defineConfig({
  publicDir: false,
  plugins: [kernels(), licenceNotices().emit, declarations(['api/library/node', 'api/library/browser'])],
  build: {
    outDir: 'library',
    reportCompressedSize: false,
    // Vite leaves a library's white space in, and the package has a size to keep to.
    rolldownOptions: { checks: { bundlerTimings: false }, output: { minify: true } },
    lib: { entry: 'src/api/library/browser.ts', formats: ['es'], fileName: 'browser' },
  },
});
