import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';

export default defineConfig({
  ...base,
  projects: undefined,
  testDir: '.',
  testMatch: '*.spec.ts',
  outputDir: `../../${base.outputDir}-interop`,
  globalSetup: './environments.ts',
  // A file's tests share one Python process, as importing a framework takes far longer than a test.
  fullyParallel: false,
  timeout: 180_000,
  webServer: [base.webServer ?? []].flat().map((server) => ({ ...server, cwd: '../..' })),
});
