import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../core/model/limits';
import { grouped } from '../core/text/humanize';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const textOf = (page) => readFileSync(page, 'utf8');
const proseOf = (page) => textOf(page).replace(/```[^]*?```/g, '');

/** As GitHub makes them. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = Array.from(proseOf(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)).filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor !== '' && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the manual has every limit', () => {
  const manual = readFileSync('docs/limits.md', 'utf8').replaceAll(/[ |]+/g, ' ');
  for (const { max, unit } of Object.values(LIMITS)) expect(manual).toContain(`${grouped(max)} ${unit}`);
});
