import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildHeader } from '../../../formats/safetensors-header';
import { concatBytes } from '../../../core/io/bytes';
import { Job } from '../../../core/io/job';
import { volume, wholeBox } from '../../../core/model/box';
import { bytesOfView } from '../../../core/tensor/elements';
import { readVocabulary } from '../../../models/vocabulary';
import { filesOf, scannedSession } from '../../../testing/sessions';

/** From NumPy, by e2e/corpus/make/matrices.py. */
const EXPECTED = JSON.parse(readFileSync(new URL('matrix.expected.json', import.meta.url), 'utf8'));

function noise(at) {
  let word = at + 1;
  for (let round = 0; round < 2; round++) word = Math.imul(word ^ (word >>> 15), 2654435761) >>> 0;
  return word / 2 ** 31 - 1;
}

function fileOf(shape, valueAt, { name = 'w', dtype = 'float64', Type = Float64Array } = {}) {
  const values = Type.from({ length: volume(shape) }, (_, at) => valueAt(at));
  return concatBytes([buildHeader([{ name, dtype, shape }], {}), bytesOfView(values)]);
}
const opened = (file, side = {}) => scannedSession(filesOf({ 'model.safetensors': file, ...side }));
const whole = (shape) => ({ box: wholeBox(shape), rowAxis: 0, columnAxis: 1 });

describe.each([
  ['noise', [300, 200], noise],
  ['wide', [13, 500], noise],
  ['tiny', [3, 2], noise],
  ['several bands', [30000, 40], noise],
  ['longer than the widest', [9, 40000], noise],
  ['low rank', [90, 70], (at) => noise(Math.floor(at / 70)) * noise(at % 70)],
  ['repeated', [50, 50], (at) => (at % 51 === 0 ? 3 : 0)],
  ['graded', [60, 60], (at) => noise(at) * 0.3 ** (at % 60)],
  ['huge', [20, 20], (at) => noise(at) * 1e200],
  ['a plane', [10, 3, 12], noise],
])('%s', (name, shape, valueAt) => {
  const plane =
    shape.length === 2 ? whole(shape) : { box: { start: [0, 2, 0], size: [10, 1, 12] }, rowAxis: 2, columnAxis: 0 };
  const { values, stableRank, ends } = EXPECTED[name];

  test("has NumPy's singular values, and its figures for rows and columns", async () => {
    const session = await opened(fileOf(shape, valueAt));
    const spectrum = await session.spectrum(new Job(), 0, plane);
    expect(spectrum.values).toHaveLength(values.length);
    for (const [at, value] of values.entries())
      expect(Math.abs(spectrum.values[at] - value)).toBeLessThan(1e-6 * value + 1e-11 * values[0]);
    expect(spectrum.stableRank / stableRank).toBeCloseTo(1, 6);

    for (const [axis, { ranked }] of (await session.channels(new Job(), 0, plane)).entries()) {
      for (const [statistic, [max, min, argmax]] of Object.entries(ends[axis])) {
        const { top, bottom } = ranked[statistic];
        expect([top[0].value / max, bottom[0].value / min]).toEqual([expect.closeTo(1, 10), expect.closeTo(1, 10)]);
        expect(top[0].index).toBe(argmax);
      }
    }
  });
});

test('zeros have no stable rank, and NaN no singular values', async () => {
  const spectrumOf = async (valueAt) =>
    (await opened(fileOf([20, 12], valueAt))).spectrum(new Job(), 0, whole([20, 12]));
  expect(await spectrumOf(() => 0)).toMatchObject({ values: Array(8).fill(0), stableRank: null });
  await expect(spectrumOf((at) => (at === 5 ? NaN : 1))).rejects.toThrow('NaN or Inf');
});

test('figures leave out what is not finite, and say so', async () => {
  const session = await opened(fileOf([3, 2], (at) => [3, 4, NaN, -1, NaN, Infinity][at]));
  const [rows] = await session.channels(new Job(), 0, whole([3, 2]));
  expect(rows).toMatchObject({
    defective: 2,
    ranked: {
      norm: {
        top: [
          { index: 0, value: 5 },
          { index: 1, value: 1 },
        ],
      },
    },
  });
  const { margins } = await session.heat(
    new Job(),
    { tensor: 0 },
    { ...whole([3, 2]), width: 1, height: 3, centre: 0 },
  );
  expect([...margins.rows.mean.high]).toEqual([3.5, -1, NaN]);
  expect([margins.columns.peak.low[0], margins.columns.peak.high[0]]).toEqual([3, 4]);
});

test('the extremes are found on any plane, past Inf, and exactly in int64', async () => {
  const special = { 1: Infinity, 2: -Infinity, 3: NaN, 17: -5, 22: 4 };
  const session = await opened(fileOf([2, 3, 4], (at) => special[at] ?? 0));
  expect(await session.findExtreme(new Job(), { tensor: 0 }, 'least')).toEqual([1, 1, 1]);
  expect(await session.findExtreme(new Job(), { tensor: 0 }, 'greatest')).toEqual([1, 2, 2]);
  await session.compareWith(
    new Job(),
    filesOf({ 'b.safetensors': fileOf([2, 3, 4], (at) => (at === 13 ? -2 : (special[at] ?? 1))) }),
  );
  expect(await session.findExtreme(new Job(), { pair: 0, serial: 0 }, 'largest')).toEqual([1, 0, 1]);

  const wide = await opened(fileOf([3], (at) => 2n ** 60n + [0n, 1n, 0n][at], { dtype: 'int64', Type: BigInt64Array }));
  expect(await wide.findExtreme(new Job(), { tensor: 0 }, 'greatest')).toEqual([1]);
});

describe('tokens', () => {
  const rankings = async (side, name = 'embed_tokens.weight', shape = [4, 2]) =>
    (
      await opened(
        fileOf(shape, (at) => at, { name }),
        side,
      )
    ).channels(new Job(), 0, whole(shape));
  const tokensOf = ({ ranked }) => ranked.norm.bottom.map(({ token }) => token);
  const json = JSON.stringify;

  test.each([
    { 'tokenizer.json': json({ model: { vocab: { é: 1, 7: 0 } }, added_tokens: [{ id: 2, content: '<s>' }] }) },
    {
      'tokenizer.json': json({
        model: {
          vocab: [
            ['7', 0],
            ['é', -1],
            ['<s>', 0],
          ],
        },
      }),
    },
    { 'vocab.json': json({ é: 1, 7: 0 }), 'added_tokens.json': json({ '<s>': 2 }) },
    { 'vocab.txt': '7\né\n<s>\n' },
    { 'vocab.txt': '\ufeff7\r\né\r\n<s>' },
  ])('come from %j', async (side) => {
    const [rows, columns] = await rankings(side);
    expect(tokensOf(rows)).toEqual(['7', 'é', '<s>', null]);
    expect(tokensOf(columns)).toEqual([undefined, undefined]);
  });

  test("come from GGUF's metadata", async () => {
    const { tokens } = await readVocabulary({ 'tokenizer.ggml.tokens': ['a', 'b'] }, () => undefined);
    expect([...tokens.values()]).toEqual(['a', 'b']);
  });

  test('label the columns of a transposed head, and no other tensor', async () => {
    const side = { 'vocab.txt': 'a\nb\nc' };
    expect(tokensOf((await rankings(side, 'lm_head/kernel', [2, 3]))[1])).toEqual(['a', 'b', 'c']);
    for (const name of ['mlp.weight', 'position_embeddings'])
      expect((await rankings(side, name, [3, 2]))[0].tokenNote).toBeUndefined();
  });

  test('that do not fit or cannot be read are left out, with the reason', async () => {
    expect((await rankings({ 'vocab.txt': 'a\n'.repeat(9) }))[0].tokenNote).toContain('fits neither axis');
    expect((await rankings({ 'tokenizer.json': '{"model": ' }))[0].tokenNote).toContain('not valid JSON');
  });
});
