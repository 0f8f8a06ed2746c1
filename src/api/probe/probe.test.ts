// The expected figures are Transformers' and llama.cpp's: see probe_variants.py and probe_gguf.py in e2e/corpus/make.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../../testing/command';
import { madeCase } from '../../testing/corpus';
import { convert, open, probe, type ProbeOptions } from '../library/node';

const [FAMILIES, CASES, LAYOUTS] = ['families', 'probe', 'layouts'].map((name) => `e2e/corpus/${name}`);
const json = (path) => JSON.parse(readFileSync(path, 'utf8'));
const folderOf = (family) => `${FAMILIES}/${family}/model`;
const expectedOf = (family) => json(`${FAMILIES}/${family}/expected.json`).probe;
const first = async (path) => (await open(path)).checkpoints[0];
const run = async (path, options: ProbeOptions = {}) => probe(await first(path), options);
const pair = async (a, b, options: ProbeOptions = {}) => run(a, { ...options, against: await first(b) });
const families = readdirSync(FAMILIES).filter((name) => !name.includes('.'));
const { cases: variants, pair: pairStats } = json(`${CASES}/variants.json`);

function expectFigures({ models: [model] }, { layerRms, tokenLosses }) {
  expect(model.layerRms).toEqual(layerRms.map((rms) => expect.closeTo(rms, 4)));
  expect(model.tokenLosses).toEqual(tokenLosses.map((loss) => expect.closeTo(loss, 2.5)));
}

function withConfig(family, changes) {
  const config = Object.entries({ ...json(`${folderOf(family)}/config.json`), ...changes });
  return folderWith(
    { 'config.json': JSON.stringify(Object.fromEntries(config.filter(([, value]) => value !== 'absent'))) },
    folderOf(family),
  );
}

/** A copy of the Llama, in which `change` has been given the bfloat16 codes of a tensor. */
function withValues(name, change: (codes: Uint16Array) => void) {
  const file = new Uint8Array(readFileSync(`${folderOf('llama3')}/model.safetensors`));
  const length = new DataView(file.buffer).getUint32(0, true);
  const [start, end] = JSON.parse(new TextDecoder().decode(file.subarray(8, 8 + length)))[name].data_offsets;
  change(new Uint16Array(file.buffer, 8 + length + start, (end - start) / 2));
  return folderWith({ 'model.safetensors': file }, folderOf('llama3'));
}

describe.each(families)('%s', (family) => {
  const expected = expectedOf(family);
  const converted = `${FAMILIES}/${family}/gguf/tiny-bf16.gguf`;

  test('computes what Transformers does', async () => {
    const report = await run(folderOf(family), { text: expected.text });
    expect(report.ids).toEqual(expected.ids);
    expectFigures(report, expected);
  });

  // llama.cpp has no setting for gpt-oss's YaRN, so there it differs from Transformers.
  test.skipIf(family === 'gpt-oss')('computes the same from its GGUF', async () => {
    const report = await pair(existsSync(converted) ? converted : `${CASES}/${family}.gguf`, folderOf(family), {
      text: expected.text,
    });
    expect(report).toMatchObject({
      ids: expected.ids,
      ok: true,
      firstDivergence: null,
      sameTokens: true,
      topAgreement: 1,
    });
    expectFigures(report, expected);
  });
});

test.each(
  Object.entries<{ text: string; ids: number[]; next: number[]; logProbabilities: number[] }>(
    json(`${CASES}/gguf.json`),
  ),
)('the GGUF of %s computes what llama.cpp does', async (family, expected) => {
  const { ids, models } = await run(`${CASES}/${family}.gguf`, { text: `${expected.text} him` });
  expect(ids.slice(0, expected.ids.length)).toEqual(expected.ids);
  const likeliest = models[0].likeliest[expected.ids.length - 1];
  expect(likeliest.map(({ id }) => id)).toEqual(expected.next);
  // llama.cpp looks GELU up in a table of float16.
  const digits = family === 'gpt2' ? 2 : 3;
  expect(likeliest.map(({ probability }) => Math.log(probability))).toEqual(
    expected.logProbabilities.map((one) => expect.closeTo(one, digits)),
  );
});

test.each<{ name: string; family: string; changes: object; shard?: string; layerRms: number[]; tokenLosses: number[] }>(
  variants,
)('with $name, a model computes what Transformers does', async (variant) => {
  const { family, changes, shard } = variant;
  const folder = withConfig(family, changes);
  if (shard) {
    writeFileSync(join(folder, shard), readFileSync(join(CASES, shard)));
    const names = async (file) => (await first(join(folder, file))).tensors.map(({ name }) => [name, file]);
    const weight_map = Object.fromEntries([...(await names('model.safetensors')), ...(await names(shard))]);
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map }));
  }
  if (family === 'gemma3') {
    const out = folderWith();
    await convert(await first(folder), {
      to: 'safetensors',
      name: 'model',
      rename: [{ pattern: '^language_model\\.', replacement: '' }],
      out,
    });
    writeFileSync(join(folder, 'model.safetensors'), readFileSync(join(out, 'model.safetensors')));
  }
  expectFigures(await run(folder, { text: expectedOf(family).text }), variant);
});

test.each(readdirSync(LAYOUTS))('%s computes what its family does', async (name) => {
  const { family } = json(`${LAYOUTS}/${name}/expected.json`);
  const expected = expectedOf(family);
  expectFigures(await run(`${LAYOUTS}/${name}`, { text: expected.text, like: folderOf(family) }), expected);
});

test.each(['lamp', 'tf-v1', 'recordio', 'pytorch'])(
  "a conversion to %s is run with its source's config",
  async (to) => {
    const out = folderWith();
    await convert(await first(folderOf('llama3')), { to, out });
    const report = await pair(folderOf('llama3'), out);
    expect(report).toMatchObject({
      ok: true,
      logitsRelativeL2: 0,
      notes: expect.arrayContaining(["B has no config, so it was run with A's."]),
    });
  },
);

describe('two models', () => {
  const { text } = expectedOf('llama3');
  const negated = (codes) => codes.set(codes.map((code) => code ^ 0x8000));

  test("have PyTorch's KL divergence and likeliest tokens", async () => {
    const report = await pair(folderOf('llama3'), withConfig('llama3', variants[0].changes), { text });
    expect(report.klDivergence).toBeCloseTo(pairStats.klDivergence, 4);
    expect(report.topAgreement).toBeCloseTo(pairStats.topAgreement, 6);
    const { ids, probabilities } = pairStats.lastLikeliest;
    expect(report.models[0].likeliest.at(-1)).toMatchObject(
      ids.map((id, at) => ({ id, probability: expect.closeTo(probabilities[at], 4) })),
    );
  });

  test.each([
    ['model.embed_tokens.weight', 0, 'embedding'],
    ['model.layers.1.self_attn.k_proj.weight', 1, 'attention'],
    ['model.layers.3.mlp.up_proj.weight', 3, 'mlp'],
    ['lm_head.weight', null, 'head'],
  ])('diverge where %s differs', async (name, firstDivergence, divergesIn) => {
    expect(await pair(folderOf('llama3'), withValues(name, negated), { text })).toMatchObject({
      ok: false,
      firstDivergence,
      divergesIn,
    });
  });

  test('of other depths are not the same', async () => {
    const report = await pair(folderOf('llama3'), withConfig('llama3', { num_hidden_layers: 3 }));
    expect(report).toMatchObject({
      ok: false,
      divergesIn: 'shape',
      verdict: expect.stringContaining('A has 4 layers and B 3'),
    });
  });

  test("get A's tokens, and it is said that B has others", async () => {
    const rules = json(`${folderOf('llama3')}/tokenizer.json`);
    const other = folderWith(
      { 'tokenizer.json': JSON.stringify({ ...rules, post_processor: null }) },
      folderOf('llama3'),
    );
    expect(await pair(folderOf('llama3'), other, { text })).toMatchObject({
      ids: expectedOf('llama3').ids,
      sameTokens: false,
      tone: 'warn',
    });
  });
});

describe('the verdict names the first layer', () => {
  const name = 'model.layers.2.mlp.down_proj.weight';

  test('whose output is not finite', async () => {
    const report = await run(withValues(name, (codes) => (codes[5] = 0x7fc0)));
    expect(report).toMatchObject({ ok: false, verdict: 'The output is not finite from layer 2 on.' });
  });

  test('that would overflow float16', async () => {
    const report = await run(withValues(name, (codes) => codes.set(codes.map((code) => code + (24 << 7)))));
    expect(report).toMatchObject({
      ok: true,
      tone: 'warn',
      verdict: expect.stringContaining('would overflow float16 in layer 2'),
    });
  });
});

test.each([
  ['llama3', { model_type: 'granite' }, 'does not know the architecture granite'],
  ['llama3', { rope_scaling: { rope_type: 'proportional' } }, '"rope_type" is "proportional"'],
  ['llama3', { hidden_act: 'relu2' }, '"hidden_act" is "relu2"'],
  ['llama3', { partial_rotary_factor: 0.5 }, '"partial_rotary_factor" is 0.5'],
  ['llama3', { rope_theta: '1e6' }, '"rope_theta" is "1e6"'],
  ['llama3', { num_hidden_layers: 5 }, '"model.layers.4.input_layernorm.weight"'],
  ['llama3', { intermediate_size: 96 }, "and the model's settings make it"],
  ['qwen3', { layer_types: ['full_attention', 'chunked_attention'] }, '"layer_types" is "chunked_attention"'],
  ['deepseek-v3', { scoring_func: 'softmax' }, '"scoring_func" is "softmax"'],
  ['gemma3', { text_config: { attn_logit_softcapping: 50 } }, '"attn_logit_softcapping" is 50'],
])('%s with %j is refused by name', async (family, changes, words) => {
  await expect(run(withConfig(family, changes))).rejects.toThrow(words);
});

test('a text that is too short or too long, and a model without a tokenizer, are refused', async () => {
  await expect(run(folderOf('llama3'), { text: '' })).rejects.toThrow('it takes two');
  await expect(run(folderOf('llama3'), { text: 'x '.repeat(2000) })).rejects.toThrow('the probe takes 1,024');
  await expect(run(folderOf('gpt2'), { text: 'x '.repeat(200) })).rejects.toThrow('positions for 256');
  const bare = folderWith({}, folderOf('llama3'));
  rmSync(join(bare, 'tokenizer.json'));
  await expect(run(bare)).rejects.toThrow('It has no tokenizer.json');
});

describe('weights that are computed', () => {
  /** These cases have no tokenizer, and only the first few rows of one. */
  const letters = () =>
    folderWith({
      'config.json': '{}',
      'tokenizer.json': JSON.stringify({ model: { type: 'BPE', vocab: { a: 0, b: 1, c: 2, d: 3 }, merges: [] } }),
    });
  const text = 'abcdbadcab';

  test.each(['gptq-4bit-desc-act', 'awq-gemm-4bit', 'bnb-nf4-double', 'fp8-block', 'mlx-4bit', 'mxfp4-gpt-oss'])(
    '%s gives what its dequantized folder does',
    async (name) => {
      const [[source], out] = [madeCase(name).dropped, folderWith()];
      await convert(await first(source), { to: 'huggingface', dequantize: true, cast: 'float32', out });
      expect(await pair(source, out, { text, like: letters() })).toMatchObject({ ok: true, logitsRelativeL2: 0 });
    },
  );

  test.each(['lora-plain', 'lora-gpt2-conv1d', 'lora-embedding-saved-modules'])(
    '%s gives what its merge does, and not what its base does',
    async (name) => {
      const [base, out] = [join(madeCase(name).folder, 'base'), folderWith()];
      const merge = await first(join(madeCase(name).folder, 'adapter'));
      await convert(await first(base), { to: 'huggingface', merge, cast: 'float32', out });
      expect(await pair(base, out, { text, merge, like: letters() })).toMatchObject({ ok: true, logitsRelativeL2: 0 });
      expect(await pair(base, base, { text, merge, like: letters() })).toMatchObject({ ok: false, firstDivergence: 0 });
    },
  );
});
