// PEFT refuses the first of these adapters, and loads the others without the updates in question.
import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { safetensorsFile } from '../../testing/built-files';
import { roundTrip } from '../../testing/conversions';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';

const MODULE = 'base_model.model.m';
const matrix = (...shape) => ({ dtype: 'F32', shape, data: Float32Array.of(1, 2, 3, 4, 5, 7) });

function adapter(config, { a = 'lora_A.weight', b = 'lora_B.weight' } = {}, folder = '') {
  const tensors = { [`${MODULE}.${a}`]: matrix(2, 3), ...(b && { [`${MODULE}.${b}`]: matrix(3, 2) }) };
  return filesOf({
    [`${folder}adapter_config.json`]: JSON.stringify({ peft_type: 'LORA', r: 2, lora_alpha: 4, ...config }),
    [`${folder}adapter_model.safetensors`]: safetensorsFile(tensors),
  });
}

async function faultsOf(files) {
  const { findings } = (await reportFrom(await scannedSession(files))).checkpoints[0];
  return findings.filter(({ severity }) => severity === 'fault').map(({ kind, tensor }) => [kind, tensor]);
}

test('a rank that the config does not have is a fault, and is not merged', async () => {
  expect(await faultsOf(adapter({ r: 8 }))).toEqual([['config-mismatch', `${MODULE}.lora_A.weight`]]);
  expect(await faultsOf(adapter({ r: 8, rank_pattern: { m: 2 } }))).toEqual([]);
  const weight = { dtype: 'F32', shape: [3, 3], data: new Float32Array(9).fill(1) };
  const base = await scannedSession(filesOf({ 'model.safetensors': safetensorsFile({ 'm.weight': weight }) }));
  await base.choosePartner(new Job(), adapter({ r: 8 }));
  await expect(base.plan(new Job(), { to: 'safetensors' })).rejects.toThrow('has rank 2');
});

test('a factor without its partner is a fault', async () => {
  expect(await faultsOf(adapter({}, { b: '' }))).toEqual([['missing-tensor', `${MODULE}.lora_B.weight`]]);
});

test("the adapter's own name in its keys is a fault that can be repaired", async () => {
  const files = adapter({}, { a: 'lora_A.default.weight', b: 'lora_B.default.weight' });
  expect(await faultsOf(files)).toEqual([['wrapped-names', `${MODULE}.lora_A.default.weight`]]);
  const { reopened } = await roundTrip(await scannedSession(files), { to: 'huggingface', repair: true });
  expect(reopened.tensors.map(({ name }) => name)).toEqual([`${MODULE}.lora_A.weight`, `${MODULE}.lora_B.weight`]);
});

test("another adapter's tensors beside its own are no fault", async () => {
  const [config] = adapter({});
  const shapes = { 'lora_A.weight': [2, 3], 'lora_B.weight': [3, 2], 'lora_A.other.weight': [1, 6] };
  const tensors = Object.entries(shapes).map(([name, shape]) => [`${MODULE}.${name}`, matrix(...shape)]);
  const weights = filesOf({ 'adapter_model.safetensors': safetensorsFile(Object.fromEntries(tensors)) });
  expect(await faultsOf([config, ...weights])).toEqual([]);
});

test('a mean of adapters says what it is not, and that their scales differ', async () => {
  const steps = [...adapter({}, {}, 'checkpoint-1/'), ...adapter({ lora_alpha: 8 }, {}, 'checkpoint-2/')];
  const { notes } = await (await scannedSession(steps)).plan(new Job(), { to: 'huggingface', averageLast: '2' });
  expect(notes.filter(({ kind }) => kind === 'warning').map(({ message }) => message)).toEqual([
    expect.stringContaining('not the mean of the updates'),
    expect.stringMatching(/another adapter config.*lora_alpha/),
  ]);
});
