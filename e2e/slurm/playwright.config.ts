import { defineConfig } from '@playwright/test';

export default defineConfig({ outputDir: '../../test-results/slurm', workers: 1, timeout: 120_000, reporter: 'list' });
