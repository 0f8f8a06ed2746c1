import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Relative, so that the build runs under any path of any static host.
  base: './',
  plugins: [react()],
  worker: { format: 'es' },
  test: { include: ['{src,workers}/**/*.test.ts'], testTimeout: 60_000 },
});
