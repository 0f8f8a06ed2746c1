import { defineConfig } from 'vite';
import { kernels } from '../../build/kernels.ts';

export default defineConfig({
  plugins: [kernels()],
  logLevel: 'warn',
  publicDir: false,
  build: { ssr: 'src/testing/fuzz/run.ts', outDir: 'node_modules/.cache/fuzz' },
});
