import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { volume } from '../../core/model/box';
import { safetensorsFile } from '../../testing/built-files';
import { roundTrip } from '../../testing/conversions';
import { madeCase } from '../../testing/corpus';
import { filesAt, filesOf, scannedSession } from '../../testing/sessions';

const FOLDER = { to: 'huggingface', dequantize: true };
const floats = (shape, value: (at: number) => number) => ({
  dtype: 'F32',
  shape,
  data: Float32Array.from({ length: volume(shape) }, (_, at) => value(at)),
});
const zeros = (dtype, shape) => ({ dtype, shape, data: new Int32Array(volume(shape)) });
const sessionOf = (config, tensors) =>
  scannedSession(filesOf({ 'model.safetensors': safetensorsFile(tensors), 'config.json': JSON.stringify(config) }));

/** The shape, least and greatest value of each tensor that is written. */
async function written(config, tensors, request = FOLDER) {
  const { reopened } = await roundTrip(await sessionOf(config, tensors), request);
  return Object.fromEntries(reopened.tensors.map(({ name, shape, stats }) => [name, [shape, stats.min, stats.max]]));
}

const AWQ = { quantization_config: { quant_method: 'awq', bits: 4, group_size: 2 } };
const awqOnes = (module) => ({
  [`${module}.qweight`]: { dtype: 'I32', shape: [2, 1], data: Int32Array.of(0x11111111, 0x11111111) },
  [`${module}.qzeros`]: zeros('I32', [1, 1]),
  [`${module}.scales`]: floats([1, 8], () => 1),
});

test("AWQ's activation scales divide the next weight, or are refused", async () => {
  const scales = { 'mlp.act.scales': floats([2], (at) => 2 + 2 * at) };
  expect(await written(AWQ, { ...awqOnes('mlp.fc_out'), ...scales })).toEqual({
    'mlp.fc_out.weight': [[8, 2], 0.25, 0.5],
  });
  const strange = await sessionOf(AWQ, { ...awqOnes('mlp.other'), ...scales });
  await expect(strange.plan(new Job(), FOLDER)).rejects.toThrow('"mlp.act.scales"');
});

test.each([
  ['gpt2', [2, 8]],
  ['gpt_bigcode', [8, 2]],
])('the c_fc of %s is written as %j', async (type, shape) => {
  expect(await written({ ...AWQ, model_type: type }, awqOnes('h.0.mlp.c_fc'))).toEqual({
    'h.0.mlp.c_fc.weight': [shape, 1, 1],
  });
});

const mlx = (type, name) => ({ model_type: type, architectures: [name], quantization: { bits: 4, group_size: 8 } });
const stack = (module) => ({
  [`model.layers.0.${module}.switch_mlp.up_proj.weight`]: zeros('U32', [2, 3, 1]),
  [`model.layers.0.${module}.switch_mlp.up_proj.scales`]: floats([2, 3, 1], () => 1),
  [`model.layers.0.${module}.switch_mlp.up_proj.biases`]: floats([2, 3, 1], (at) => at),
});

test.each([
  ['mixtral', 'MixtralForCausalLM', 'block_sparse_moe', 'w3'],
  ['olmoe', 'OlmoeForCausalLM', 'mlp', 'up_proj'],
])("MLX's experts of %s are split", async (type, name, module, projection) => {
  expect(await written(mlx(type, name), stack(module))).toEqual({
    [`model.layers.0.${module}.experts.0.${projection}.weight`]: [[3, 8], 0, 2],
    [`model.layers.0.${module}.experts.1.${projection}.weight`]: [[3, 8], 3, 5],
  });
});

test("MLX's experts of an unknown model are refused for a folder alone", async () => {
  const session = await sessionOf(mlx('novel', 'NovelForCausalLM'), stack('mlp'));
  await expect(session.plan(new Job(), FOLDER)).rejects.toThrow("Transformers' way is not known");
  expect((await session.plan(new Job(), { ...FOLDER, to: 'safetensors' })).files).toHaveLength(1);
});

test('a cast of packed parts is refused, as it would apply no scales', async () => {
  const session = await scannedSession(filesAt(`${madeCase('fp8-block').folder}/model`));
  const request = { to: 'huggingface', cast: 'bfloat16' };
  await expect(session.plan(new Job(), request)).rejects.toThrow('Add --dequantize');
  expect((await session.plan(new Job(), { ...request, dequantize: true })).fileCount).toBeGreaterThan(0);
});
