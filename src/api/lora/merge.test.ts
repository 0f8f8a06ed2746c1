import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildHeader, inDataOrder } from '../../formats/safetensors-header';
import { concatBytes } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { bytesOfView } from '../../core/tensor/elements';
import { roundTrip } from '../../testing/conversions';
import { madeCase } from '../../testing/corpus';
import { filesAt, filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';

/** Of a safetensors file of float32. */
function valuesIn(bytes) {
  const start = 8 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const { __metadata__: _, ...header } = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  return new Map(
    Object.entries(header).map(([name, { data_offsets: span }]) => [
      name,
      new Float32Array(new Uint8Array(bytes.subarray(start + span[0], start + span[1])).buffer),
    ]),
  );
}

function expectClose(found, right) {
  const largest = right.reduce((max, value) => Math.max(max, Math.abs(value)), 0);
  expect(found).toHaveLength(right.length);
  expect(right.reduce((max, value, at) => Math.max(max, Math.abs(value - found[at])), 0)).toBeLessThanOrEqual(
    1e-6 * largest,
  );
}

async function paired(first, second) {
  const session = await scannedSession(first);
  await session.choosePartner(new Job(), second);
  return session;
}

const MERGE = { to: 'safetensors', cast: 'float32' };
const partOf = (name, part) => filesAt(join(madeCase(name).folder, part));

describe.each(['lora-plain', 'lora-rslora-patterns', 'lora-gpt2-conv1d', 'lora-embedding-saved-modules'])(
  '%s',
  (name) => {
    const { folder, expected } = madeCase(name);

    test("merges to PEFT's values", async () => {
      const { files } = await roundTrip(await paired(partOf(name, 'base'), partOf(name, 'adapter')), MERGE);
      const [found, right] = [files[0].content, readFileSync(join(folder, 'oracle/merged.safetensors'))].map(valuesIn);
      expect(new Set(found.keys())).toEqual(new Set(right.keys()));
      for (const [tensor, values] of right) expectClose(found.get(tensor), values);
    });

    test("has PEFT's ranks, scales and changes, with the adapter opened first", async () => {
      const changes = await (await paired(partOf(name, 'adapter'), partOf(name, 'base'))).adapterChanges(new Job());
      expect(changes).toHaveLength(expected.changed.length);
      for (const { relativeL2, ...rest } of expected.changed)
        expect(changes).toContainEqual(expect.objectContaining({ ...rest, relativeL2: expect.closeTo(relativeL2, 5) }));
    });
  },
);

test('an adapter says what it is, and a merge keeps the type of the base', async () => {
  const session = await paired(partOf('lora-rslora-patterns', 'adapter'), partOf('lora-rslora-patterns', 'base'));
  expect((await reportFrom(session)).checkpoints[0].model.adapter).toEqual({
    method: 'rsLoRA',
    ranks: [2, 4, 6],
    alphas: [3, 8, 16],
    targets: ['q_proj', 'up_proj', 'v_proj'],
    base: 'base',
  });
  const { plan, reopened } = await roundTrip(session, { to: 'huggingface' });
  expect(new Set(reopened.tensors.map(({ dtype }) => dtype))).toEqual(new Set(['bfloat16']));
  expect(plan.command).toContain('base/model.safetensors --merge adapter/adapter_model.safetensors');
  expect(await session.verify(new Job())).toMatchObject({ sound: true });
});

const wave = (shape) => Float32Array.from({ length: volume(shape) }, (_, at) => Math.sin(at * 1.7 + shape.length));

function folderOf(stem, config, shapes) {
  const tensors = Object.entries(shapes).map(([name, shape]) => ({ name, shape, dtype: 'float32' }));
  const data = inDataOrder(tensors).map(({ shape }) => bytesOfView(wave(shape)));
  return filesOf({
    [`${stem}/${stem}model.safetensors`.replace(/^\//, '')]: concatBytes([buildHeader(tensors, {}), ...data]),
    [`${stem}/${stem}config.json`.replace(/^\//, '')]: JSON.stringify(config),
  });
}
const baseOf = (shapes, config = {}) => folderOf('', config, shapes);
const adapterOf = (shapes, config = {}) =>
  folderOf('adapter_', { peft_type: 'LORA', lora_alpha: 3, ...config }, shapes);
const factors = (module, a, b) => ({ [`${module}.lora_A.weight`]: a, [`${module}.lora_B.weight`]: b });

test.each([
  ['more rows than a tile', [700, 400], false],
  ['rows longer than a tile', [2, 270_000], false],
  ['a transposed base', [700, 400], true],
  ['a convolution, whose tiles end within rows', [300, 100, 3, 3], false],
])('%s', async (_, shape, transposed) => {
  const [rank, columns] = [5, volume(shape.slice(1))];
  const a = transposed ? [rank, shape[0]] : [rank, ...shape.slice(1)];
  const b = transposed ? [shape[1], rank] : [shape[0], rank, ...shape.slice(2).fill(1)];
  const session = await paired(baseOf({ 'm.weight': shape }), adapterOf(factors('m', a, b)));
  const [before, valuesA, valuesB] = [shape, a, b].map(wave);
  const right = before.map((value, at) => {
    const [row, column] = [Math.floor(at / columns), at % columns];
    const [out, into] = transposed ? [column, row] : [row, column];
    for (let k = 0; k < rank; k++)
      value += (3 / rank) * valuesB[out * rank + k] * valuesA[(k * valuesA.length) / rank + into];
    return value;
  });
  expectClose(valuesIn((await roundTrip(session, MERGE)).files[0].content).get('m.weight'), right);
  const norm = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const [{ relativeL2 }] = await session.adapterChanges(new Job());
  expect(relativeL2 / (norm(right.map((value, at) => value - before[at])) / norm(before))).toBeCloseTo(1, 4);
});

const BASE = { 'm.weight': [4, 6] };
const FITTING = factors('m', [2, 6], [4, 2]);

test.each([
  [{ lora_bias: true }, 'lora_bias'],
  [{ target_parameters: ['experts'] }, 'target_parameters'],
  [{ trainable_token_indices: [0] }, 'trainable_token_indices'],
  [{ layer_replication: [[0, 2]] }, 'layer_replication'],
  [{ alora_invocation_tokens: [1] }, 'alora_invocation_tokens'],
  [{ init_lora_weights: 'pissa_niter_4' }, 'pissa_niter_4'],
  [{ use_something_new: true }, 'use_something_new'],
  [{ peft_type: 'IA3' }, 'IA3'],
  [{ use_dora: true }, 'no magnitude despite use_dora'],
  [{ lora_alpha: null }, 'no number for the alpha'],
])('%j is refused by name', async (config, words) => {
  const session = await paired(baseOf(BASE), adapterOf(FITTING, config));
  await expect(session.plan(new Job(), MERGE)).rejects.toThrow(words);
});

test.each([
  ['another base', baseOf({ 'n.weight': [4, 6] }), adapterOf(FITTING), 'the base has no "m.weight"'],
  [
    'another size',
    baseOf({ 'm.weight': [4, 8] }),
    adapterOf(FITTING),
    'is [4, 8] in the base, and its update is [4, 6]',
  ],
  ['half a pair', baseOf(BASE), adapterOf({ 'm.lora_A.weight': [2, 6] }), 'lacks its B'],
  ['no config', baseOf(BASE), adapterOf(FITTING).slice(0, 1), 'adapter_config.json'],
  ['two adapters', adapterOf(FITTING), adapterOf(FITTING), 'is an adapter, and no base'],
  [
    'a cut file',
    baseOf(BASE),
    adapterOf(FITTING).map((file, at) => (at ? file : { ...file, content: file.content.slice(0, -4) })),
    'not whole',
  ],
])('%s is refused', async (_, base, adapter, words) => {
  await expect((await paired(base, adapter)).plan(new Job(), MERGE)).rejects.toThrow(words);
});

test("the first pattern that matches gives a module's alpha", async () => {
  const shapes = {
    ...factors('a.q', [2, 6], [4, 2]),
    ...factors('b.q', [2, 6], [4, 2]),
    ...factors('b.qq', [2, 6], [4, 2]),
  };
  const session = await openSession(adapterOf(shapes, { alpha_pattern: { '^a\\.(q|k)': 10, q: 20 } }));
  expect((await session.adapterView(new Job())).rows.map(({ alpha }) => alpha)).toEqual([10, 20, 3]);
});

test.each([
  ['a body that the base was saved without', 'm', 'transformer.m', undefined],
  ['a body that the adapter was trained without', 'model.m', 'm', undefined],
  ['a root', 'state_dict.m', 'm', 'state_dict'],
])('names are matched across %s', async (_, inBase, inAdapter, root) => {
  const session = await paired(baseOf({ [`${inBase}.weight`]: [4, 6] }), adapterOf(factors(inAdapter, [2, 6], [4, 2])));
  const { notes } = await session.plan(new Job(), { ...MERGE, root });
  expect(notes).toMatchObject([{ message: expect.stringContaining('update is added'), tensors: [`${inBase}.weight`] }]);
});

test('a tied head is untied, which a lone file cannot say', async () => {
  const base = baseOf({ 'model.embed_tokens.weight': [4, 6] }, { architectures: ['GemmaForCausalLM'] });
  const { plan, files } = await roundTrip(await paired(base, adapterOf(factors('lm_head', [2, 6], [4, 2]))), MERGE);
  const found = valuesIn(files[0].content);
  expect(found.get('model.embed_tokens.weight')).toEqual(wave([4, 6]));
  expect(found.get('lm_head.weight')).not.toEqual(wave([4, 6]));
  expect(plan.notes[0].message).toContain('"tie_word_embeddings": false');
});

// The names on both sides are those that Transformers 5 stores and that PEFT saves.
describe('a known architecture', () => {
  const model = (type, name, more = {}) => ({ model_type: type, architectures: [name], ...more });
  const lora = (module) => factors(`base_model.model.${module}`, [2, 6], [4, 2]);

  /** The written tensors, those of them that differ from the base's, and the written config. */
  async function merged(config, stored, trained, settings = {}) {
    const session = await paired(baseOf(stored, config), adapterOf(trained, settings));
    const { files, plan } = await roundTrip(session, { to: 'huggingface' });
    const content = (name) => files.find((file) => file.path.endsWith(name)).content;
    return {
      values: valuesIn(content('model.safetensors')),
      config: JSON.parse(new TextDecoder().decode(content('config.json'))),
      notes: plan.notes,
    };
  }

  test.each([
    ['gemma3', 'Gemma3', 'language_model.model.layers.0.mlp.up_proj', 'model.language_model.layers.0.mlp.up_proj'],
    ['qwen2_vl', 'Qwen2VL', 'model.layers.0.mlp.up_proj', 'model.language_model.layers.0.mlp.up_proj'],
    ['qwen2_vl', 'Qwen2VL', 'visual.blocks.0.attn.qkv', 'model.visual.blocks.0.attn.qkv'],
    [
      'llava',
      'Llava',
      'vision_tower.vision_model.encoder.layers.0.mlp.fc1',
      'model.vision_tower.encoder.layers.0.mlp.fc1',
    ],
  ])('%s: %s stores %s', async (type, stem, stored, loaded) => {
    const config = model(type, `${stem}ForConditionalGeneration`);
    const { values } = await merged(config, { [`${stored}.weight`]: [4, 6] }, lora(loaded));
    expect([...values.keys()]).toEqual([`${stored}.weight`]);
    expect(values.get(`${stored}.weight`)).not.toEqual(wave([4, 6]));
  });

  test.each([
    ['mixtral', 'MixtralForCausalLM', 'model.layers.0.block_sparse_moe.gate.weight', 'model.layers.0.mlp.gate.weight'],
    ['gpt_neox', 'GPTNeoXForCausalLM', 'embed_out.weight', 'lm_head.weight'],
    ['bert', 'BertForMaskedLM', 'bert.embeddings.LayerNorm.beta', 'bert.embeddings.LayerNorm.bias'],
  ])('%s: %s has %s replaced', async (type, name, stored, loaded) => {
    const config = model(type, name, { tie_word_embeddings: false });
    const { values, notes } = await merged(config, { [stored]: [4, 6] }, { [loaded]: [4, 6] });
    expect([...values.keys()]).toEqual([stored]);
    expect(notes).toContainEqual(expect.objectContaining({ message: "Replaced by the adapter's.", tensors: [stored] }));
  });

  test("an update of Mamba's embedding leaves its head as it was", async () => {
    const update = { 'backbone.embeddings.lora_embedding_A': [2, 4], 'backbone.embeddings.lora_embedding_B': [6, 2] };
    const stored = { 'backbone.embeddings.weight': [4, 6] };
    const { values, config } = await merged(model('mamba', 'MambaForCausalLM'), stored, update);
    expect([values.get('lm_head.weight'), config.tie_word_embeddings]).toEqual([wave([4, 6]), false]);
  });

  test("GPT-2's square Conv1D is transposed whatever fan_in_fan_out says, and a new head needs the prefix", async () => {
    const stored = { 'wte.weight': [4, 6], 'h.0.attn.c_proj.weight': [2, 2] };
    const trained = { ...factors('transformer.h.0.attn.c_proj', [1, 2], [2, 1]), ...lora('lm_head') };
    const { values } = await merged(model('gpt2', 'GPT2LMHeadModel'), stored, trained, { fan_in_fan_out: false });
    const [w, a, b] = [wave([2, 2]), wave([1, 2]), wave([2, 1])];
    expectClose(
      values.get('transformer.h.0.attn.c_proj.weight'),
      w.map((value, at) => value + 3 * a[at >> 1] * b[at & 1]),
    );
    expect(new Set(values.keys())).toContain('transformer.wte.weight');
  });

  test("added tokens keep BART tied, and lengthen its logits' bias", async () => {
    const stored = { 'model.shared.weight': [4, 6], final_logits_bias: [1, 4] };
    const trained = { 'model.shared.weight': [5, 6], 'lm_head.weight': [5, 6] };
    const { values, config } = await merged(model('bart', 'BartForConditionalGeneration'), stored, trained);
    expect(Object.fromEntries(values)).toEqual({
      'model.shared.weight': wave([5, 6]),
      final_logits_bias: Float32Array.of(...wave([1, 4]), 0),
    });
    expect(config).toEqual(model('bart', 'BartForConditionalGeneration', { vocab_size: 5 }));
  });

  const LLAMA = model('llama', 'LlamaForCausalLM');
  const ENDS = { 'model.embed_tokens.weight': [4, 6], 'lm_head.weight': [4, 6] };

  test('a classifier gets its class and labels, and loses the head of the language model', async () => {
    const { values, config } = await merged(LLAMA, ENDS, { 'score.weight': [3, 6] }, { task_type: 'SEQ_CLS' });
    expect(new Set(values.keys())).toEqual(new Set(['model.embed_tokens.weight', 'score.weight']));
    expect(config).toMatchObject({ architectures: ['LlamaForSequenceClassification'], id2label: { 2: 'LABEL_2' } });
  });

  test.each([
    ['no place', LLAMA, ENDS, { 'v_head.weight': [1, 6] }, {}],
    ['no "lm_head.weight" of that size', LLAMA, ENDS, { 'model.embed_tokens.weight': [5, 6] }, {}],
    ['scale', model('t5', 'T5ForConditionalGeneration'), { 'shared.weight': [4, 6] }, lora('lm_head'), {}],
    ['pooler', model('bert', 'BertForMaskedLM'), BASE, { 'classifier.weight': [2, 6] }, { task_type: 'SEQ_CLS' }],
  ])('is refused with "%s"', async (words, config, stored, trained, settings) => {
    await expect(merged(config, stored, trained, settings)).rejects.toThrow(words);
  });

  test.each([
    ['meta/Llama-Instruct', 1],
    ['mirror/llama', 0],
  ])('an adapter of %s, on a base of meta/Llama, has %i warnings', async (name, count) => {
    const config = { ...LLAMA, _name_or_path: 'meta/Llama' };
    const { notes } = await merged(config, ENDS, lora('lm_head'), { base_model_name_or_path: name });
    expect(notes.filter(({ message }) => message.includes('was trained on'))).toHaveLength(count);
  });
});

test.each([
  [1e-4, 'bfloat16', ['loss']],
  [3, 'bfloat16', ['info']],
  [1e-7, 'float32', []],
])('what survives of an update of alpha %f in %s is told as %j', async (alpha, cast, kinds) => {
  const adapter = adapterOf(factors('m', [2, 60], [40, 2]), { lora_alpha: alpha });
  const { notes } = await (await paired(baseOf({ 'm.weight': [40, 60] }), adapter)).plan(new Job(), { ...MERGE, cast });
  expect(notes.filter(({ message }) => message.includes('survives')).map(({ kind }) => kind)).toEqual(kinds);
});

test('an update with NaN is told from a change that cannot be measured', async () => {
  const adapter = partOf('lora-plain', 'adapter').map(({ path, content }) => {
    const bytes = readFileSync(content);
    if (path.endsWith('.safetensors')) bytes.writeFloatLE(NaN, bytes.length - 4);
    return { path, content: bytes };
  });
  const changes = await (await paired(partOf('lora-plain', 'base'), adapter)).adapterChanges(new Job());
  expect(changes.filter(({ nonFinite }) => nonFinite)).toMatchObject([{ relativeL2: null }]);
});
