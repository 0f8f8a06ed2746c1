import { defineConfig } from '@playwright/test';
import { findTestBrowser, QUIET_FLAGS } from './e2e/support/chromium.mjs';

// With a folder and a port of its own, one run does not disturb another.
const dist = process.env.TENSORGLASS_DIST ?? 'dist';
const port = process.env.TENSORGLASS_PORT ?? '4183';
// A static host such as GitHub Pages serves the build under a sub-path.
const base = '/some/sub/path/';
const baseURL = `http://127.0.0.1:${port}${base}`;
// The page draws in 2D only, and an emulated GPU costs a tenth of the time.
const NO_GPU = ['--disable-gpu', '--disable-software-rasterizer'];

export default defineConfig({
  testDir: 'e2e',
  // A suite in another subfolder brings its own configuration.
  testMatch: 'specs/*.spec.ts',
  projects: [
    { name: 'page', grepInvert: /@slow/ },
    // A few journeys once more, with the session in the launcher's process.
    { name: 'launcher', grep: /@launcher/ },
    { name: 'slow', grep: /@slow/ },
    { name: 'demos', testMatch: 'demos/*.spec.ts' },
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
    launchOptions: { executablePath: findTestBrowser(), args: [...QUIET_FLAGS, ...NO_GPU] },
  },
  webServer: {
    command: `node e2e/support/static-host.mjs "${dist}" ${port} ${base}`,
    url: baseURL,
  },
});
