import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { checkpointsIn } from '../../testing/written-files';

const codes = (checkpoints) => checkpoints.map(({ problems }) => problems.map(({ code }) => code).join()).sort();

test.each(['safetensors-sharded', 'pytorch-sharded'])(
  'the renamed shards of %s open as one, with a warning',
  async (name) => {
    const saved = madeCase(name);
    const renamed = Object.entries(contentsOf(saved)).map(([path, bytes]) => [
      path.replace(/-0000(\d)-of-\d+/, '.part$1'),
      bytes,
    ]);
    const [checkpoint, ...others] = await checkpointsIn(Object.fromEntries(renamed));
    expect([checkpoint.tensors.length, others]).toEqual([saved.expected.tensors.length, []]);
    expect(checkpoint.problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('out of date') },
    ]);
  },
);

const INDEX = 'model.safetensors.index.json';
const { [INDEX]: index, ...shards } = contentsOf(madeCase('safetensors-stale-index'));
const [first, second] = Object.values(shards);
const ALL_MISSING = 'missing-file,missing-file,missing-file';

test.each([
  ['a single file of its name', { 'model.safetensors': first }, ['index-mismatch']],
  ['a part of its tensors', { 'adapter.safetensors': first }, ['', ALL_MISSING]],
  [
    'two copies of a part',
    { 'a.safetensors': first, 'b.safetensors': first, 'c.safetensors': second },
    ['', '', '', ALL_MISSING],
  ],
  ['half of another set', { 'model-00001-of-00002.safetensors': first }, ['missing-file', ALL_MISSING]],
  ['a set in another folder', { 'old/model.safetensors': first }, ['', ALL_MISSING]],
])('an index of absent shards, beside %s', async (_, files, problems) => {
  expect(codes(await checkpointsIn({ [INDEX]: index, ...files }))).toEqual(problems);
});
