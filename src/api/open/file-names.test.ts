import { describe, expect, test } from 'vitest';
import { lampList } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';
import { Job } from '../../core/io/job';

const renamed = (contents, rename) =>
  Object.fromEntries(Object.entries(contents).map(([name, bytes], index) => [rename(name, index), bytes]));
/** Where Chrome puts the mark. */
const marked = (name) => name.replace(/(?<=.)\.[^.]*$|$/, ' (1)$&');

/** What must not depend on the files' names, for each checkpoint. */
async function outcomes(contents) {
  const session = await openSession(filesOf(contents), { workers: 1 });
  const { checkpoints } = await reportFrom(session);
  const found = [];
  for (const choice of checkpoints.keys()) {
    await session.choose(new Job(), choice);
    await session.scan(new Job());
    const report = await reportFrom(session);
    const [{ name, files, tensors, records, problems }] = report.checkpoints;
    const codes = [...report.problems, ...problems].map(({ code }) => code);
    const values = tensors.map((tensor) => [tensor.name, tensor.sha256, tensor.stats?.max]);
    found.push({ name, paths: files.map((file) => file.name), same: { values, records, codes, files: files.length } });
  }
  return found;
}

const NAME_VARIANTS = {
  'in capitals': (name) => name.toUpperCase(),
  'with every other in capitals': (name, index) => (index % 2 ? name.toUpperCase() : name),
  'with the mark of a second download': marked,
  'with that mark on every other': (name, index) => (index % 2 ? marked(name) : name),
  'in a folder that is spelt in both normal forms': (name, index) =>
    `${'é'.normalize(index % 2 ? 'NFD' : 'NFC')}/${name}`,
};

describe.each([
  'gguf-split',
  'lamp-loop-state',
  'onnx-external-data',
  'pytorch-dcp-2d',
  'pytorch-sharded',
  'recordio-images-jpeg',
  'safetensors-sharded',
  'tf-v1-sharded',
  'tf-v2-sharded',
])('%s', async (fixture) => {
  const contents = contentsOf(madeCase(fixture));
  const [{ same, paths }] = await outcomes(contents);

  test.each(Object.keys(NAME_VARIANTS))('is the same %s', async (variant) => {
    expect(await outcomes(renamed(contents, NAME_VARIANTS[variant]))).toMatchObject([{ same }]);
  });

  test('is the same among the files that macOS adds', async () => {
    const forks = renamed(contents, (name) => `._${name}`);
    expect(await outcomes({ ...contents, ...forks, '.DS_Store': 'Bud1' })).toMatchObject([{ same, paths }]);
  });

  test.each([
    ['in subfolders', (name) => `a/${name}`, (name) => `b/${name}`],
    ['in one folder', (name) => name, marked],
  ])('keeps two runs apart %s', async (_, first, second) => {
    const runs = await outcomes({ ...renamed(contents, first), ...renamed(contents, second) });
    expect(runs.map((run) => run.same)).toEqual([same, same]);
    expect(runs.map((run) => run.paths)).toEqual(expect.arrayContaining([paths.map(first), paths.map(second)]));
    expect(runs[0].name).not.toBe(runs[1].name);
  });

  test("does not fill a second run's gap from the first", async () => {
    const second = renamed(contents, marked);
    delete second[marked(paths.at(-1))];
    const runs = await outcomes({ ...contents, ...second });
    const short = runs.find((run) => run.paths.includes(marked(paths[0])));
    expect(short.paths).toEqual(paths.slice(0, -1).map(marked));
    expect(short.same.codes).toContain('ambiguous-file');
  });
});

const { list, 'list.data': blob } = lampList({ a: [1, 2] });
const pointingAt = (location) => list.replace('"list.data"', JSON.stringify(location));

test('each of two runs has its own values', async () => {
  const runs = await outcomes({ list, 'list.data': blob, ...renamed(lampList({ a: [5, 7] }), marked) });
  expect(Object.fromEntries(runs.map(({ name, same }) => [name, same.values[0][2]]))).toEqual({
    list: 2,
    'list (1)': 7,
  });
});

test.each([
  ['two copies', { list, 'list (1).data': blob, 'list (2).data': blob }],
  ['two spellings', { list, 'LIST.data': blob, 'List.data': blob }],
  ['two spellings in its folder', { list: pointingAt('b/x'), 'b/X': blob, 'B/x': blob, x: blob }],
])('a blob that could be %s is not guessed', async (_, contents) => {
  const { checkpoints } = await reportFrom(await scannedSession(filesOf(contents)));
  expect(checkpoints).toMatchObject([{ problems: [{ code: 'ambiguous-file' }] }]);
  expect(checkpoints[0].tensors[0].stats).toBeUndefined();
});

test.each([
  ['blobs\\list.data', 'blobs/list.data'],
  ['blobs/list.data', 'blobs\\list.data'],
  ['größe.data', 'größe.data'.normalize('NFD')],
])('the location %s finds %s', async (location, path) => {
  const [{ same }] = await outcomes({ list: pointingAt(location), [path]: blob });
  expect(same).toMatchObject({ codes: [], values: [['a', expect.any(String), 2]] });
});

test.each([
  `${process.cwd()}/package.json`,
  '../../package.json',
  'package.json',
  'file:///package.json',
  'https://a.invalid/b',
])('the location %s is sought only among the files given', async (location) => {
  const [{ same }] = await outcomes({ list: pointingAt(location) });
  expect(same).toMatchObject({ codes: ['missing-file'], values: [['a', undefined, undefined]] });
});
