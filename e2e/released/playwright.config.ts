import { defineConfig } from '@playwright/test';
import suite from '../../playwright.config';

if (!process.env.TENSORGLASS_DIST) throw new Error("Set TENSORGLASS_DIST to the release's dist folder.");

export default defineConfig({
  ...suite,
  projects: undefined,
  testDir: '.',
  testMatch: 'make.spec.ts',
  outputDir: '../../test-results/released',
  webServer: [suite.webServer ?? []].flat().map((server) => ({ ...server, cwd: '../..' })),
});
