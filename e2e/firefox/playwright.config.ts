import { defineConfig } from '@playwright/test';

export default defineConfig({
  outputDir: '../../test-results/firefox',
  workers: 1,
  timeout: 240_000,
  reporter: 'list',
});
