import { describe, expect, test } from 'vitest';
import { contentsOf, madeCase, mismatches } from '../../../testing/corpus';
import { filesAt, filesOf, openSession, reportFrom, scannedSession, testPlatform } from '../../../testing/sessions';
import { decodeText } from '../../../core/io/bytes';
import { Job } from '../../../core/io/job';
import { open } from '../../../api/open/open';
import { withDisplayNames } from './display-name';

const contents = (name) => contentsOf(madeCase(name));
const only = (all, ...names) => Object.fromEntries(names.map((name) => [name, all[name]]));
const overviewOf = async (files) => (await openSession(filesOf(files))).overview();

async function tensorsOf(name) {
  const catalog = await open(testPlatform(), filesOf(contents(name)), new Job());
  return (await catalog.openFirst()).contents.tensors;
}

describe('one file alone says which to add', () => {
  const [index, ...shards] = ['index', ...[0, 1, 2].map((n) => `data-0000${n}-of-00003`)].map(
    (end) => `model.ckpt.${end}`,
  );

  test.each([
    ['tf-v2-sharded', index, shards],
    ['tf-v2-sharded', shards[1], [index, shards[0], shards[2]]],
    ['tf-v2-training-folder', 'model.ckpt-90.meta', ['model.ckpt-90.index', 'model.ckpt-90.data-00000-of-00001']],
    ['tf-v1-training-folder', 'model.ckpt-90.meta', ['model.ckpt-90']],
    ['tf-v2-saved-model', 'saved_model.pb', ['variables/variables.index']],
  ])('%s: %s', async (name, file, wanted) => {
    const { survey, problems } = await overviewOf(only(contents(name), file));
    expect(survey.missing).toEqual(wanted);
    expect(problems.map(({ message }) => message)).toEqual(wanted.map((path) => expect.stringContaining(path)));
  });

  test('but a graph beside another checkpoint is no problem', async () => {
    const session = await scannedSession(
      filesOf({ ...contents('tf-v2-sharded'), ...only(contents('tf-v2-training-folder'), 'model.ckpt-8.meta') }),
    );
    expect(await reportFrom(session)).toMatchObject({ checkpoints: [{ problems: [] }], problems: [] });
    expect(session.overview().unrecognized).toMatchObject([{ path: 'model.ckpt-8.meta' }]);
  });

  test("and another program's .meta file is no graph", async () => {
    const { problems } = await overviewOf({ 'scene.meta': 'fileFormatVersion: 2\n' });
    expect(problems).toMatchObject([{ code: 'not-a-checkpoint' }]);
  });
});

test.each(['tf-v1-training-folder', 'tf-v2-training-folder', 'tf-v2-saved-model'])(
  '%s has no unrecognized',
  async (name) => {
    const files = filesAt(madeCase(name).folder).filter(({ path }) => !path.endsWith('expected.json'));
    expect((await openSession(files)).overview()).toMatchObject({ unrecognized: [], problems: [] });
  },
);

test('names in other letter case or with a mark give the same result', async () => {
  const { expected } = madeCase('tf-v2-dtypes');
  const all = contents('tf-v2-dtypes');
  const files = {
    'model.ckpt (1).index': all['model.ckpt.index'],
    'MODEL.CKPT.DATA-00000-OF-00001 (2)': all['model.ckpt.data-00000-of-00001'],
  };
  expect(mismatches(await reportFrom(await scannedSession(filesOf(files))), expected)).toEqual([]);
});

test('object graph names are displayed tidily', async () => {
  const shown = Object.fromEntries(
    (await tensorsOf('tf-v2-object-graph')).map(({ name, displayName }) => [name, displayName]),
  );
  expect(shown).toMatchObject({
    _CHECKPOINTABLE_OBJECT_GRAPH: undefined,
    'model/biases/out.Sfinal..0/.ATTRIBUTES/VARIABLE_VALUE': 'model/biases/out/final.0',
    'model/kernels/0/.OPTIMIZER_SLOT/optimizer/m/.ATTRIBUTES/VARIABLE_VALUE': 'optimizer/m/model/kernels/0',
  });
  const alike = [{ name: 'a/b/.ATTRIBUTES/VARIABLE_VALUE' }, { name: 'a.Sb/.ATTRIBUTES/VARIABLE_VALUE' }];
  expect(withDisplayNames(structuredClone(alike))).toEqual(alike);
});

describe('strings', () => {
  test.each([
    [0, 2],
    [4090, 4100],
    [8191, 9000],
  ])('%i to %i can be read by themselves', async (start, end) => {
    const [{ slices }] = await tensorsOf('tf-v2-many-strings');
    const found = [];
    for await (const run of (await slices[0].open()).read(start, end)) found.push(...run.map(decodeText));
    const word = (index) => String(index).repeat(index % 1000 === 0 ? 40 : index % 2);
    expect(found).toEqual(Array.from({ length: end - start }, (_, index) => word(start + index)));
  });

  test.each([
    ['a length', 5],
    ["the lengths' checksum", 9009],
    ['the text', 20_000],
  ])('with a wrong bit in %s are not trusted', async (_, at) => {
    const files = contents('tf-v2-many-strings');
    files['model.data-00000-of-00001'][at] ^= 1;
    const [{ tensors, problems }] = (await reportFrom(await scannedSession(filesOf(files)))).checkpoints;
    expect(problems).toMatchObject([{ code: 'bad-checksum', tensor: 'words' }]);
    expect(tensors[0].sha256).toBeUndefined();
  });
});

describe('a damaged index', () => {
  test('loses only the entries of the bad block', async () => {
    const files = contents('tf-v2-big-endian');
    files['model.index'][Buffer.from(files['model.index']).indexOf('float32')] ^= 1;
    expect(await overviewOf(files)).toMatchObject({ checkpoint: { tensors: 9 }, problems: [{ code: 'bad-checksum' }] });
  });

  test.each([
    ['is cut short', (bytes) => bytes.subarray(0, 60), 'cut short'],
    ['has a wrong first byte', (bytes) => bytes.with(0, 7), 'CRC32C'],
    ['is empty', () => new Uint8Array(0), 'is empty'],
  ])('that %s is refused', async (_, damage, words) => {
    const files = contents('tf-v2-dtypes');
    const { problems } = await overviewOf({ ...files, 'model.ckpt.index': damage(files['model.ckpt.index']) });
    expect(problems).toMatchObject([{ file: 'model.ckpt.index', message: expect.stringContaining(words) }]);
  });
});
