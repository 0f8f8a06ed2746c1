import { expect, test } from 'vitest';
import { lampList } from '../../../testing/built-files';
import { filesOf, openSession, scannedSession, testPlatform } from '../../../testing/sessions';
import { originOf } from '../../../api/open/origin';
import { Job } from '../../../core/io/job';
import { OpenCheckpoint } from '../../../api/open/open-checkpoint';
import { TensorTable } from './tensor-table';

const files = filesOf(
  lampList({
    'net/layer10/w': [1, 3],
    'net/layer2/w': [-4, 0, NaN],
    'net/layer2/b': [10],
    'head.fc.bias': [NaN],
    'head.fc.weight': [5, 5],
    '=a,"b"': [0.5],
  }),
);
const session = await scannedSession(files);

const queryOf = ({ text = '', regex = false, dtype = '', column = 'name', descending = false, ...rest }) => ({
  filter: { text, regex, dtype },
  sort: { column, descending },
  tree: false,
  expanded: [],
  ...rest,
});
const rowsOf = async (options, from = session) => (await from.tablePage(new Job(), queryOf(options), 0, 99)).rows;
const labelsOf = async (...args) => (await rowsOf(...args)).map(({ depth, label }) => ' '.repeat(depth) + label);

test('names are in natural order, and filters take words, patterns and types', async () => {
  expect(await labelsOf({ text: 'W  Layer' })).toEqual(['net/layer2/w', 'net/layer10/w']);
  expect(await labelsOf({ text: '\\d\\d|bias$', regex: true })).toEqual(['head.fc.bias', 'net/layer10/w']);
  expect(await labelsOf({ dtype: 'int8' })).toEqual([]);
  await expect(labelsOf({ text: '(', regex: true })).rejects.toThrow('Invalid regular expression');
});

test.each([
  ['net -layer10', ['net/layer2/b', 'net/layer2/w']],
  ['nan>0', ['head.fc.bias', 'net/layer2/w']],
  ['-nan>0 STD >= 1e0', ['net/layer10/w']],
  ['min<−1 zeros>33%', ['net/layer2/w']],
  ['absmax=10', ['net/layer2/b']],
  ['dtype:fp32 shape:[3] bytes<1kB', ['net/layer2/w']],
  ['dtype:bf16,i8', []],
  ['dtype=f32 DTYPE: torch.float32 dtype:(bf16, f32) name:bias', ['head.fc.bias']],
  ['dtype!=f32', []],
  ['dtype:q4_k', []],
  ['nan:0 layer2', ['net/layer2/b']],
  ['shape=3|2 shape:(2,)', ['head.fc.weight', 'net/layer10/w']],
  ['shape:(48, 96)|48 x 96 | * bias', ['head.fc.bias']],
  ['bias|layer10', ['head.fc.bias', 'net/layer10/w']],
  ['-net | "fc."', ['=a,"b"']],
  ['std!=0', ['net/layer2/w', 'net/layer10/w']],
  ['values<1,000 bytes > 0.008 kB', ['net/layer2/w']],
  ['"no:such"', []],
  ['“=a,” rank=1', ['=a,"b"']],
])('the filter takes %s', async (text, names) => expect(await labelsOf({ text })).toEqual(names));

test.each([
  ['sdt>1', '"sdt" is not a figure'],
  ['std>0,1', 'and not "0,1"'],
  ['dytpe:f32', '"dytpe:f32" is in no name, and is no condition'],
  ['abs_max>1', 'is no condition'],
  ['*.bias', 'use a regular expression'],
  ['dtype:flaot32', '"flaot32" is no dtype. These tensors have float32.'],
  ['shape:wide', '"wide" is no shape'],
  ['shape>3', 'cannot be compared with >'],
  ['dtype:', 'Write a value after "dtype:"'],
  ['zeros>50', 'zeros is a share'],
])('the filter refuses %s', (text, words) => expect(labelsOf({ text })).rejects.toThrow(words));

test('a colon in a name is part of the name, and a term with two readings is refused', async () => {
  const named = await scannedSession(filesOf(lampList({ 'fc/kernel:0': [1], 'bn/moving_mean:0': [1], 'arg:w': [0] })));
  expect(await labelsOf({ text: 'kernel:0|arg:' }, named)).toEqual(['arg:w', 'fc/kernel:0']);
  await expect(labelsOf({ text: 'mean:0' }, named)).rejects.toThrow('Write mean=0, or put it in quotes');
  expect(await labelsOf({ text: 'mean=0' }, named)).toEqual(['arg:w']);
  expect(await labelsOf({ text: '"mean:0"' }, named)).toEqual(['bn/moving_mean:0']);
});

test('a condition on values says what is not yet scanned, and no conversion goes by it until then', async () => {
  const fresh = await openSession(files);
  const page = () => fresh.tablePage(new Job(), queryOf({ text: 'nan=0' }), 0, 99);
  expect(await page()).toMatchObject({ matching: 0, undecided: 6 });
  await expect(fresh.plan(new Job(), { to: 'lamp', filter: 'nan=0' })).rejects.toThrow('not all scanned');
  await fresh.scan(new Job());
  expect(await page()).toMatchObject({ matching: 4, undecided: 0 });
});

test('the tree joins groups of one, folds, and totals its members', async () => {
  const tree = ['=a,"b"', 'head.fc', ' bias', ' weight', 'net', ' layer2', '  b', '  w', ' layer10/w'];
  expect(await labelsOf({ tree: true })).toEqual(tree);
  const folded = { tree: true, expanded: [['net/', false]] };
  expect((await rowsOf(folded)).at(-1)).toMatchObject({
    group: { tensors: 3, open: false },
    values: 6,
    bytes: 24,
    stats: { min: -4, max: 10, nan: 1, zeros: 1, mean: expect.closeTo(2, 12), std: expect.closeTo(21.2 ** 0.5, 12) },
  });
  expect(await session.tableRowOf(new Job(), queryOf(folded), 0)).toBe(-1);
  expect(await session.tableRowOf(new Job(), queryOf({ tree: true }), 0)).toBe(8);
});

test('a sort follows the scan, and puts rows without the figure last', async () => {
  const fresh = await openSession(files);
  const sort = { text: 'e', column: 'max', descending: true };
  expect((await labelsOf(sort, fresh))[0]).toBe('head.fc.bias');
  await fresh.scan(new Job());
  const descending = ['net/layer2/b', 'head.fc.weight', 'net/layer10/w', 'net/layer2/w'];
  expect(await labelsOf(sort, fresh)).toEqual([...descending, 'head.fc.bias']);
  expect(await labelsOf({ ...sort, descending: false })).toEqual([...descending.toReversed(), 'head.fc.bias']);
});

test('the CSV quotes names, and keeps a spreadsheet from running them', async () => {
  const lines = (await session.tableCsv(new Job(), queryOf({}))).split('\r\n');
  expect(lines.slice(1, 3)).toEqual([
    `"'=a,""b""",float32,[1],1,4,1,0.5,0.5,0.5,0,0,0,0,1,"'=a,""b"""`,
    'head.fc.bias,float32,[1],1,4,1,,,,,0,1,0,1,head.fc.bias',
  ]);
});

const tableOf = async (named) => {
  const slices = [{ start: [0], size: [5], bytes: 20 }];
  const tensors = named.map((names) => ({ dtype: 'float32', shape: [5], slices, ...names }));
  const checkpoint = await OpenCheckpoint.open(
    {
      name: 'model',
      format: {},
      roots: [],
      parts: [],
      open: async () => ({ tensors, files: [], metadata: {}, problems: [] }),
    },
    originOf(testPlatform(), []),
    { found: [], diagnoses: new Map() },
  );
  const table = new TensorTable(checkpoint);
  return { tablePage: (_, ...rest) => table.page(...rest) };
};

test('display names are shown, sorted and folded, and a filter takes either name', async () => {
  const table = await tableOf([
    { name: 'a/VALUE', displayName: 'net/z' },
    { name: 'b/VALUE', displayName: 'net/y' },
    { name: 'c' },
  ]);
  expect(await labelsOf({ tree: true }, table)).toEqual(['c', 'net', ' y', ' z']);
  for (const filter of [{ text: 'a/v' }, { text: 't/z' }, { text: '^a/', regex: true }, { text: 'z$', regex: true }])
    expect(await rowsOf(filter, table)).toMatchObject([{ label: 'net/z', name: 'a/VALUE' }]);
});

test('a group counts tied tensors once, wherever their twin is', async () => {
  const tied = ['a/y', 'b/x', 'b/y'].map((name) => ({ name, tiedTo: 'a/x' }));
  const rows = await rowsOf({ tree: true }, await tableOf([{ name: 'a/x' }, ...tied]));
  const once = { values: 5, bytes: 20, group: { tensors: 2 } };
  expect(rows.filter(({ group }) => group)).toMatchObject([once, once]);
});

test('a group counts different views of a tensor that lies outside it', async () => {
  const views = [0, 20].map((offset) => ({
    name: `part/${offset}`,
    tiedTo: 'whole',
    slices: [{ size: [5], offset, bytes: 20 }],
  }));
  const [group] = await rowsOf({ tree: true }, await tableOf([{ name: 'whole' }, ...views]));
  expect(group).toMatchObject({ label: 'part', values: 10, bytes: 40 });
});
