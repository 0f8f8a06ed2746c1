import { expect, test } from 'vitest';
import { concatBytes } from '../../core/io/bytes';
import { indices } from '../../core/collections';
import { lampList, recordPart } from '../../testing/built-files';
import { madeCase } from '../../testing/corpus';
import { roundTrip, tensorRequest } from '../../testing/conversions';
import { filesAt, filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';
import { differenceOf } from '../../analysis/comparison/difference';
import { bytesOfView } from '../../core/tensor/elements';
import { Job } from '../../core/io/job';

const caseFiles = (name) => madeCase(name).dropped.flatMap((path) => filesAt(path));
const built = (tensors) => filesOf(lampList(tensors));

async function compare(a, b, alignment?) {
  const session = await openSession(a);
  await session.compareWith(new Job(), b);
  if (alignment) await session.align(new Job(), alignment);
  await session.scan(new Job());
  return { session, ...(await reportFrom(session)).comparison };
}

test.each(['safetensors-step-200', 'safetensors-diverged'])('%s differs from step 100 as NumPy says', async (name) => {
  const { comparedWithStep100: wanted, planted = [] } = madeCase(name).expected;
  const { tensors, renamed, onlyInA, onlyInB } = await compare(caseFiles('safetensors-step-100'), caseFiles(name));
  for (const { name, nonFinitePairs, ...figures } of wanted.tensors) {
    const found = tensors.find((tensor) => tensor.name === name);
    expect(found.nonFinitePairs).toBe(nonFinitePairs);
    for (const [key, value] of Object.entries(figures)) {
      expect(found[key], `${name} ${key}`).toEqual(
        value === null ? null : expect.closeTo(value, 9 - Math.log10(Math.abs(value) || 1)),
      );
    }
  }
  expect(renamed).toEqual(
    planted.filter(({ kind }) => kind === 'renamed').map(({ from, tensor }) => ({ from, to: tensor })),
  );
  expect([onlyInA, onlyInB, tensors.length]).toEqual([[], [], 29]);
});

test.each([
  [undefined, 'All 21 tensors bit-identical.'],
  ['float64', 'All 21 tensors equal in value, but not all bit for bit.'],
])('sliced V1 shards against their conversion with the cast %s: %s', async (cast, verdict) => {
  const { files } = await roundTrip(
    await scannedSession(caseFiles('tf-v1-sharded')),
    tensorRequest('safetensors', { cast }),
  );
  expect(await compare(caseFiles('tf-v1-sharded'), files)).toMatchObject({ verdict });
});

test('structure is told apart from values, and repeated layers fold', async () => {
  const layers = Object.fromEntries([0, 1, 2, 7].map((layer) => [`layer.${layer}.fc1`, [layer]]));
  const a = { ...layers, grown: [1, 2], moved: [1, 2, 3], twin: [3, 2, 1], gone: [1, 2, 3, 4] };
  const found = await compare(built(a), built({ grown: [1, 2, 3, 4, 5], there: [1, 2, 3], unlike: [-4, 9, 0, 1] }));
  expect(found).toMatchObject({
    onlyInA: [...Object.keys(layers), 'twin', 'gone'],
    onlyInB: ['unlike'],
    renamed: [{ from: 'moved', to: 'there' }],
    otherShape: [{ name: 'grown', a: [2], b: [5] }],
    tensors: [{ name: 'there', likeness: 'identical' }],
  });
  expect(found.session.overview().comparison.structure[0].lines).toContainEqual({
    name: 'layer.{0-2, 7}.fc1',
    detail: 'float32 [1]',
    count: 4,
  });
});

test.each([
  [{ by: 'position' }],
  [
    {
      by: 'name',
      rules: [
        { pattern: '^old', replacement: 'mid' },
        { pattern: 'mid', replacement: 'new' },
      ],
    },
  ],
])('%j aligns two naming schemes', async (alignment) => {
  const { tensors } = await compare(built({ old1: [1], old2: [2] }), built({ new1: [5], new2: [9] }), alignment);
  expect(tensors.map(({ name, maxAbsDiff }) => [name, maxAbsDiff])).toEqual([
    ['new1', 4],
    ['new2', 7],
  ]);
});

const layers = (prefix, order) =>
  built(Object.fromEntries(order.map((of, at) => [`${prefix}.${at}.w`, [of, 9, 2 * of]])));
const linesOf = ({ session }) =>
  session
    .overview()
    .comparison.structure.flatMap(({ title, lines }) => lines.map(({ name, other }) => `${title}: ${name} ${other}`));

test('layers that are renamed in order fold, and are a difference', async () => {
  const found = await compare(layers('blk', [0, 1, 2, 3]), layers('h', [0, 1, 2, 3]));
  expect(linesOf(found)).toEqual(['Renamed: blk.{0-3}.w h.{0-3}.w']);
  expect(found).toMatchObject({ same: false, reordered: [] });
});

test.each(['h', 'blk'])('layers in reverse under the name %s are in another order, and do not fold', async (prefix) => {
  const found = await compare(layers('blk', [0, 1, 2, 3]), layers(prefix, [3, 2, 1, 0]));
  expect(linesOf(found)).toEqual([0, 1, 2, 3].map((at) => `Other order: blk.${at}.w ${prefix}.${3 - at}.w`));
  expect(found).toMatchObject({ same: false, verdict: expect.stringContaining('4 in another order.') });
});

test('a fold spells only names that are there', async () => {
  const found = await compare(built({ 'l.0.e.0': [1], 'l.1.e.0': [1], 'l.1.e.1': [1] }), built({ x: [1, 2] }));
  expect(found.session.overview().comparison.structure[0].lines.map(({ name }) => name)).toEqual([
    'l.{0-1}.e.0',
    'l.1.e.1',
  ]);
});

test('norms near 1 and zero biases are no evidence of a rename', async () => {
  const norm = (frequency) => indices(64).map((at) => 1 + 0.01 * Math.sin(frequency * at));
  const found = await compare(built({ ln: norm(1), bias: [0, 0, 0] }), built({ other: norm(2.3), shift: [0, 0, 0] }));
  expect(found).toMatchObject({ renamed: [], onlyInA: ['ln', 'bias'], onlyInB: ['other', 'shift'] });
});

test.each([
  [{ w: [1, 2] }, { w: [NaN, NaN] }, undefined, 'B has NaN in 1 tensor.'],
  [{ w: [1, NaN] }, { w: [1, NaN] }, undefined, 'B has NaN in 1 tensor. A has NaN in 1 tensor.'],
  [{ w: [1, 2] }, { v: [1, 3] }, { by: 'position' }, 'Paired by position, in the order in which the files list them.'],
  [
    { w: [1, 2] },
    { w: [1, 3] },
    { by: 'name', rules: [{ pattern: 'x', replacement: '' }] },
    'The rule "x" matches none',
  ],
])('%j against %j says what happened, and is not green', async (a, b, alignment, words) => {
  const { verdict, session } = await compare(built(a), built(b), alignment);
  expect(verdict).toContain(words);
  expect(session.overview().comparison.sound).toBe(false);
});

const LARGE = new Uint8Array(5 * 2 ** 20);
test.each([
  [['a', LARGE, 'c'], ['a', LARGE, 'c'], true, 'All 3 records bit-identical.'],
  [['a', 'b', 'c'], ['a', 'x', 'cc'], false, '2 of 3 records different, from record 1 on.'],
  [['a', LARGE], ['a', LARGE.with(LARGE.length - 1, 1)], false, '1 of 2 records different, from record 1 on.'],
  [['a', 'b'], ['a', 'b', 'c'], false, 'A has 2 records, and B has 3. The first 2 records bit-identical.'],
])('record files are compared record by record: %#', async (a, b, same, verdict) => {
  const [left, right] = [a, b].map((payloads) =>
    filesOf({ 'x.rec': concatBytes(payloads.map((one) => recordPart(one))) }),
  );
  expect(await compare(left, right)).toMatchObject({ same, verdict });
});

test('a damaged tensor is never called identical', async () => {
  const found = await compare(caseFiles('tf-v1-flipped-byte'), caseFiles('tf-v1-flipped-byte'));
  expect(found.notCompared).toEqual([{ name: 'output', reason: 'values unreadable' }]);
  expect(found.session.overview().comparison.same).toBe(false);
});

test('another step of the folder can be B, and a file that is no checkpoint cannot', async () => {
  const { session, tensors } = await compare(caseFiles('tf-v1-training-folder'), 1);
  expect(tensors).toContainEqual(expect.objectContaining({ name: 'global_step', maxAbsDiff: 10 }));
  await expect(session.compareWith(new Job(), filesOf({ 'notes.txt': 'hello' }))).rejects.toThrow('notes.txt');
});

test.each([
  [
    'int64',
    BigInt64Array.of(2n ** 60n),
    'int64',
    BigInt64Array.of(2n ** 60n + 5n),
    { likeness: 'different', maxAbsDiff: 5, relativeL2: 5 / 2 ** 60 },
  ],
  ['int64', BigInt64Array.of(2n ** 60n), 'uint64', BigUint64Array.of(2n ** 60n), { likeness: 'equal' }],
  ['int64', BigInt64Array.of(2n ** 60n + 3n), 'float32', Float32Array.of(2 ** 60), { maxAbsDiff: 3 }],
  ['float32', Float32Array.of(1, 2), 'float32', Float32Array.of(NaN, NaN), { maxAbsDiff: null, nonFiniteChanges: 2 }],
  ['float32', Float32Array.of(0, NaN), 'float32', Float32Array.of(-0, NaN), { likeness: 'equal', relativeL2: null }],
  [
    'float32',
    Float32Array.of(1, Infinity),
    'float32',
    Float32Array.of(1, NaN),
    { likeness: 'different', nonFiniteChanges: 1 },
  ],
  [
    'float64',
    Float64Array.of(1e300, 0),
    'float64',
    Float64Array.of(0, 1e300),
    { relativeL2: expect.closeTo(Math.SQRT2), cosine: 0 },
  ],
  ['complex64', Float32Array.of(0, 0), 'complex128', Float64Array.of(3, 4), { maxAbsDiff: 5 }],
])('%s %o against %s %o', async (typeA, a, typeB, b, wanted) => {
  const side = (dtype, values) => ({
    dtype,
    runs: (async function* () {
      yield bytesOfView(values);
    })(),
  });
  expect(await differenceOf(side(typeA, a), side(typeB, b), Math.max(Number(a[0]), 1), async () => {})).toMatchObject(
    wanted,
  );
});
