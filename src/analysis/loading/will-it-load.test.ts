import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { describeArchitecture } from '../../models/architectures/describe';
import { expand } from '../../models/architectures/table';
import { factsOfFiles } from '../../models/tokenizer-facts';
import { tokenizerFindings } from './tokenizer';
import { willItLoad } from './will-it-load';

const LISTINGS = JSON.parse(readFileSync('e2e/corpus/families/listings.json', 'utf8'));

async function judged({ config, metadata, tensors }, more = {}) {
  const architecture =
    (config ?? metadata) && (await describeArchitecture(config, metadata ?? {}, Object.keys(tensors)));
  const listed = Object.entries(tensors).map(([name, shape]) => ({ name, shape, dtype: 'bfloat16' }));
  const model = { tensors: listed, config, architecture, isAdapter: false, isComplete: true, hasUsualName: true };
  const { findings, check } = willItLoad({ ...model, ...more });
  return { check, found: findings.map(({ kind, severity, tensor }) => `${kind} ${severity} ${tensor}`) };
}

const without = (listing, pattern: RegExp) => ({
  ...listing,
  tensors: Object.fromEntries(Object.entries(listing.tensors).filter(([name]) => !pattern.test(name))),
});
const renamed = (listing, rename) => ({
  ...listing,
  tensors: Object.fromEntries(Object.entries(listing.tensors).map(([name, shape]) => [rename(name), shape])),
});
const extended = (listing, tensors, config = {}) => ({
  ...listing,
  config: { ...listing.config, ...config },
  tensors: { ...listing.tensors, ...tensors },
});

describe.each(Object.entries(LISTINGS))('%s', (_, listing) => {
  test('is whole', async () => {
    expect(await judged(listing)).toMatchObject({ found: [], check: { done: true } });
  });

  test('misses each of its tensors, and minds each shape', async () => {
    for (const [name, shape] of Object.entries(listing.tensors)) {
      if (/rope_freqs|^output\.weight/.test(name)) continue;
      const { [name]: __, ...tensors } = listing.tensors;
      expect((await judged({ ...listing, tensors })).found).toEqual([`missing-tensor fault ${name}`]);
      const wider = { ...tensors, [name]: shape.with(shape.length - 1, shape.at(-1) + 1) };
      expect((await judged({ ...listing, tensors: wider })).found).toEqual([`config-mismatch fault ${name}`]);
    }
  });
});

test.each([
  ['gpt2', (name) => name.replace('transformer.', '')],
  ['gemma3', (name) => name.replace('vision_tower.', 'vision_tower.vision_model.')],
  ['gemma3', (name) => `model.${name.replace('language_model.model.', 'language_model.')}`],
  ['mixtral', (name) => name.replace('block_sparse_moe', 'mlp')],
])('%s loads in another spelling, in which a missing tensor is then named', async (family, rename) => {
  const listing = renamed(LISTINGS[family], rename);
  expect((await judged(listing)).found).toEqual([]);
  const name = Object.keys(listing.tensors).findLast((one) => /\.1\./.test(one));
  expect((await judged(without(listing, new RegExp(`^${name}$`)))).found).toEqual([`missing-tensor fault ${name}`]);
});

test.each(['_orig_mod.', 'module.', 'module._orig_mod.', 'base_model.model.'])(
  '%s stands for all that it hides',
  async (prefix) => {
    const { found } = await judged(renamed(LISTINGS.llama3, (name) => prefix + name));
    expect(found).toEqual([expect.stringMatching(/^wrapped-names fault/)]);
  },
);

test('the oddities of published models are no faults', async () => {
  const prediction = { 'model.layers.2.eh_proj.weight': [64, 128], 'model.layers.2.enorm.weight': [64] };
  expect((await judged(extended(LISTINGS['deepseek-v3'], prediction))).found).toEqual([]);
  expect((await judged(extended(LISTINGS['qwen3-5'], { 'mtp.fc.weight': [64, 128] }))).found).toEqual([]);
  expect((await judged(extended(LISTINGS.gpt2, { 'transformer.h.0.attn.bias': [1, 1, 256, 256] }))).found).toEqual([]);
  const classifier = extended(
    without(LISTINGS.llama3, /lm_head/),
    { 'score.weight': [2, 64] },
    { architectures: ['LlamaForSequenceClassification'] },
  );
  expect((await judged(classifier)).found).toEqual([]);
});

test('what is not known is said to be unchecked', async () => {
  for (const config of [{ model_type: 'novel' }, { architectures: ['LlamaWithMedusa'] }, { num_hidden_layers: 1e9 }]) {
    expect(await judged(extended(without(LISTINGS.llama3, /lm_head/), {}, config))).toMatchObject({
      found: [],
      check: { done: false, reason: expect.stringContaining('not checked against its config') },
    });
  }
});

test("a quantizer's parts stand for their weight", async () => {
  const packed = renamed(LISTINGS.llama3, (name) => name.replace('proj.weight', 'proj.trellis'));
  const listing = extended(packed, { 'model.layers.0.self_attn.k_scale': [] }, { quantization_config: {} });
  expect((await judged(listing)).found).toEqual([]);
  expect((await judged(without(listing, /1\.mlp\.up/))).found).toEqual([
    'missing-tensor fault model.layers.1.mlp.up_proj.weight',
  ]);
});

describe('the table', () => {
  // OLMo 2 has Qwen 3's names, but for one norm.
  const olmo = extended(
    renamed(LISTINGS.qwen3, (name) => name.replace('input_layernorm', 'post_feedforward_layernorm')),
    {},
    { model_type: 'olmo2', architectures: ['Olmo2ForCausalLM'] },
  );

  test('finds what every layer lacks, and a head that is not tied', async () => {
    expect(await judged(olmo)).toMatchObject({
      found: [],
      check: { done: true, reason: expect.stringContaining('Only the names') },
    });
    expect((await judged(without(olmo, /q_norm|lm_head/))).found).toHaveLength(3);
    expect((await judged(extended(without(olmo, /lm_head/), {}, { tie_word_embeddings: true }))).found).toEqual([]);
  });

  test('asks for nothing in layers that have names of another kind', async () => {
    const fused = renamed(olmo, (name) => name.replace('q_proj', 'qkv_proj'));
    expect(await judged(fused)).toMatchObject({ found: [], check: { done: false } });
  });

  test('has its names in braces', () => {
    expect(expand('{a.{b,c.{d,e}},f}.g')).toEqual(['a.b.g', 'a.c.d.g', 'a.c.e.g', 'f.g']);
  });
});

describe('without a config', () => {
  const stack = (layers: number[], parts = ['attention/kernel', 'attention/bias', 'mlp/kernel']) => ({
    tensors: Object.fromEntries(
      layers.flatMap((layer) => parts.map((part) => [`encoder/layer_${layer}/${part}`, [4, 4]])),
    ),
  });

  test('one layer may lack what all others have, or be absent', async () => {
    expect((await judged(without(stack(indices(5)), /2\/mlp/))).found).toEqual([
      'missing-tensor fault encoder/layer_2/mlp/kernel',
    ]);
    expect((await judged(stack([0, 1, 3, 4]))).found).toHaveLength(3);
  });

  test('a Sequential, a pattern and the ends are no faults', async () => {
    expect((await judged(stack([0, 2, 3, 4], ['kernel', 'bias']))).found).toEqual([]);
    expect((await judged(without(stack(indices(8)), /[15]\/mlp/))).found).toEqual([]);
    expect((await judged(without(stack(indices(5)), /4\/mlp/))).found).toEqual([expect.stringContaining(' note ')]);
  });

  test('a wrapper is only a note, as the training loop loads it', async () => {
    expect((await judged({ tensors: { '_orig_mod.w': [2] } })).found).toEqual(['wrapped-names note _orig_mod.w']);
  });
});

describe('a tokenizer', () => {
  const found = (added: string[], more = {}) => {
    const added_tokens = added.map((content, at) => ({ content, id: 2 + at }));
    const files = { 'tokenizer.json': { model: { vocab: { a: 0, b: 1 } }, added_tokens }, ...more };
    const findings = tokenizerFindings(factsOfFiles(new Map(Object.entries(files))), { name: 'wte', rows: 4 });
    return findings.map(({ kind, severity }) => `${kind} ${severity}`);
  };
  const SPECIAL = ['<|endoftext|>', '<|im_end|>'];

  test('needs a row for each token, but for a placeholder', () => {
    expect(found(SPECIAL)).toEqual([]);
    expect(found([...SPECIAL, '<tool>'])).toEqual(['tokenizer-mismatch fault']);
    expect(found([...SPECIAL, '<image_soft_token>'])).toEqual(['tokenizer-mismatch note']);
  });

  test('needs a way to stop', () => {
    const stopping = (eos_token_id) =>
      found(SPECIAL, { 'generation_config.json': { eos_token_id }, 'chat_template.jinja': '{{ m }}<|im_end|>' });
    expect([stopping([2, 3]), stopping(2), stopping([3, 9])]).toEqual([
      [],
      ['stop-token note'],
      ['tokenizer-mismatch note'],
    ]);
    expect(stopping(9)).toContain('tokenizer-mismatch fault');
  });
});
