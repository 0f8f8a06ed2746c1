import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../../testing/sessions';

const saved = madeCase('pytorch-dcp-rows-and-columns');
const inFolder = (contents) => filesOf(contents).map((file) => ({ ...file, path: `step/${file.path}` }));
const reportOf = async (contents) => reportFrom(await scannedSession(inFolder(contents)));

test('values that are no tensors go to the metadata', async () => {
  const [{ name, metadata, problems }] = (await reportOf(contentsOf(saved))).checkpoints;
  expect({ name, metadata, problems }).toMatchObject({ name: 'step', metadata: saved.expected.metadata, problems: [] });
});

test('data files alone ask for the hidden file', async () => {
  const { '.metadata': _, ...data } = contentsOf(saved);
  const { checkpoints, problems } = await reportOf(data);
  expect(checkpoints).toEqual([]);
  expect(problems).toMatchObject([{ code: 'missing-file', file: 'step/.metadata' }]);
  expect(problems[0].message).toContain('hidden');
});

test('.metadata alone lists the tensors and asks for each data file', async () => {
  const [{ tensors, problems }] = (await reportOf({ '.metadata': contentsOf(saved)['.metadata'] })).checkpoints;
  expect(tensors).toHaveLength(saved.expected.tensors.length);
  expect(new Set(problems.map(({ file }) => file))).toEqual(new Set(['step/__0_0.distcp', 'step/__1_0.distcp']));
});

test('an empty .metadata is told apart from a missing one', async () => {
  const { problems } = await reportOf({ ...contentsOf(saved), '.metadata': new Uint8Array(0) });
  expect(problems).toMatchObject([{ message: expect.stringContaining('step/.metadata is empty') }]);
});

test.each(['2d', 'uneven', 'rows-and-columns'])(
  'a renamed data file of %s does not pass for one tensor',
  async (name) => {
    const { '.metadata': _, ...data } = contentsOf(madeCase(`pytorch-dcp-${name}`));
    for (const bytes of Object.values(data)) {
      expect(await reportOf({ 'model.pt': bytes })).toMatchObject({
        checkpoints: [],
        problems: [{ severity: 'error' }],
      });
    }
  },
);

test('a data file from another save gives no values', async () => {
  const other = contentsOf(madeCase('pytorch-dcp-uneven'))['__0_0.distcp'];
  const [{ tensors }] = (await reportOf({ ...contentsOf(saved), '__0_0.distcp': other })).checkpoints;
  const sharded = tensors.filter(({ slices }) => slices);
  expect(sharded.map(({ sha256 }) => sha256)).toEqual([undefined, undefined, undefined]);
});

test('a cut data file costs only what was in the lost part', async () => {
  const contents = contentsOf(saved);
  const cut = contents['__0_0.distcp'].subarray(0, -10);
  const [{ tensors, problems }] = (await reportOf({ ...contents, '__0_0.distcp': cut })).checkpoints;
  expect(problems).toMatchObject([{ code: 'truncated', file: 'step/__0_0.distcp' }]);
  expect(tensors.filter(({ sha256 }) => !sha256)).toHaveLength(1);
});

test.each([
  [['__1.metadata'], 'step/__1.metadata'],
  [['__0.metadata'], 'step/__0.metadata'],
  [['__1_0.distcp'], 'step/__1_0.distcp'],
  [['__1.metadata', '__1_0.distcp'], undefined],
])(
  'with metadata for each rank, the loss of %j leaves holes, and is named where it can be known',
  async (lost, file) => {
    const all = Object.entries(contentsOf(madeCase('pytorch-dcp-rank-metadata')));
    const { checkpoints } = await reportOf(Object.fromEntries(all.filter(([name]) => !lost.includes(name))));
    expect(checkpoints).toHaveLength(1);
    const [{ tensors, problems }] = checkpoints;
    expect(tensors.find(({ name }) => name === 'model.embed_tokens.weight').sha256).toBeUndefined();
    expect(problems[0].severity).toBe('error');
    expect(problems.find(({ code }) => code === 'missing-file')?.file).toBe(file);
  },
);
