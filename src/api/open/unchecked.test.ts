import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { checkpointsIn } from '../../testing/written-files';

const contents = (name) => contentsOf(madeCase(name));
const [weights] = Object.values(contents('safetensors-step-100'));
const array = (length: number, stored: number) => ({
  'w/.zarray': JSON.stringify({
    zarr_format: 2,
    dtype: '|u1',
    order: 'C',
    compressor: null,
    fill_value: null,
    shape: [length],
    chunks: [1],
  }),
  ...Object.fromEntries(Array.from({ length: stored }, (_, at) => [`w/${at}`, 'x'])),
});

test.each([
  ['ranks of safetensors', contents('safetensors-dcp-shards'), ['ranks']],
  ['ranks with their own .metadata', contents('pytorch-dcp-rank-metadata'), ['ranks']],
  [
    'shards that count from 0',
    { 'a-00000-of-00002.safetensors': weights, 'a-00001-of-00002.safetensors': weights },
    ['ranks'],
  ],
  ['a Zarr array without a chunk', array(3, 2), ['chunks']],
  ['a fine grid without a chunk', array(2048, 2047), ['chunks']],
  ['a whole Zarr array', array(3, 3), []],
  ['ranks with a .metadata for all', contents('pytorch-dcp-uneven'), []],
])('what %s cannot show is said', async (_, files, names) => {
  const [{ unchecked = [] }] = await checkpointsIn(files);
  expect(unchecked.map(({ name }) => name)).toEqual(names);
});

test('a chunk that Megatron stored and a copy lost is an error', async () => {
  const files = { ...array(3, 2), 'metadata.json': '{"sharded_backend": "zarr"}' };
  const [{ problems }] = (await reportFrom(await scannedSession(filesOf(files)))).checkpoints;
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining('stores every chunk') }]);
});

test('the world size in a name shows that the last rank is missing, also without DTensors', async () => {
  const [plain] = Object.values(contents('pytorch-state-dict'));
  const ranks = { 'model_world_size_2_rank_0.pt': plain };
  await expect(checkpointsIn(ranks)).rejects.toThrow('model_world_size_2_rank_1.pt is missing');
  expect(await checkpointsIn({ ...ranks, 'model_world_size_2_rank_1.pt': plain })).toHaveLength(2);
});
