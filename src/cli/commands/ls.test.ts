import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { lampList, safetensorsFile } from '../../testing/built-files';
import { folderWith, runCommand } from '../../testing/command';
import { madeCase } from '../../testing/corpus';

const vectors = () => folderWith(lampList({ wide: [-4, 4, 0, NaN], flat: [1, 1], 'x[0]': [7, 9, 8] }));
const cube = () =>
  folderWith({
    'c.safetensors': safetensorsFile({
      cube: { dtype: 'I32', shape: [2, 10, 10], data: Int32Array.from(indices(200)) },
    }),
  });

async function rowsOf(...words) {
  const { out } = await runCommand('ls', ...words);
  return out
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().split(/ +/));
}

test.each([
  [
    ['--sort', 'values'],
    ['flat', 'x[0]', 'wide'],
  ],
  [
    ['--sort', 'max', '--descending'],
    ['x[0]', 'wide', 'flat'],
  ],
])('%j orders the table and the report', async (flags, names) => {
  expect((await rowsOf(vectors(), ...flags)).slice(-3).map(([name]) => name)).toEqual(names);
  const { checkpoints } = JSON.parse((await runCommand('ls', vectors(), '--json', ...flags)).out);
  expect(checkpoints[0].tensors.map(({ name }) => name)).toEqual(names);
});

test('--stats adds the figures', async () => {
  const [headings, row] = (await rowsOf(vectors(), '--stats', '--filter', 'wide'))
    .slice(-2)
    .map((cells) => cells.slice(-7));
  expect([headings, row]).toEqual([
    ['min', 'max', 'mean', 'std', 'zeros', 'nan', 'inf'],
    ['-4', '4', '0', '3.27', '1', '1', '0'],
  ]);
  expect((await runCommand('ls', madeCase('tf-v1-gap').folder, '--stats')).out).toContain('not all read');
});

test('--metadata prints what the file and its config say, with long lists cut', async () => {
  expect(await rowsOf(madeCase('lamp-loop-state').folder, '--metadata')).toContainEqual(['minValidationLoss', '0.25']);
  expect(await rowsOf('e2e/corpus/families/llama3/model', '--metadata')).toContainEqual(['rope_scaling.factor', '8']);
  expect((await runCommand('ls', 'e2e/corpus/families/llama3/gguf', '--metadata')).out).toContain('… 352 items');
});

test.each([
  [
    'cube[1, 2:4, ::4]',
    [
      ['0', '4', '8'],
      ['2', '120', '124', '128'],
      ['3', '130', '134', '138'],
    ],
  ],
  ['cube[:, 9:, -1:]', [['9'], ['0,9', '99'], ['1,9', '199']]],
  ['cube[1,2,3]', [['123']]],
])('--values %s', async (box, rows) => {
  expect((await rowsOf(cube(), '--values', box)).slice(1)).toEqual(rows);
});

test('--values names the corner that it shows, and what is missing or mistyped', async () => {
  expect((await runCommand('ls', cube(), '--values', 'cube')).out).toMatch(/^cube\[0, 0:8, 0:6\] {2}of int32/);
  expect((await rowsOf(vectors(), '--values', 'x[0]')).slice(2).map(([, value]) => value)).toEqual(['7', '9', '8']);
  const { list } = lampList({ lost: [1] });
  expect((await rowsOf(folderWith({ list }), '--values', 'lost')).at(-1)).toEqual(['0', 'missing']);
  for (const [box, cause] of [
    ['cub', 'There is cube.'],
    ['cube[2]', 'outside axis 0'],
  ])
    expect(await runCommand('ls', cube(), '--values', box)).toMatchObject({
      status: 2,
      text: expect.stringContaining(cause),
    });
});
