import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tensorglass } from '../support/command';
import { expect, test } from '../support/page';
import { pythonScript } from './library';

const models = pythonScript('rest', 'models.py');
/** As a share of the greatest logit. Sums in float32 depend on their order. */
const MAX_GAP = 1e-5;

const caseFolder = (name: string): string => fileURLToPath(new URL(`../corpus/made/${name}`, import.meta.url));

async function folderFrom(source: string, ...flags: string[]): Promise<string> {
  const out = test.info().outputPath('out');
  const { status, stderr } = await tensorglass(['convert', source, '--to', 'huggingface', '--out', out, ...flags]);
  expect(status, stderr).toBe(0);
  return out;
}

async function expectMerged(folder: string): Promise<void> {
  const [base, adapter] = ['base', 'adapter'].map((part) => join(folder, part));
  const merged = await folderFrom(base, '--merge', adapter, '--cast', 'float32', '--shard-size', '0.02');
  const [toAdapted, toBase] = await models('gaps_to_adapted', merged, base, adapter);
  expect(toAdapted).toBeLessThan(MAX_GAP);
  expect(toBase).toBeGreaterThan(1000 * MAX_GAP);
}

test('Transformers loads a cast folder in its new type', async () => {
  const folder = await folderFrom(join(caseFolder('lora-plain'), 'base'), '--cast', 'bfloat16');
  expect(await models('dtype_as_loaded', folder)).toBe('torch.bfloat16');
});

test('dequantized FP8 gives the logits that Transformers gets from the source', async () => {
  const source = test.info().outputPath('made');
  await models('make_fp8', source);
  expect(await models('gap_to_quantized', await folderFrom(source, '--dequantize'), source)).toBeLessThan(MAX_GAP);
});

for (const name of ['fp8-block', 'bnb-nf4-double', 'gptq-4bit-desc-act', 'awq-gemm-4bit', 'compressed-int4']) {
  test(`dequantized ${name} gives the logits of its library's weights`, async () => {
    const [source, weights] = ['model', 'oracle/dequantized.safetensors'].map((part) => join(caseFolder(name), part));
    const folder = await folderFrom(source, '--dequantize');
    expect(await models('gap_to_weights', folder, source, weights)).toBeLessThan(MAX_GAP);
  });
}

for (const name of ['lora-plain', 'lora-rslora-patterns', 'lora-gpt2-conv1d', 'lora-embedding-saved-modules'])
  test(`merged ${name} gives PEFT's logits`, () => expectMerged(caseFolder(name)));

for (const [about, tied, addedTokens, settings] of [
  ['DoRA', false, 0, { use_dora: true, target_modules: ['q_proj', 'k_proj', 'down_proj'] }],
  ['trained biases', false, 0, { bias: 'all', target_modules: ['q_proj'] }],
  ['a tied embedding', true, 0, { target_modules: ['embed_tokens', 'v_proj'] }],
  ['a tied head', true, 0, { target_modules: ['lm_head'] }],
  ['a copy of a tied head', true, 0, { target_modules: ['v_proj'], modules_to_save: ['lm_head'] }],
  ['added tokens', false, 3, { target_modules: ['v_proj'], modules_to_save: ['embed_tokens', 'lm_head'] }],
  ['added tokens, still tied', true, 3, { target_modules: ['v_proj'] }],
] as const) {
  test(`a merged adapter with ${about} gives PEFT's logits`, async () => {
    const folder = test.info().outputPath('made');
    await models('make_adapter', folder, tied, addedTokens, settings);
    await expectMerged(folder);
  });
}

const [BART, LLAVA] = ['BartForConditionalGeneration', 'LlavaForConditionalGeneration'];

for (const { about, base, trained = base, addedTokens = 0, settings } of [
  { about: "Mixtral's router", base: 'MixtralForCausalLM', settings: { modules_to_save: ['gate'] } },
  { about: "GPT-2's head", base: 'GPT2LMHeadModel', settings: { target_modules: ['attn.c_proj', 'lm_head'] } },
  { about: "LLaVA's two towers", base: LLAVA, settings: { modules_to_save: ['multi_modal_projector'] } },
  { about: "BART's added tokens", base: BART, addedTokens: 4, settings: {} },
  {
    about: 'a classifier on a language model',
    base: 'LlamaForCausalLM',
    trained: 'LlamaForSequenceClassification',
    settings: { task_type: 'SEQ_CLS' },
  },
]) {
  test(`a merge of ${about} gives PEFT's logits`, async () => {
    const folder = test.info().outputPath('made');
    await models('train_adapter', folder, base, trained, addedTokens, { target_modules: ['q_proj'], ...settings });
    const merged = await folderFrom(join(folder, 'base'), '--merge', join(folder, 'adapter'));
    expect(await models('gap_to_trained', merged, folder)).toBeLessThan(MAX_GAP);
  });
}

for (const [about, base, scheme] of [
  ["AWQ's scaled activation", 'Starcoder2ForCausalLM', 'awq'],
  ["GPT-2's Conv1D", 'GPT2LMHeadModel', 'int8'],
  ["MLX's stacked experts", 'MixtralForCausalLM', 'mlx'],
]) {
  test(`a folder that had ${about} gives Transformers' logits`, async () => {
    const folder = test.info().outputPath('made');
    await models('quantize', folder, base, scheme);
    const plain = await folderFrom(join(folder, 'model'), '--dequantize');
    expect(await models('gap_to_trained', plain, folder)).toBeLessThan(MAX_GAP);
  });
}

test('a faint update loses to bfloat16 what it loses in PyTorch', async () => {
  const folder = test.info().outputPath('made');
  const [share, change] = await models('make_faint_adapter', folder);
  const flags = ['--merge', join(folder, 'adapter'), '--to', 'huggingface', '--dry-run', '--json'];
  const { notes, merged } = JSON.parse(
    (await tensorglass(['convert', join(folder, 'base'), ...flags])).stdout,
  ).conversion;
  expect(notes[0]).toMatchObject({
    kind: 'loss',
    message: expect.stringContaining(`About ${Math.round(100 * share)}%`),
  });
  expect(merged[0].relativeL2 / change).toBeCloseTo(1, 3);
});

for (const [layout, family] of [
  ['megatron-dist-qwen2/checkpoints', 'qwen2'],
  ['megatron-dist-qwen3-moe/checkpoints', 'qwen3-moe'],
  ['megatron-bridge-qwen3/checkpoints', 'qwen3'],
  ['mistral-mixtral', 'mixtral'],
]) {
  test(`with the config that is written for it, ${layout} gives its family's logits`, async () => {
    const folder = await folderFrom(caseFolder(`../layouts/${layout}`));
    expect(await models('gap_between', folder, caseFolder(`../families/${family}/model`))).toBeLessThan(MAX_GAP);
  });
}
