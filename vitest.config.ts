import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { kernels } from './src/build/kernels.ts';

const TESTS = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.test.ts'))
  .map((path) => `src/${path.replaceAll('\\', '/')}`);

const isSlow = (path: string) => path.endsWith('.slow.test.ts');
const replacesModules = (path: string) => /\bvi\.(mock|doMock|resetModules)\(/.test(readFileSync(path, 'utf8'));

const project = (name: string, include: string[], isolate: boolean) =>
  ({ extends: true, test: { name, include, isolate } }) as const;

const quick = TESTS.filter((path) => !isSlow(path));

export default defineConfig({
  plugins: [kernels()],
  test: {
    testTimeout: 60_000,
    // Vitest would leave one core idle, which of two is half.
    maxWorkers: '100%',
    restoreMocks: true,
    projects: [
      // Loading the engine takes longer than most files' tests, so files share a process where they can.
      project(
        'unit',
        quick.filter((path) => !replacesModules(path)),
        false,
      ),
      project('unit-isolated', quick.filter(replacesModules), true),
      project('slow', TESTS.filter(isSlow), false),
    ],
  },
});
