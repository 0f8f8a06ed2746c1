// The families' own GGUF files are from llama.cpp's converter. e2e/interop has llama.cpp itself run ours.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { madeCase } from '../../testing/corpus';
import { convert, open } from '../library/node';

const scratch = mkdtempSync(join(tmpdir(), 'gguf-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const modelOf = (family: string) => `e2e/corpus/families/${family}/model`;
const referenceOf = (family: string) => `e2e/corpus/families/${family}/gguf/tiny-bf16.gguf`;
const first = async (path: string) => (await open(path)).checkpoints[0];
const messages = ({ notes }, wanted: string) =>
  notes.filter(({ kind }) => kind === wanted).map(({ message }) => message);

async function written(source: string, options = {}) {
  const out = mkdtempSync(join(scratch, 'out-'));
  const report = await convert(await first(source), { to: 'gguf', out, verify: true, ...options });
  const path = join(out, report.files[0].name);
  return { out, path, report, checkpoint: await first(out) };
}

async function tensorsOf({ tensors }) {
  const all = tensors.map(async (one) => [one.name, [one.dtype, one.shape, String(await one.read())]]);
  return Object.fromEntries(await Promise.all(all));
}

/** A copy of a folder. Each change is to a JSON file, or is a file's text, or is null to remove the file. */
function changed(source: string, changes: Record<string, string | null | ((json) => unknown)>): string {
  const folder = mkdtempSync(join(scratch, 'model-'));
  cpSync(source, folder, { recursive: true });
  for (const [name, change] of Object.entries(changes)) {
    const path = join(folder, name);
    const json = typeof change === 'function' && JSON.parse(readFileSync(path, 'utf8'));
    if (json) change(json);
    rmSync(path, { force: true });
    if (change !== null) writeFileSync(path, json ? JSON.stringify(json) : change);
  }
  return folder;
}

const withConfig = (family: string, settings: object) =>
  changed(modelOf(family), { 'config.json': (config) => Object.assign(config.text_config ?? config, settings) });

describe('from a folder', () => {
  const UNUSED = /^general\.(name|size_label)$|\.(add_sep_token|clean_spaces|prepend_scheme|mask_token_id)$/;

  test.each(['llama3', 'mistral', 'mixtral', 'qwen2', 'qwen3', 'qwen3-moe', 'gemma3', 'phi3'])(
    "%s has the tensors and the keys of llama.cpp's converter",
    async (family) => {
      const [{ checkpoint, report }, reference] = [await written(modelOf(family)), await first(referenceOf(family))];
      const [{ 'rope_freqs.weight': ours, ...tensors }, { 'rope_freqs.weight': theirs, ...wanted }] = await Promise.all(
        [checkpoint, reference].map(tensorsOf),
      );
      expect(tensors).toEqual(wanted);
      const numbersOf = (table) => table?.[2].split(',').map((text) => Number(text).toPrecision(5));
      expect(numbersOf(ours)).toEqual(numbersOf(theirs));
      // The converter goes by tokenizer.model alone for the types of these two, and gives Phi's added tokens no score.
      const differs = (key) => /^(gemma3|phi3)$/.test(family) && /token_type|scores/.test(key);
      const keys = Object.entries(reference.metadata).filter(([key]) => !UNUSED.test(key) && !differs(key));
      expect(checkpoint.metadata).toMatchObject(Object.fromEntries(keys));
      expect(messages(report, 'loss')).toEqual(family === 'gemma3' ? [expect.stringContaining('vision tower')] : []);
    },
  );

  test.each(['lamp', 'tf-v1', 'recordio'])('%s converts only with a config beside it', async (to) => {
    const { out } = await written(modelOf('mixtral'), { to });
    await expect(written(out)).rejects.toThrow('is no known model, as no config.json');
    cpSync(modelOf('mixtral'), out, { recursive: true, filter: (path) => !path.endsWith('.safetensors') });
    const [{ path }, direct] = [
      await written(out, { quantize: 'q8_0' }),
      await written(modelOf('mixtral'), { quantize: 'q8_0' }),
    ];
    expect(readFileSync(path).equals(readFileSync(direct.path))).toBe(true);
  });

  test('wrapped names are refused, until they are repaired', async () => {
    const { out } = await written(modelOf('qwen2'), {
      to: 'huggingface',
      rename: [{ pattern: '^', replacement: '_orig_mod.' }],
    });
    await expect(written(out)).rejects.toThrow('add --root _orig_mod, or --repair');
    const { checkpoint } = await written(out, { repair: true });
    expect(await tensorsOf(checkpoint)).toEqual(await tensorsOf(await first(referenceOf('qwen2'))));
  });

  const TOKENIZER = JSON.stringify({
    pre_tokenizer: { type: 'ByteLevel' },
    model: { type: 'BPE', vocab: { a: 0, b: 1, ab: 2 }, merges: ['a b'] },
  });

  test("an adapter is merged on the way, as PEFT's merged model has it", async () => {
    const { folder } = madeCase('lora-plain');
    const base = changed(join(folder, 'base'), { 'tokenizer.json': TOKENIZER });
    const { checkpoint } = await written(base, { merge: await first(join(folder, 'adapter')), quantize: 'f32' });
    cpSync(join(folder, 'oracle/merged.safetensors'), join(base, 'model.safetensors'));
    const { tensors } = (await written(base, { quantize: 'f32' })).checkpoint;
    for (const [at, tensor] of tensors.entries()) {
      const [ours, wanted] = [await checkpoint.tensors[at].read(), await tensor.read()];
      expect(Math.max(...ours.map((value, index) => Math.abs(value - wanted[index])))).toBeLessThan(1e-6);
    }
  });

  test("another program's quantized weights are dequantized, with a warning if they are quantized again", async () => {
    const folder = changed(join(madeCase('gptq-4bit-desc-act').folder, 'model'), { 'tokenizer.json': TOKENIZER });
    expect(messages((await written(folder)).report, 'warning')).toEqual([]);
    const { report } = await written(folder, { quantize: 'q8_0' });
    expect(messages(report, 'warning')).toEqual([expect.stringContaining('quantized already')]);
  });

  test.each([
    ['mistral', { sliding_window: 16 }, 'sliding window, so its output will differ past 16 tokens'],
    ['qwen2', { use_sliding_window: true, sliding_window: 16, max_window_layers: 1 }, 'sliding window'],
    ['llama3', { rope_scaling: { type: 'dynamic', factor: 2 } }, 'no dynamic RoPE'],
    ['llama3', { hidden_act: 'gelu' }, '"hidden_act" is gelu'],
    ['qwen3-moe', { norm_topk_prob: false }, '"norm_topk_prob" is off'],
    ['gemma3', { query_pre_attn_scalar: 7 }, 'to be 32, and it is 7'],
  ])('%s with %j has a loss', async (family, settings, message) => {
    expect(messages((await written(withConfig(family, settings))).report, 'loss').join()).toContain(message);
  });

  test.each([
    ['gpt2', {}, 'type is "gpt2"'],
    ['llama3', { rope_scaling: { rope_type: 'spiral' } }, '"rope_type" is "spiral"'],
    ['llama3', { rope_scaling: { rope_type: 'linear' } }, '"factor" is missing'],
    ['llama3', { rms_norm_eps: 'small' }, '"rms_norm_eps" is "small"'],
    ['llama3', { intermediate_size: 65 }, 'but config.json needs'],
    ['qwen2', { tie_word_embeddings: false }, 'needs "lm_head.weight"'],
    ['qwen3-moe', { mlp_only_layers: [0] }, 'dense layers'],
  ])('%s with %j is refused', async (family, settings, message) => {
    await expect(written(withConfig(family, settings))).rejects.toThrow(message);
  });

  test.each([
    [null, 'there is no tokenizer.json'],
    ['{"model": {"ty', 'damaged or cut short'],
    [
      (json) => (json.pre_tokenizer.pretokenizers[0].pattern.Regex = '\\w+'),
      'none that is known of llama.cpp (Split \\w+',
    ],
    [(json) => (json.normalizer = { type: 'Lowercase' }), 'rewrites text (Lowercase)'],
    [(json) => (json.model = { type: 'Unigram', vocab: [] }), '"Unigram", and not plain BPE'],
    [(json) => (json.model.vocab.far = 999), "It may be another model's"],
    [(json) => json.added_tokens.push({ id: 350, content: 'a' }), 'has two ids'],
  ])('a tokenizer is refused: case %#', async (change, message) => {
    await expect(written(changed(modelOf('llama3'), { 'tokenizer.json': change }))).rejects.toThrow(message);
  });

  test('vocab.json and merges.txt stand for tokenizer.json', async () => {
    const { model, added_tokens: added } = JSON.parse(readFileSync(join(modelOf('qwen2'), 'tokenizer.json'), 'utf8'));
    const folder = changed(modelOf('qwen2'), {
      'tokenizer.json': null,
      'vocab.json': JSON.stringify(model.vocab),
      'merges.txt': ['#version: 0.2', ...model.merges.map((pair) => pair.join(' ')), ''].join('\r\n'),
      'added_tokens.json': JSON.stringify(Object.fromEntries(added.map(({ id, content }) => [content, id]))),
    });
    expect((await written(folder)).checkpoint.metadata).toEqual((await written(modelOf('qwen2'))).checkpoint.metadata);
  });

  test('further stop tokens and named templates are kept', async () => {
    const templates = ['default', 'tool use'].map((name) => ({ name, template: `{{ '${name}' }}` }));
    const folder = changed(modelOf('llama3'), {
      'chat_template.jinja': null,
      'tokenizer_config.json': (json) => (json.chat_template = templates),
      'generation_config.json': (json) => (json.eos_token_id = [343, 342]),
    });
    expect((await written(folder)).checkpoint.metadata).toMatchObject({
      'tokenizer.ggml.eot_token_id': 342,
      'tokenizer.chat_template': "{{ 'default' }}",
      'tokenizer.chat_template.tool_use': "{{ 'tool use' }}",
    });
  });

  test("the plan tells of fallbacks and of each kind's error", async () => {
    const { report } = await written(modelOf('llama3'), { quantize: 'q4_k_m' });
    const changes = messages(report, 'change').join('\n');
    expect(changes).toContain('Rows of 64 values do not suit q4_k, whose blocks have 256. They become q5_0');
    expect(changes).toMatch(/^attn_v becomes q5_0 \(2 tensors, 2.82 kB, error about 4.\d%\) and q8_0 \(2 tensors/m);
  });
});

describe('from GGUF', () => {
  const fileOf = (name: string) => madeCase(name).dropped.find((path) => path.endsWith('.gguf'));

  test.each(['gguf-metadata', 'gguf-k-quants', 'gguf-i-quants', 'gguf-plain-types'])(
    '%s keeps its bytes',
    async (name) => {
      const [copy, source] = [readFileSync((await written(fileOf(name))).path), readFileSync(fileOf(name))];
      expect(copy.subarray(0, source.length).equals(source)).toBe(true);
    },
  );

  test('a split model is joined', async () => {
    const { out, checkpoint } = await written(fileOf('gguf-split'));
    expect(readdirSync(out)).toHaveLength(1);
    expect(Object.keys(checkpoint.metadata).filter((key) => key.startsWith('split.'))).toEqual([]);
    expect(await tensorsOf(checkpoint)).toEqual(await tensorsOf(await first(fileOf('gguf-split'))));
  });

  test('keys are set in their own types, and a token by its text', async () => {
    const setMetadata = [
      'tokenizer.ggml.eos_token_id=<|end_of_text|>',
      'llama.context_length=99',
      'llama.rope.scaling.factor=2',
      'general.version2=7',
    ];
    const edits = { setMetadata, dropMetadata: ['general.name'], chatTemplate: '{{ a }}\r\n' };
    const [{ checkpoint }, source] = [await written(referenceOf('llama3'), edits), await first(referenceOf('llama3'))];
    expect(checkpoint.metadata).toEqual({
      ...source.metadata,
      'general.name': undefined,
      'general.version2': '7',
      'llama.context_length': 99,
      'llama.rope.scaling.factor': 2,
      'tokenizer.ggml.eos_token_id': 341,
      'tokenizer.chat_template': '{{ a }}\n',
    });
    expect(await tensorsOf(checkpoint)).toEqual(await tensorsOf(source));
  });

  test.each([
    [{ setMetadata: ['tokenizer.ggml.eos_token_id=352'] }, 'one of the 352 tokens'],
    [{ setMetadata: ['llama.context_length=-1'] }, 'a whole number that fits uint32'],
    [{ setMetadata: ['tokenizer.ggml.tokens=a'] }, 'is a list'],
    [{ dropMetadata: ['general.architecture'] }, 'cannot load a model without'],
    [{ chatTemplate: 'template.jinja' }, 'no Jinja'],
    [{ chatTemplate: '\0{{' }, 'no text'],
    [{ chatTemplate: '{"other": "{{ a }}"}' }, 'but JSON'],
    [{ quantize: 'q8_0', cast: 'f16' }, 'Choose one'],
  ])('%j is refused', async (options, message) => {
    await expect(written(referenceOf('llama3'), options)).rejects.toThrow(message);
  });

  test('a template is taken out of a tokenizer_config.json', async () => {
    const { checkpoint } = await written(referenceOf('llama3'), { chatTemplate: '{"chat_template": "{{ a }}"}' });
    expect(checkpoint.metadata['tokenizer.chat_template']).toBe('{{ a }}');
  });

  test('an adapter is not merged into it', async () => {
    const merge = await first(join(madeCase('lora-plain').folder, 'adapter'));
    await expect(written(referenceOf('llama3'), { merge })).rejects.toThrow('not merged into a GGUF');
  });

  test('it is quantized as its folder is, and further with a warning', async () => {
    const [once, direct] = [
      await written(referenceOf('qwen3'), { quantize: 'q8_0' }),
      await written(modelOf('qwen3'), { quantize: 'q8_0' }),
    ];
    expect(await tensorsOf(once.checkpoint)).toEqual(await tensorsOf(direct.checkpoint));
    expect(messages(once.report, 'warning')).toEqual([]);
    const { report, checkpoint } = await written(once.path, { quantize: 'q4_0' });
    expect(messages(report, 'warning')).toEqual([expect.stringContaining('quantized already')]);
    expect(checkpoint.metadata['general.file_type']).toBe(2);
  });
});
