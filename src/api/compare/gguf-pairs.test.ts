// The GGUF files are what llama.cpp's converter made of each model.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { comparisonOf, filesAt, filesOf } from '../../testing/sessions';

const FAMILIES = 'e2e/corpus/families';
const folderOf = (family) => filesAt(`${FAMILIES}/${family}/model`);
const withoutConfig = (family) => folderOf(family).filter(({ path }) => path.endsWith('.safetensors'));
const ggufOf = (family) => filesAt(`${FAMILIES}/${family}/gguf/tiny-bf16.gguf`);

const changed = ({ tensors }) => tensors.filter(({ likeness }) => likeness === 'different').map(({ name }) => name);

test.each(['llama3', 'mixtral', 'qwen3-moe', 'gemma3', 'phi3'])(
  '%s has the values of its GGUF, from either side and without its config',
  async (family) => {
    for (const sides of [
      [folderOf(family), ggufOf(family)],
      [ggufOf(family), withoutConfig(family)],
    ]) {
      const comparison = await comparisonOf(...sides);
      const { onlyInA, onlyInB, notCompared, tensors } = comparison;
      expect([...onlyInA, ...onlyInB].filter((name) => !/vision|multi_modal|rope_freqs/.test(name))).toEqual([]);
      expect([notCompared, changed(comparison)]).toEqual([[], []]);
      expect(tensors.length).toBeGreaterThan(10);
    }
  },
);

test('a changed expert is named by its number', async () => {
  const bytes = new Uint8Array(readFileSync(`${FAMILIES}/mixtral/model/model.safetensors`));
  const start = 8 + Number(new DataView(bytes.buffer).getBigUint64(0, true));
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(8, start)));
  const name = 'model.layers.1.block_sparse_moe.experts.2.w3.weight';
  bytes[start + header[name].data_offsets[0] + 1] ^= 0x80;
  const model = filesOf({ 'model.safetensors': bytes });
  expect(changed(await comparisonOf(model, ggufOf('mixtral')))).toEqual(['blk.1.ffn_up_exps.weight[2]']);
  expect(changed(await comparisonOf(ggufOf('mixtral'), model))).toEqual([name]);
});

test("without their rules, Gemma's norms differ and stacked experts have no partner", async () => {
  expect(changed(await comparisonOf(folderOf('gemma3'), ggufOf('gemma3'), ['gguf-values']))).toContain(
    'output_norm.weight',
  );
  const { onlyInB } = await comparisonOf(folderOf('mixtral'), ggufOf('mixtral'), ['gguf-experts']);
  expect(onlyInB).toContain('blk.0.ffn_up_exps.weight');
});

test("Granite's rows are in Llama's order", async () => {
  const { tensors } = await comparisonOf(withoutConfig('llama3'), filesAt(`${FAMILIES}/granite.gguf`));
  expect(tensors.map(({ likeness }) => likeness)).toEqual(['identical', 'identical']);
});
