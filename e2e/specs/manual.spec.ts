// Runs the manual's `console` examples as a reader would, and compares what they print.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { inShell } from '../support/command';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];

/** The manual wraps long lines, so only the words count. */
const words = (text: string) => text.trim().split(/\s+/).join(' ');

function examplesOf(page: string) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```console\n(.*?)^```/gms)];
  return blocks.flatMap(([, block]) =>
    block
      .split(/^\$ /m)
      .slice(1)
      .map((example) => {
        const [command, ...lines] = example.split('\n');
        const parts = lines.join('\n').split('…');
        const escaped = parts.map((part) => words(part).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
        return { command, output: new RegExp(`^${escaped.join('.*')}$`) };
      }),
  );
}

test('the README shows its four jobs', () => {
  const commands = examplesOf('README.md').map(({ command }) => command.split(' ')[1]);
  expect(new Set(commands)).toEqual(new Set(['check', 'convert', 'history', 'probe']));
});

for (const page of PAGES.filter((one) => examplesOf(one).length > 0)) {
  test(`the commands in ${page} print what it shows`, async () => {
    const cwd = test.info().outputPath();
    cpSync('public/samples', `${cwd}/public/samples`, { recursive: true });
    for (const { command, output } of examplesOf(page))
      expect.soft(words((await inShell(`exec 2>&1\n${command}`, { cwd })).stdout), command).toMatch(output);
  });
}
