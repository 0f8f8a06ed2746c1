import { describe, expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, inputFile, openSession, reportFrom, scannedSession } from '../../testing/sessions';
import { concatBytes, encodeText } from '../../core/io/bytes';
import { bytesOfView } from '../../core/tensor/elements';
import { readPart } from './part';

const u32 = (...values) => bytesOfView(Uint32Array.from(values));
const u64 = (...values) => bytesOfView(BigUint64Array.from(values, BigInt));
const text = (value, count = u64) => concatBytes([count(encodeText(value).length), encodeText(value)]);

/** Keys are [name, type, ...bytes], and tensors [name, length, type, offset]. */
function built({ version = 3, keys = [], tensors = [], data = new Uint8Array(0) }) {
  const count = version === 1 ? u32 : u64;
  const header = concatBytes([
    encodeText('GGUF'),
    u32(version),
    count(tensors.length, keys.length),
    ...keys.flatMap(([name, type, ...value]) => [text(name, count), u32(type), ...value]),
    ...tensors.flatMap(([name, length, type, at]) => [text(name, count), u32(1), count(length), u32(type), u64(at)]),
  ]);
  return concatBytes([header, new Uint8Array(-header.length & 31), data]);
}

const reportOn = async (contents) => reportFrom(await scannedSession(filesOf(contents)));
const floats = bytesOfView(new Float32Array(16).fill(1.5));

async function valuesOf(tensor, start, end) {
  const runs = [];
  for await (const run of (await tensor.slices[0].open()).read(start, end)) runs.push(run.slice());
  return new Float32Array(concatBytes(runs).buffer);
}

describe('block types', () => {
  test.each(['simple-blocks', 'k-quants', 'i-quants', 'fp4'])('any range of %s is part of the whole', async (name) => {
    const content = contentsOf(madeCase(`gguf-${name}`))['model.gguf'];
    for (const tensor of (await readPart(inputFile({ path: 'model.gguf', content }, 61))).tensors) {
      const count = tensor.shape.reduce((a, b) => a * b);
      const whole = await valuesOf(tensor, 0, count);
      expect(whole).toHaveLength(count);
      for (const [start, end] of [
        [0, 1],
        [5, 5],
        [31, 33],
        [17, count - 3],
        [count - 1, count],
      ]) {
        expect(await valuesOf(tensor, start, end)).toEqual(whole.slice(start, end));
      }
    }
  });

  test('a range can span many batches', async () => {
    // The scale is 1 as a float16, so that each value is its code.
    const codes = new Int8Array(200_000).map((_, index) => index % 251);
    const blocks = Array.from({ length: 6250 }, (_, n) => [
      Uint8Array.of(0, 0x3c),
      bytesOfView(codes.subarray(n * 32, n * 32 + 32)),
    ]);
    const content = built({ tensors: [['q', codes.length, 8, 0]], data: concatBytes(blocks.flat()) });
    const [tensor] = (await readPart(inputFile({ path: 'model.gguf', content }, 2 ** 20))).tensors;
    expect((await valuesOf(tensor, 7, 199_990)).join()).toBe(codes.slice(7, 199_990).join());
  });

  test('a cut file has figures for its whole blocks, and no hashes', async () => {
    const model = built({ tensors: [['q', 96, 8, 0]], data: new Uint8Array(80) });
    const [{ tensors, problems }] = (await reportOn({ model })).checkpoints;
    expect(tensors).toEqual([{ name: 'q', dtype: 'q8_0', shape: [96] }]);
    expect(problems).toMatchObject([{ code: 'truncated', tensor: 'q' }]);
    const [tensor] = (await readPart(inputFile({ path: 'model', content: model }))).tensors;
    expect((await tensor.slices[0].open()).available).toBe(64);
  });
});

test.each([
  ['an unknown type', 8, 99, 'ggml type 99', 'warning'],
  ['a type that is not decoded', 128, 41, 'q1_0', 'warning'],
  ['a row of part of a block', 8, 2, 'q4_0', 'error'],
  ['more bytes than there is room for', 9, 0, 'float32', 'error'],
])('a tensor with %s has no values, and the rest is read', async (_, length, type, dtype, severity) => {
  const model = built({
    tensors: [
      ['odd', length, type, 0],
      ['plain', 8, 0, 32],
    ],
    data: floats,
  });
  const [{ tensors, problems }] = (await reportOn({ model })).checkpoints;
  expect(tensors[0]).toEqual({ name: 'odd', dtype, shape: [length] });
  expect(tensors[1].stats).toMatchObject({ count: 8, mean: 1.5 });
  expect(problems).toMatchObject([{ severity, tensor: 'odd' }]);
});

describe('the header', () => {
  test('has 32-bit counts in version 1', async () => {
    const model = built({ version: 1, keys: [['a', 8, text('b', u32)]], tensors: [['w', 16, 0, 0]], data: floats });
    expect((await reportOn({ model })).checkpoints).toMatchObject([
      { metadata: { a: 'b' }, tensors: [{ stats: { mean: 1.5 } }] },
    ]);
  });

  test('can have nested arrays, and any key', async () => {
    const model = built({
      keys: [['__proto__', 9, u32(9), u64(2), u32(4), u64(2), u32(7, 8), u32(8), u64(1), text('x')]],
    });
    expect(JSON.stringify((await reportOn({ model })).checkpoints[0].metadata)).toBe('{"__proto__":[[7,8],["x"]]}');
  });

  test.each([
    ['a later version', { version: 4 }, 'unsupported'],
    ['a huge array', { keys: [['a', 9, u32(0), u64(2 ** 40)]] }, 'limit'],
    ['deep nesting', { keys: [['a', 9, ...new Array(300).fill([u32(9), u64(1)]).flat()]] }, 'limit'],
    ['a string longer than the file', { keys: [['a', 8, u64(2 ** 40)]] }, 'truncated'],
    ['an unknown value type', { keys: [['a', 13]] }, 'corrupt'],
    ['an alignment of 0', { keys: [['general.alignment', 4, u32(0)]] }, 'corrupt'],
  ])('is refused for %s', async (_, content, code) => {
    const { problems } = (await openSession(filesOf({ 'a.gguf': built(content) }))).overview();
    expect(problems).toMatchObject([{ code, message: expect.stringContaining('a.gguf') }]);
  });
});

describe('a split model', () => {
  const parts = contentsOf(madeCase('gguf-split'));
  const [first, second, third] = Object.keys(parts).sort();

  test('names the parts that are missing', async () => {
    const { checkpoint, survey } = (await openSession(filesOf({ [second]: parts[second] }))).overview();
    expect(checkpoint.tensors).toBe(4);
    expect(survey.missing).toEqual([first, third]);
  });

  test("is whole with a browser's mark and in other letter case", async () => {
    const contents = {
      [first]: parts[first],
      [second.toUpperCase()]: parts[second],
      [third.replace('.', ' (1).')]: parts[third],
    };
    expect((await openSession(filesOf(contents))).overview()).toMatchObject({
      checkpoint: { tensors: 9 },
      problems: [],
    });
  });

  test.each([
    ['renamed', { 'model.gguf': parts[second] }],
    ['in the wrong place', { ...parts, [second]: parts[third], [third]: parts[second] }],
  ])('notices a part that is %s', async (_, contents) => {
    const { problems } = (await openSession(filesOf(contents))).overview();
    expect(problems).toContainEqual(expect.objectContaining({ message: expect.stringContaining('part 2 of 3') }));
  });
});

test.each([
  [1, 'warning', 'still has split.count = 3'],
  [2, 'error', 'only part 1 of 3'],
])('a file with a split.count and 1 of %i tensors gets a %s', async (total, severity, words) => {
  const keys = Object.entries({ 'split.no': 0, 'split.count': 3, 'split.tensors.count': total });
  const model = built({
    keys: keys.map(([key, value]) => [key, 4, u32(value)]),
    tensors: [['a', 16, 0, 0]],
    data: floats,
  });
  const [{ problems }] = (await reportOn({ model })).checkpoints;
  expect(problems).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
});
