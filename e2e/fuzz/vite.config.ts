import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  publicDir: false,
  build: { ssr: 'e2e/fuzz/run.ts', outDir: 'node_modules/.cache/fuzz' },
});
