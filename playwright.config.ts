import { defineConfig } from '@playwright/test';
import { findTestBrowser, QUIET_FLAGS } from './e2e/support/chromium.mjs';

// With a folder and a port of its own, one run does not disturb another.
const dist = process.env.TENSORGLASS_DIST ?? 'dist';
const port = process.env.TENSORGLASS_PORT ?? '4183';
// A static host such as GitHub Pages serves the build under a sub-path.
const base = '/some/sub/path/';
const baseURL = `http://127.0.0.1:${port}${base}`;

export default defineConfig({
  testDir: 'e2e',
  // A suite in another subfolder brings its own configuration.
  testMatch: '{specs,demos}/*.spec.ts',
  projects: [
    { name: 'page' },
    // The main journeys once more, with the session in the launcher's process.
    {
      name: 'launcher',
      testMatch: 'specs/{convert,files-and-metadata,histogram,model,records,slices,value-viewer,values}.spec.ts',
    },
  ],
  outputDir: `test-results/${port}`,
  fullyParallel: true,
  workers: 2,
  retries: 0,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: findTestBrowser(), args: QUIET_FLAGS },
  },
  webServer: {
    command: `node e2e/support/static-host.mjs "${dist}" ${port} ${base}`,
    url: baseURL,
  },
});
