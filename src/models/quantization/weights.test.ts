import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { open } from '../../api/open/open';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { positionOf, rowMajorStrides, offsetOf, volume, wholeBox } from '../../core/model/box';
import { viewAs } from '../../core/tensor/elements';
import { valueTable } from '../../core/tensor/narrow-types';
import { readBox, streamRowMajor } from '../../core/tensor/read-tensor';
import { npyFile, safetensorsFile } from '../../testing/built-files';
import { PLAIN_QUERY, roundTrip, tensorRequest } from '../../testing/conversions';
import { corpusCases, madeCase } from '../../testing/corpus';
import { countingPlatform } from '../../testing/counting-platform';
import { filesAt, filesOf, reportFrom, scannedSession, testPlatform } from '../../testing/sessions';
import { zipOf } from '../../testing/written-files';
import { scaleBytes, scaleFields } from './loops';
import { scannedByWorker } from '../../testing/workers';

const filesIn = ({ dropped }) => dropped.flatMap((path) => filesAt(path));
const reportOf = async (files) => (await reportFrom(await scannedSession(files))).checkpoints[0];
const weightsIn = async (files) => (await (await open(testPlatform(), files, new Job())).require(0)).weights;
const valuesOf = async (tensor, box = wholeBox(tensor.shape)) =>
  new Float32Array(((await readBox(tensor, box)).elements as Uint8Array).buffer as ArrayBuffer);

/** A case's weights and config, with some of its quantization settings changed. */
function altered(name: string, change = {}, harm = (bytes: Buffer): Uint8Array => bytes) {
  const read = (file: string) => readFileSync(join(madeCase(name).folder, 'model', file));
  const config = JSON.parse(read('config.json').toString());
  for (const key of ['quantization', 'quantization_config']) if (config[key]) Object.assign(config[key], change);
  return filesOf({ 'model.safetensors': harm(read('model.safetensors')), 'config.json': JSON.stringify(config) });
}

describe.each(corpusCases().filter(({ expected }) => expected.weights))('$name', (found) => {
  test('any box of a weight has the values of the whole', async () => {
    const { name, sha256, shape } = found.expected.weights.at(-1);
    const { tensor } = (await weightsIn(filesIn(found))).find((entry) => entry.tensor.name === name);
    const whole = await valuesOf(tensor);
    expect(createHash('sha256').update(whole).digest('hex')).toBe(sha256);
    const spans = shape.map((length) => fc.tuple(fc.nat(length - 1), fc.nat(length - 1)));
    const property = fc.asyncProperty(fc.tuple(...spans), async (ends) => {
      const box = { start: ends.map((pair) => Math.min(...pair)), size: ends.map(([a, b]) => Math.abs(a - b) + 1) };
      const first = offsetOf(box.start, wholeBox(shape).start, rowMajorStrides(shape));
      const wanted = Float32Array.from(
        indices(volume(box.size)),
        (at) => whole[first + offsetOf(positionOf(at, box.size), wholeBox(shape).start, rowMajorStrides(shape))],
      );
      expect(Buffer.compare(Buffer.from((await valuesOf(tensor, box)).buffer), Buffer.from(wanted.buffer))).toBe(0);
    });
    await fc.assert(property, { numRuns: 20 });
  });

  test("dequantizing writes the library's values in the place of the parts", async () => {
    const session = await scannedSession(filesIn(found));
    const { reopened } = await roundTrip(session, tensorRequest('safetensors', { dequantize: true }));
    const { weights, tensors } = found.expected;
    const plain = tensors.filter(({ name }) => !weights.some(({ parts }) => parts.includes(name)));
    const hashes = (list) => Object.fromEntries(list.map(({ name, sha256 }) => [name, sha256]));
    expect([hashes(reopened.tensors), reopened.problems]).toEqual([hashes([...plain, ...weights]), []]);
    expect(await session.verify(new Job())).toMatchObject({ sound: true });
  });
});

test.each([2, 3, 8])('GPTQ of %i bits, in several tiles, follows the formula', async (bits) => {
  const [inputs, outputs, size] = [352, 800, 128];
  const code = (a: number, b: number) => (a * 7 + b * 3 + ((a * b) >> 3)) % 2 ** bits;
  /** One bit at a time, lowest first. */
  const pack = (lines: number, fields: number, place: (line: number, word: number) => number) => {
    const data = new Int32Array((lines * fields * bits) / 32);
    for (let line = 0; line < lines; line++) {
      for (let bit = 0; bit < fields * bits; bit++)
        data[place(line, bit >> 5)] |= ((code(line, Math.floor(bit / bits)) >> (bit % bits)) & 1) << (bit & 31);
    }
    return data;
  };
  const scales = Float32Array.from(indices(3 * outputs), (at) => Math.sin(at));
  const width = (outputs * bits) / 32;
  const file = safetensorsFile({
    'm.qweight': {
      dtype: 'I32',
      shape: [(inputs * bits) / 32, outputs],
      data: pack(outputs, inputs, (o, word) => word * outputs + o),
    },
    'm.qzeros': { dtype: 'I32', shape: [3, width], data: pack(3, outputs, (g, word) => g * width + word) },
    'm.scales': { dtype: 'F32', shape: [3, outputs], data: scales },
  });
  const settings = { quant_method: 'gptq', bits, group_size: size, checkpoint_format: 'gptq_v2' };
  const [{ tensor }] = await weightsIn(
    filesOf({ 'model.safetensors': file, 'config.json': JSON.stringify({ quantization_config: settings }) }),
  );
  const wrong = (await valuesOf(tensor)).findIndex((value, at) => {
    const [o, i] = [Math.floor(at / inputs), at % inputs];
    const g = Math.floor(i / size);
    return value !== Math.fround((code(o, i) - code(g, o)) * scales[g * outputs + o]);
  });
  expect([tensor.shape, wrong]).toEqual([[outputs, inputs], -1]);
});

// A row of 4s, less the words of GPTQModel's `convert_gptq_v2_to_v1_format`, and less 1 in each field.
test.each([
  ['gptqmodel:2.2.0', [0, -0x49249249, 0x49249249]],
  ['gptqmodel:7.1.0', [0xdb6db6db, 0xb6db6db6, 0x6db6db6d]],
])('the 3-bit zero points of %s are read', async (quantizer, stored) => {
  const file = safetensorsFile({
    'm.qweight': { dtype: 'I32', shape: [3, 32], data: new Int32Array(96) },
    'm.qzeros': { dtype: 'I32', shape: [1, 3], data: Int32Array.from(stored) },
    'm.scales': { dtype: 'F32', shape: [1, 32], data: new Float32Array(32).fill(1) },
  });
  const settings = { quant_method: 'gptq', bits: 3, group_size: 32, sym: true, meta: { quantizer } };
  const [{ tensor }] = await weightsIn(
    filesOf({ 'model.safetensors': file, 'config.json': JSON.stringify({ quantization_config: settings }) }),
  );
  expect(new Set(await valuesOf(tensor))).toEqual(new Set([-4]));
});

test('the kernels and the plain loops agree', () => {
  fc.assert(
    fc.property(fc.int32Array({ minLength: 1, maxLength: 40 }), fc.nat(28), (words, shift) => {
      const scales = Float32Array.from(words, Math.sin);
      const codes = Uint8Array.from(words);
      const [fast, plain] = [undefined, null].map((kernels) => {
        const [fields, bytes] = [new Float32Array(words.length), new Float32Array(words.length)];
        scaleFields(
          { words, shift, bits: 4 },
          scales.map((_, at) => at % 16),
          scales,
          fields,
          kernels,
        );
        const cut = shift % words.length;
        scaleBytes(
          codes,
          valueTable('float8_e4m3fn'),
          bytes,
          (take) => [take(0, cut, 0.1), take(cut, words.length, scales[0])],
          kernels,
        );
        return [[...fields], [...bytes]];
      });
      expect(fast).toEqual(plain);
    }),
  );
});

test.each([
  ['gptq-4bit-desc-act', { quant_method: 'aqlm' }, 'the quantization method "aqlm"'],
  ['gptq-4bit-desc-act', { checkpoint_format: 'marlin' }, 'GPTQ with "checkpoint_format": "marlin"'],
  ['awq-gemm-4bit', { version: 'gemv' }, 'AWQ with "version": "gemv"'],
  ['mxfp4-gpt-oss', { quant_method: 'quark' }, '"quark"'],
  ['mlx-4bit', { mode: 'nvfp4' }, 'MLX with "mode": "nvfp4"'],
  ['fp8-block', { weight_block_size: null }, 'FP8 with "weight_block_size": null'],
  ['compressed-int4', { transform_config: { a: 1 } }, '"transform_config"'],
  ['gptq-4bit-desc-act', { dynamic: { '+:.*mlp.*': { bits: 8 } } }, 'GPTQ with the setting "dynamic"'],
  ['gptq-4bit-desc-act', { rotation: 'hadamard' }, 'GPTQ with the setting "rotation"'],
  ['gptq-borrowed-zeros', { meta: { quantizer: ['gptqmodel:7.1.0'] } }, 'can be read in two ways'],
  ...['awq-gemm-4bit', 'bnb-nf4-double', 'compressed-int4', 'fp8-block', 'mxfp4-gpt-oss', 'mlx-4bit'].map(
    (name): [string, object, string] => [name, { smoothing: 0.5 }, 'the setting "smoothing"'],
  ),
  ['compressed-fp8-channel', { quant_method: 'fbgemm_fp8' }, '"fbgemm_fp8"'],
])('%s with %j is named, and neither guessed nor counted', async (name, change, words) => {
  const session = await scannedSession(altered(name, change));
  const [{ problems, weights, model, findings, verdict }] = (await reportFrom(session)).checkpoints;
  expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining(words) }]);
  expect([weights, model?.parameters, findings]).toEqual([undefined, undefined, []]);
  expect(verdict).toContain('Not judged');
  await expect(session.plan(new Job(), tensorRequest('safetensors', { dequantize: true }))).rejects.toThrow(words);
});

test('layers that GPTQModel skipped do not hide the others', async () => {
  const { weights, problems } = await reportOf(
    altered('gptq-4bit-desc-act', { dynamic: { '-:.*shared_expert.*': {} } }),
  );
  expect([weights.length > 0, problems]).toEqual([true, []]);
});

describe('damage', () => {
  test('without its config, GPTQ asks for it, and NF4 needs none', async () => {
    expect((await reportOf(altered('gptq-4bit-desc-act').slice(0, 1))).problems[0].message).toMatch(
      /GPTQ or AWQ, but no config.json/,
    );
    expect((await reportOf(altered('bnb-nf4-double').slice(0, 1))).weights).toHaveLength(7);
  });

  test('without its config, MXFP4 has no parameter count', async () => {
    expect((await reportOf(altered('mxfp4-gpt-oss').slice(0, 1))).model).not.toHaveProperty('parameters');
  });

  test('a missing part costs its own weight', async () => {
    const rename = (bytes) =>
      Buffer.from(bytes.toString('latin1').replace('up_proj.qzeros', 'up_proj.qzer0s'), 'latin1');
    const { problems, weights } = await reportOf(altered('gptq-4bit-desc-act', {}, rename));
    expect(problems).toMatchObject([
      { severity: 'error', message: expect.stringMatching(/up_proj.qzeros" is missing/) },
    ]);
    expect(weights).toHaveLength(6);
  });

  test('settings that do not fit the shapes are an error', async () => {
    const { problems, weights } = await reportOf(altered('awq-gemm-4bit', { group_size: 16 }));
    expect([problems[0].message, weights]).toEqual([
      expect.stringMatching(/has shape \[3, 8\], where .* need \[6, 8\]/),
      undefined,
    ]);
  });

  test('a cut file leaves the weights of the lost parts without figures', async () => {
    const { problems, weights } = await reportOf(altered('fp8-block', {}, (bytes) => bytes.subarray(0, -100)));
    expect(problems).toMatchObject([{ code: 'truncated' }]);
    expect(weights.filter(({ stats }) => !stats)).toHaveLength(1);
  });

  test("a part's bad checksum is its weight's too", async () => {
    const files = filesIn(madeCase('pytorch-quantized'));
    const { tensor } = (await weightsIn(files))[0].recipe.parts[0];
    const bytes = readFileSync(files[0].content);
    bytes[(await tensor.slices[0].open()).offset] ^= 1;
    const { problems, weights } = await reportOf(filesOf({ 'a.pt': bytes }));
    expect([problems[0].code, weights.filter(({ stats }) => !stats).map(({ name }) => name)]).toEqual([
      'bad-checksum',
      ['signed'],
    ]);
  });

  test.each(['bnb-nf4-double', 'compressed-int4-asymmetric-actorder', 'gptq-4bit-desc-act'])(
    '%s with any byte changed is explained',
    (name) =>
      fc.assert(
        fc.asyncProperty(fc.noBias(fc.nat(12_000)), fc.constantFrom(0x30, 0x39, 0xff), async (at, byte) => {
          const session = await scannedSession(altered(name, {}, (bytes) => bytes.fill(byte, at, at + 1)));
          expect(session.overview().problems.filter(({ code }) => code === 'internal')).toEqual([]);
        }),
        { numRuns: 15 },
      ),
  );
});

test('the table lists weights or stored tensors, and a selection converts as either', async () => {
  const session = await scannedSession(filesIn(madeCase('gptq-4bit-desc-act')));
  const filter = { ...PLAIN_QUERY.filter, text: 'up_proj' };
  const rows = async (stored) => (await session.tablePage(new Job(), { ...PLAIN_QUERY, filter, stored }, 0, 9)).rows;
  const [weights, stored] = [await rows(false), await rows(true)];
  expect(weights).toMatchObject([{ dtype: 'GPTQ 4-bit', shape: [96, 64] }]);
  expect(stored.map(({ dtype }) => dtype)).toEqual(['int32', 'int32', 'int32', 'float16']);
  expect(session.overview().checkpoint.model).toContain('GPTQ 4-bit');
  const written = async ({ id }, dequantize) =>
    (await roundTrip(session, { ...tensorRequest('numpy', { dequantize }), selection: [id] } as never)).reopened.tensors
      .length;
  expect([await written(weights[0], false), await written(stored[0], true)]).toEqual([4, 1]);
});

test("writing PyTorch's integers without their scales is a loss", async () => {
  const session = await scannedSession(filesIn(madeCase('pytorch-quantized')));
  const { notes } = await session.plan(new Job(), tensorRequest('safetensors'));
  expect(notes).toContainEqual(
    expect.objectContaining({ kind: 'loss', message: expect.stringContaining('without its scale') }),
  );
});

test('a worker computes the same weights from their recipes', async () => {
  const found = madeCase('gptq-4bit-desc-act');
  const checkpoint = await (await open(testPlatform(), filesIn(found), new Job())).require(0);
  const [{ name, stats }] = found.expected.weights;
  const { id } = checkpoint.weights.find(({ tensor }) => tensor.name === name);
  const scans = await scannedByWorker(checkpoint, [checkpoint.all[id]]);
  expect(scans[0].summary.stats).toMatchObject({ count: stats.count, min: stats.min, max: stats.max });
});

test('codes that are stored transposed are read about once', async () => {
  const side = 6000;
  const codeAt = (row: number, column: number) => (row + 3 * column) % 127;
  const codes = new Int8Array(side * side);
  for (let column = 0, at = 0; column < side; column++)
    for (let row = 0; row < side; row++) codes[at++] = codeAt(row, column);
  const npy = (descr: string, shape: number[], values: ArrayBufferView) =>
    npyFile(`{'descr': '${descr}', 'fortran_order': True, 'shape': (${shape.join()},)}`, values);
  const npz = await zipOf({
    'fc.weight.npy': npy('|i1', [side, side], codes),
    'fc.SCB.npy': npy('<f4', [side], new Float32Array(side).fill(127)),
  });
  const { platform, counted } = countingPlatform();
  const [{ tensor }] = (await (await open(platform, filesOf({ 'a.npz': npz }), new Job())).require(0)).weights;
  let [at, wrong] = [0, 0];
  for await (const run of streamRowMajor(tensor)) {
    const values = viewAs(Float32Array, run as Uint8Array);
    for (let i = 0; i < values.length; i++, at++)
      if (Math.round(values[i]) !== codeAt(Math.floor(at / side), at % side)) wrong++;
  }
  expect({ at, wrong, ...counted }).toMatchObject({ at: codes.length, wrong: 0, open: 0 });
  expect(counted.passes).toBeLessThan(1.25);
});
