// llama.cpp runs what was written, and must compute what Transformers does.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PRE_TOKENIZERS } from '../../src/models/tokenizers/pre-tokenizers';
import { tensorglass } from '../support/command';
import { expect, test } from '../support/page';
import { prefixOf } from './environments';
import { pythonScript } from './library';

const python = pythonScript('rest', 'llama_models.py');
/** llama.cpp computes Gemma's activation in float16. */
const MAX_GAP = 0.01;

const caseOf = (family: string): string => fileURLToPath(new URL(`../corpus/families/${family}`, import.meta.url));
const modelOf = (family: string): string => join(caseOf(family), 'model');
const probeOf = (family: string) => JSON.parse(readFileSync(join(caseOf(family), 'expected.json'), 'utf8')).probe;
const scratch = (name: string): string => test.info().outputPath(name);

function llama(program: string, ...args: string[]): string {
  return execFileSync(join(prefixOf('llama'), 'bin', `llama-${program}`), args, { stdio: 'pipe', encoding: 'utf8' });
}

async function written(source: string, type: string): Promise<string> {
  const { status, stderr } = await tensorglass([
    'convert',
    source,
    '--quantize',
    type,
    '--out',
    scratch(`${type}.gguf`),
  ]);
  expect(status, stderr).toBe(0);
  return scratch(`${type}.gguf`);
}

async function expectSameOutput(folder: string, { text, ids }: { text: string; ids: number[] }, logits: number[]) {
  const out = scratch('logits');
  mkdirSync(out);
  const exact = ['-t', '1', '-fa', 'off', '-ctk', 'f32', '-ctv', 'f32', '--tensor-filter', 'none'];
  const file = await written(folder, 'f32');
  llama('debug', '-m', file, '-p', text, '--no-escape', '--save-logits', '--logits-output-dir', out, ...exact);
  const saved = (ending: RegExp) =>
    Uint8Array.from(readFileSync(join(out, readdirSync(out).find((name) => ending.test(name)) ?? ''))).buffer;
  expect([...new Int32Array(saved(/tokens\.bin$/))]).toEqual(ids);
  const gaps = new Float32Array(saved(/(?<!tokens)\.bin$/)).map((logit, at) => Math.abs(logit - logits[at]));
  expect(Math.max(...gaps)).toBeLessThan(MAX_GAP);
}

for (const family of ['llama3', 'mistral', 'mixtral', 'qwen2', 'qwen3', 'qwen3-moe', 'gemma3', 'phi3'])
  test(`llama.cpp gives Transformers' tokens and logits for ${family}`, () =>
    expectSameOutput(modelOf(family), probeOf(family), probeOf(family).lastLogits));

for (const removed of ['tokenizer.model', 'tokenizer.json'])
  for (const family of ['mistral', 'gemma3'])
    test(`${family} needs no ${removed}`, async () => {
      await python('variant', modelOf(family), scratch('model'), {}, [removed]);
      await expectSameOutput(scratch('model'), probeOf(family), probeOf(family).lastLogits);
    });

const YARN = { rope_type: 'yarn', factor: 4, original_max_position_embeddings: 64 };
const [SLIDING, FULL] = ['sliding_attention', 'full_attention'];
for (const [about, family, changes] of [
  ['linear RoPE', 'llama3', { rope_scaling: { type: 'linear', factor: 4 } }],
  ['YaRN', 'qwen2', { rope_scaling: YARN }],
  ['YaRN with a gain of its own', 'qwen3', { rope_parameters: { ...YARN, rope_theta: 1e4, attention_factor: 1.5 } }],
  ['YaRN in Llama', 'llama3', { rope_scaling: { ...YARN, mscale: 1, mscale_all_dim: 1 } }],
  [
    'LongRoPE',
    'phi3',
    {
      original_max_position_embeddings: 32,
      rope_scaling: { type: 'longrope', long_factor: [1, 2, 3, 4, 5, 6], short_factor: [1, 1, 1, 1, 2, 2] },
    },
  ],
  [
    "Gemma's scaling of its full layers, at another interval",
    'gemma3',
    {
      layer_types: [SLIDING, FULL, SLIDING, FULL, SLIDING, FULL],
      rope_parameters: {
        [FULL]: { rope_type: 'linear', factor: 8, rope_theta: 1e6 },
        [SLIDING]: { rope_type: 'default', rope_theta: 500 },
      },
    },
  ],
] as const)
  test(`llama.cpp follows ${about}`, async () => {
    await python('variant', modelOf(family), scratch('model'), changes, []);
    const probe = probeOf(family);
    await expectSameOutput(scratch('model'), probe, await python('last_logits', scratch('model'), probe.ids));
  });

for (const [about, family, changes] of [
  ["Llama's biases", 'llama3', { attention_bias: true, mlp_bias: true }],
  ["Gemma's cap on its logits", 'gemma3', { final_logit_softcapping: 0.5 }],
  ['tied experts', 'qwen3-moe', { tie_word_embeddings: true }],
] as const)
  test(`llama.cpp follows ${about}`, async () => {
    await python('random_model', modelOf(family), scratch('model'), changes);
    const probe = probeOf(family);
    await expectSameOutput(scratch('model'), probe, await python('last_logits', scratch('model'), probe.ids));
  });

const TEXT =
  "The pilot's boat DOESN'T sail:\n\n  1234567 gulls (camelCase, HTTPServer) cost $3.50/day...\r\n\tNäin 海の船 한국 e\u0301 a/b\n/c   end ";
for (const { names, patterns, ignoresMerges, isApproximate } of PRE_TOKENIZERS)
  test(`llama.cpp's ${names[0]} cuts text by the rules that it is known by`, async () => {
    const text = isApproximate ? TEXT.replace(/\p{M}/u, '') : TEXT;
    const ids = await python('with_pre_tokenizer', modelOf('qwen2'), scratch('model'), patterns, ignoresMerges, text);
    const file = await written(scratch('model'), 'f16');
    expect(readFileSync(file).includes(names[0])).toBe(true);
    expect(JSON.parse(llama('tokenize', '-m', file, '-p', text, '--no-escape', '--ids', '--log-disable'))).toEqual(ids);
  });

const WIDE = { hidden_size: 256, intermediate_size: 256, head_dim: 64, num_hidden_layers: 8 };
for (const [about, family, changes, types] of [
  ['Llama', 'llama3', { ...WIDE, vocab_size: 9000 }, ['q8_0', 'q4_0', 'q4_k_m', 'q5_k_m', 'q6_k']],
  ['80 layers', 'llama3', { ...WIDE, head_dim: 8, intermediate_size: 32, num_hidden_layers: 80 }, ['q4_k_m']],
  ['eight experts', 'mixtral', { ...WIDE, num_hidden_layers: 3, num_local_experts: 8 }, ['q4_0', 'q4_k_m', 'q5_k_m']],
  ['fused projections', 'phi3', WIDE, ['q4_k_m', 'q5_k_m']],
  ['a tied head and rows that fall back', 'qwen2', { intermediate_size: 72 }, ['q4_k_m', 'q5_k_m', 'q6_k']],
] as const)
  test(`the types and blocks are llama-quantize's, for ${about}`, async () => {
    await python('random_model', modelOf(family), scratch('model'), changes);
    const exact = await written(scratch('model'), 'bf16');
    for (const type of types) {
      llama('quantize', exact, scratch('reference.gguf'), type, '1');
      const ours = await python('tensors', await written(scratch('model'), type), exact);
      const reference = await python('tensors', scratch('reference.gguf'), exact);
      for (const [name, want] of Object.entries<{ type: string; sha256: string; error: number }>(reference)) {
        expect(ours[name].type, `${type}: ${name}`).toBe(want.type);
        if (want.type.endsWith('_K')) expect(ours[name].error, `${type}: ${name}`).toBeLessThan(1.01 * want.error);
        else expect(ours[name].sha256, `${type}: ${name}`).toBe(want.sha256);
      }
    }
  });
