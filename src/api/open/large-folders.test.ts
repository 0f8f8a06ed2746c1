import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { lampList } from '../../testing/built-files';
import { madeCase } from '../../testing/corpus';
import { filesOf, inputFile, testPlatform, type TestFile } from '../../testing/sessions';
import type { Catalog } from './catalog';
import { numberedText } from '../../core/io/file-kinds';
import { open, openEarly, searchOn } from './open';

const MODEL = readFileSync(madeCase('safetensors-step-100').dropped[0]);
const { list, 'list.data': blob } = lampList({ w: [1] });
const BULK = Object.fromEntries(
  ['json', 'log', 'yaml', 'png'].flatMap((kind) => indices(300).map((n) => [`${n}.${kind}`, '{"step": 1}'])),
);
const namesIn = ({ discovery }: Catalog) => discovery.found.map(({ name }) => name);

/** Counts what is read, and how many files are looked at in one moment. */
function watchedPlatform() {
  const seen = { read: new Set<string>(), now: 0, peak: 0 };
  const openFile = (file: TestFile) => ({
    ...inputFile(file),
    stream: (offset: number, length: number) => (seen.read.add(file.path), inputFile(file).stream(offset, length)),
    async confirmUnchanged() {
      seen.peak = Math.max(seen.peak, ++seen.now);
      await new Promise((resume) => setImmediate(resume));
      seen.now--;
    },
  });
  return { seen, platform: { ...testPlatform(), openFile } };
}

test.each(['model.safetensors', 'blob', 'weights.txt', 'a.gif'])(
  '%s is found with no read of the crowd',
  async (name) => {
    const { seen, platform } = watchedPlatform();
    const catalog = await open(platform, filesOf({ ...BULK, [name]: MODEL }), new Job());
    expect([namesIn(catalog), [...seen.read]]).toEqual([[name], [name]]);
  },
);

test.each([
  ['7.log', { '7.log': MODEL }],
  ['7.json', { '7.json': list, 'list.data': blob }],
])('%s is found though it looks like one of the crowd, and few files are open at once', async (name, files) => {
  const { seen, platform } = watchedPlatform();
  const catalog = await open(platform, filesOf({ ...BULK, ...files }), new Job());
  expect(namesIn(catalog)).toEqual([name]);
  await catalog.origin.confirmUnchanged();
  expect(seen.peak).toBeLessThanOrEqual(8);
});

test('a descriptor in the crowd is found after what is plain to see, which keeps its place', async () => {
  const catalog = await openEarly(
    testPlatform(),
    filesOf({ ...BULK, model: MODEL, '7.json': list, 'list.data': blob }),
    new Job(),
  );
  const shown = await catalog.require(0);
  expect(namesIn(catalog)).toEqual(['model']);
  await searchOn(catalog, new Job());
  expect(catalog.titles).toEqual(['model', '7.json']);
  expect(catalog.discovery.found[0]).toBe(shown.found);
  expect((await catalog.require(1)).problems).toEqual([]);
});

test('a series of logs is known by its names, less what may describe a blob or a model', () => {
  const series = indices(1100).map((n) => `run/eval-${n}.json`);
  const kept = [
    'run/eval-2000.json',
    'run/eval-2000.json.data',
    'run/notes-1.json',
    ...indices(1100).map((n) => `run/${n}/config.json`),
  ];
  expect([...numberedText([...series, ...kept])]).toEqual(series);
});
