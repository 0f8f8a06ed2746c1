import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { lampList, safetensorsFile } from '../../testing/built-files';
import { folderWith, runCommand } from '../../testing/command';
import { madeCase } from '../../testing/corpus';

const LLAMA = 'e2e/corpus/families/llama3/model';
const GGUF = 'e2e/corpus/families/llama3/gguf/tiny-bf16.gguf';
const made = (name) => madeCase(name).folder;
const textOf = (name) => readFileSync(join(LLAMA, name), 'utf8');

/** The report's comparison, once it is seen to agree with the status. */
async function diff(...words) {
  const { status, out } = await runCommand('diff', '--json', ...words);
  const { ok, verdict, comparison } = JSON.parse(out);
  expect([ok, comparison.same, verdict]).toEqual([status === 0, status === 0, comparison.verdict]);
  return comparison;
}

function edited(edits) {
  const files = Object.entries(edits).map(([name, edit]) => {
    if (typeof edit === 'string') return [name, edit];
    const json = JSON.parse(textOf(name));
    edit(json);
    return [name, JSON.stringify(json)];
  });
  return folderWith(Object.fromEntries(files), LLAMA);
}

const model = (tensors) =>
  folderWith({
    'model.safetensors': safetensorsFile(
      Object.fromEntries(
        Object.entries(tensors).map(([name, values]) => [
          name,
          { dtype: 'F32', shape: [values.length], data: Float32Array.from(values) },
        ]),
      ),
    ),
  });

const layers = (scales) =>
  model({
    ...Object.fromEntries(
      scales.flatMap((scale, at) => [
        [`layers.${at}.attn.weight`, [3 * scale, 4 * scale]],
        [`layers.${at}.norm.weight`, [0, 3, 4]],
      ]),
    ),
    'layers.0.attn.weight.exp_avg': [scales[3] * 1000, 1],
  });

test('the summary has the distance of the parameters, by kind and by layer', async () => {
  const [a, b] = [layers([1, 1, 1, 1]), layers([1, 1, 2, 3])];
  const { summary, verdict } = await diff(a, b);
  // Eight tensors of norm 5, of which two move by 5 and by 10.
  expect(summary).toMatchObject({
    relativeL2: expect.closeTo(Math.sqrt(125 / 200)),
    values: 20,
    kinds: [
      { name: 'layers.*.attn.weight', tensors: 4, changed: 2, relativeL2: expect.closeTo(Math.sqrt(125 / 100)) },
      { name: 'layers.*.norm.weight', changed: 0 },
    ],
    layers: [0, 0, 25 / 50, 100 / 50].map((square) => ({ relativeL2: expect.closeTo(Math.sqrt(square)) })),
    unchanged: ['layers.{0-1}', 'layers.*.norm.weight'],
  });
  expect(verdict).toMatch(/^The weights moved by 79.1% of their norm, over 20 parameters\./);
  const { out } = await runCommand('diff', a, b);
  expect(out).toMatch(
    /^A .*\nB .*\n\nThe weights moved by 79.1%[^]*\nlayers.3 .*\nlayers.2 [^]*Did not move: layers.\{0-1\}/,
  );
});

test('a filter chooses tensors by their names or values, and one that takes none is no agreement', async () => {
  const [a, b] = [layers([1, 1, 1, 1]), layers([1, 1, 2, 3])];
  expect(await diff(a, b, '--filter', 'norm')).toMatchObject({
    same: true,
    verdict: 'All 4 tensors bit-identical. The filter leaves out 5 tensors.',
  });
  expect((await diff(a, b, '--filter', 'max>10 -exp')).tensors).toMatchObject([{ name: 'layers.3.attn.weight' }]);
  expect(await diff(a, b, '--filter', 'zzz')).toMatchObject({
    same: false,
    verdict: 'The filter takes none of the 9 tensors.',
  });
});

test('one cast is one line, unless it hides a larger change', async () => {
  const cast = async (source) => {
    const out = folderWith();
    await runCommand('convert', source, '--to', 'safetensors', '--cast', 'bf16', '--out', out);
    return out;
  };
  const [before, after] = [made('safetensors-step-100'), made('safetensors-step-200')];
  const { out } = await runCommand('diff', before, await cast(before), '--tensors-only');
  expect(out.split('\n').slice(2)).toEqual([
    '',
    expect.stringMatching(/^29 tensors were cast from float32 to bfloat16, and differ by no more than its rounding/),
    '',
    expect.stringMatching(/^29 tensors: /),
    '',
  ]);
  const trained = (await runCommand('diff', before, await cast(after))).out;
  expect(trained).toContain('The weights moved by');
  expect(trained).toMatch(/Other dtype \(29\)\n {2}every float32 tensor {2}float32 → bfloat16\n\n/);
});

const CHANGES = {
  'config.json': (config) => (config.rope_theta = 10000),
  'generation_config.json': (config) => (config.eos_token_id = 341),
  'chat_template.jinja': textOf('chat_template.jinja').replace('assistant', 'robot'),
  'tokenizer.json': ({ model: { vocab } }) => Object.assign(vocab, { a: vocab.b, b: vocab.a }),
};

test('the config, the stop token, the template and the ids are compared, except with --tensors-only', async () => {
  const b = edited(CHANGES);
  const { same, metadata } = await diff(LLAMA, b);
  expect(same).toBe(false);
  expect(metadata.changes).toMatchObject([
    { source: 'config', key: 'rope_theta', a: 500000, b: 10000 },
    { source: 'generation config', key: 'eos_token_id', a: 343, b: 341 },
    { source: 'tokenizer', key: 'id of "a"', a: 64, b: 65 },
    { source: 'tokenizer', key: 'id of "b"', a: 65, b: 64 },
    { source: 'chat template', a: expect.stringContaining('assistant'), b: expect.stringContaining('robot') },
  ]);
  expect((await runCommand('diff', LLAMA, b)).out).toContain('rope_theta  500000 → 10000');
  expect(await diff(LLAMA, b, '--tensors-only')).toMatchObject({ same: true });
});

test('respellings and stamps are no difference', async () => {
  const b = edited({
    // As Transformers 5.17 saves this config again.
    'config.json'(config) {
      config.rope_parameters = { ...config.rope_scaling, rope_theta: config.rope_theta };
      Object.assign(config, { dtype: config.torch_dtype, transformers_version: '5.17.0', _name_or_path: 'x' });
      for (const key of ['rope_scaling', 'rope_theta', 'torch_dtype', 'mlp_bias', 'head_dim', 'pad_token_id'])
        delete config[key];
    },
    'generation_config.json': (config) => (config.eos_token_id = [343]),
    'tokenizer.json': ({ model: own }) => (own.merges = own.merges.map((pair) => pair.join(' '))),
    'tokenizer_config.json': (config) =>
      Object.assign(config, {
        eos_token: { content: config.eos_token, special: true },
        chat_template: `${textOf('chat_template.jinja').replaceAll('\n', '\r\n')}\n`,
      }),
  });
  rmSync(join(b, 'chat_template.jinja'));
  expect(await diff(LLAMA, b)).toMatchObject({ same: true, metadata: { changes: [] } });
});

test('a folder and a GGUF are compared in what both hold', async () => {
  expect((await diff(LLAMA, GGUF)).metadata.changes).toEqual([]);
  expect((await diff(GGUF, edited(CHANGES))).metadata.changes.map(({ key }) => key)).toEqual([
    'rope_theta',
    'id of "a"',
    'id of "b"',
    'default',
  ]);
});

test('a lost or cut tokenizer is a difference, and a lone file is said to have none', async () => {
  expect(await diff(LLAMA, edited({ 'tokenizer.json': '{"mod' }))).toMatchObject({
    same: false,
    verdict: expect.stringContaining('tokenizer.json'),
  });
  const bare = edited({});
  for (const name of ['tokenizer.json', 'tokenizer_config.json', 'chat_template.jinja']) rmSync(join(bare, name));
  expect(await diff(LLAMA, bare)).toMatchObject({
    same: false,
    verdict: expect.stringContaining('The tokenizer differs.'),
  });
  rmSync(join(bare, 'config.json'));
  expect(await diff(LLAMA, bare)).toMatchObject({
    same: true,
    verdict: expect.stringContaining('Only A has a config'),
  });
});

test('two training_args.bin are compared by their arguments', async () => {
  const a = join(made('trainer-blow-up'), 'run/checkpoint-100/training_args.bin');
  const bytes = readFileSync(a);
  const rate = Buffer.alloc(8);
  rate.writeDoubleBE(0.004);
  bytes.writeDoubleBE(0.24, bytes.indexOf(rate));
  // The zip has the pickle's CRC after it, and again in its directory.
  const end = bytes.indexOf('PK\x07\x08');
  const sum = crc32(bytes.subarray(end - bytes.readUInt32LE(end + 8), end));
  for (const at of [bytes.lastIndexOf(bytes.subarray(end + 4, end + 8)), end + 4]) bytes.writeUInt32LE(sum, at);
  const { metadata, verdict } = await diff(a, folderWith({ 'training_args.bin': bytes }));
  expect(metadata.changes).toEqual([{ source: 'metadata', key: 'learning_rate', a: 0.004, b: 0.24 }]);
  expect(verdict).toContain('The metadata (learning_rate) differs.');
  expect(await diff(a, a)).toMatchObject({ same: true, verdict: 'The metadata is the same.' });
});

test("lamp's own fields are compared, but not where its blob lies, and a key is not shown", async () => {
  const state = (fields, blob) => {
    const { list, 'list.data': data } = lampList({ w: [1, 2] });
    return folderWith({
      state: JSON.stringify({ model: { ...JSON.parse(list), location: blob }, ...fields }),
      [blob]: data,
    });
  };
  expect(await diff(state({ epoch: 1 }, 'x'), state({ epoch: 1 }, 'y'))).toMatchObject({ same: true });
  const { metadata } = await diff(state({ epoch: 1, api_key: 'k1' }, 'x'), state({ epoch: 2, api_key: 'k2' }, 'y'));
  expect(metadata.changes).toMatchObject([
    { key: 'epoch', a: 1, b: 2 },
    { key: 'api_key', a: '(hidden)', b: '(hidden)' },
  ]);
});

test.each([
  ['lamp-loop-state', [], 4, 58],
  ['lamp-loop-state', ['--root', 'model', '--root', 'minValidationLossModel'], 4, 58],
  ['lamp-swa-loop-state', ['--root', 'swa/averagedModels'], 4, 58],
  ['tf-v1-moving-averages', [], 2, 72],
])('two parts of %s are compared with %j, and the copy adds no parameters', async (name, flags, pairs, parameters) => {
  const { tensors, onlyInA, onlyInB, summary } = await diff(made(name), ...flags);
  expect([tensors.length, onlyInA, onlyInB, summary.values]).toEqual([pairs, [], [], parameters]);
  expect((await runCommand('ls', made(name))).out).toContain(`\n${parameters} parameters`);
});

test('a moving average is a copy, and a layer that is only named so is not', async () => {
  const weights = { 'fc.weight': [3, 4], 'out.weight': [1, 2, 2] };
  const under = (part, scale) =>
    Object.entries(weights).map(([name, values]) => [part + name, values.map((value) => value * scale)]);
  const averaged = model(Object.fromEntries([...under('model.', 1), ...under('ema.module.', 1.5)]));
  expect((await diff(averaged)).summary).toMatchObject({ relativeL2: expect.closeTo(0.5), values: 5 });
  expect((await runCommand('ls', made('pytorch-custom-class'))).out).toContain('\n1,234 parameters');
  const plain = model({ ...weights, 'blocks.0.ema.fc.weight': [1, 1] });
  expect((await runCommand('ls', plain)).out).toContain('\n7 parameters');
  expect(await runCommand('diff', plain)).toMatchObject({
    status: 2,
    text: expect.stringContaining('has no copy of its model'),
  });
  expect(await runCommand('diff', averaged, '--root', 'best')).toMatchObject({
    status: 2,
    text: expect.stringContaining('The parts are'),
  });
});

test('tensors in RecordIO get the summary and the filter too', async () => {
  const [a, b] = [folderWith(), folderWith()];
  await runCommand('convert', layers([1, 1, 1, 1]), '--to', 'recordio', '--out', a);
  await runCommand('convert', layers([1, 1, 2, 3]), '--to', 'recordio', '--out', b);
  expect((await diff(a, b, '--filter', 'attn')).summary.relativeL2).toBeCloseTo(Math.sqrt(125 / 100));
});

test('norms that stand still do not hide how far the matrices moved', async () => {
  const scaled = (scale) =>
    folderWith({
      'model.safetensors': safetensorsFile({
        'fc.weight': { dtype: 'F32', shape: [2, 1], data: Float32Array.of(3 * scale, 4 * scale) },
        'norm.weight': { dtype: 'F32', shape: [1], data: Float32Array.of(12) },
      }),
    });
  expect((await diff(scaled(1), scaled(11))).summary.text).toBe(
    'The weights moved by 3.85 times their norm, over 3 parameters, and the matrices alone by 10 times theirs.',
  );
});
