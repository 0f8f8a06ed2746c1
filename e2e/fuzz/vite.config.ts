import { defineConfig } from 'vite';
import { kernels } from '../../src/build/kernels.ts';

export default defineConfig({
  plugins: [kernels()],
  logLevel: 'warn',
  publicDir: false,
  build: { ssr: 'e2e/fuzz/run.ts', outDir: 'node_modules/.cache/fuzz' },
});
