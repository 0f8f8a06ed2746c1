import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';
import { findChromium, QUIET_FLAGS } from '../support/chromium.mjs';

// Some machines set these for the sake of old OpenBLAS builds, and they would slow the NumPy baseline.
delete process.env.OPENBLAS_CORETYPE;
delete process.env.OPENBLAS_L2_SIZE;
// Some set this for a proxy, and Node then takes 50 ms to read certificates at each start.
delete process.env.NODE_EXTRA_CA_CERTS;

export default defineConfig({
  ...base,
  projects: undefined,
  // The browser that people use.
  use: { ...base.use, launchOptions: { executablePath: findChromium(), args: QUIET_FLAGS } },
  testDir: '.',
  testMatch: '*.bench.ts',
  outputDir: `../../${base.outputDir}-bench`,
  globalSetup: '../interop/environments.ts',
  fullyParallel: false,
  workers: 1,
  timeout: 1_200_000,
  reporter: 'dot',
  webServer: [base.webServer ?? []].flat().map((server) => ({ ...server, cwd: '../..' })),
});
