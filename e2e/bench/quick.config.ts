// One round of the rows that tell most.
import { defineConfig } from '@playwright/test';
import full from './playwright.config';

process.env.TENSORGLASS_BENCH_ROUNDS ??= '1';

export default defineConfig({
  ...full,
  grep: [
    /command: (check 4 GiB of float32|convert|ls )/,
    /scan: 4 GiB of float32/,
    /launcher: scan/,
    /tiny:/,
    /linear: \w+ (transposed-67-mb|dcp-columns-1000$)/,
    /size:/,
  ],
});
