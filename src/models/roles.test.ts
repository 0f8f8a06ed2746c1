import { expect, test } from 'vitest';
import { roundTrip, tensorRequest } from '../testing/conversions';
import { corpusCases, madeCase } from '../testing/corpus';
import { filesAt, scannedSession } from '../testing/sessions';
import { isOptimizerState } from './roles';

async function withoutOptimizer(files) {
  return roundTrip(await scannedSession(files), tensorRequest('safetensors', { dropOptimizer: true }));
}

const filesIn = ({ dropped }) => dropped.flatMap((place) => filesAt(place));

test.each(corpusCases().filter(({ expected }) => expected.keepsWithoutOptimizer))(
  '$name loses its optimizer state, and no weight',
  async (found) => {
    const kept = (await withoutOptimizer(filesIn(found))).reopened.tensors.map(({ sha256 }) => sha256);
    expect(found.expected.keepsWithoutOptimizer.filter((hash) => !kept.includes(hash))).toEqual([]);
    expect(found.expected.dropsAsOptimizer.filter((hash) => kept.includes(hash))).toEqual([]);
  },
);

test.each(['tf-v2-keras3-optimizer', 'pytorch-opt-submodule', 'lamp-loop-state', 'tf-v2-object-graph'])(
  '%s loses the same after a conversion has flattened its structure',
  async (name) => {
    const source = filesIn(madeCase(name));
    const { files } = await roundTrip(await scannedSession(source), tensorRequest('safetensors'));
    const [direct, flattened] = [await withoutOptimizer(source), await withoutOptimizer(files)];
    expect(flattened.reopened.tensors).toEqual(direct.reopened.tensors);
  },
);

test.each([
  ['optim0.state.3.step', true],
  ['o.state.layers.0.weight.step', true],
  ['optim0.state.layers.0.weight.exp_avg', true],
  ['opt_state/0/mu/dense/kernel', true],
  ['training/Adam/dense/kernel/m', true],
  ['dense/kernel/Adam_1', true],
  ['opt.decoder.fc1.weight', false],
  ['model.optimizer.hidden', false],
  ['optimizer.fc.weight', false],
  ['optimizer/target/params/dense/kernel', false],
  ['Adam/dense/kernel', false],
  ['rnn.state.mu', false],
  ['dense/kernel/ExponentialMovingAverage', false],
  ['global_step', false],
])('by its name alone, is %s optimizer state? %s', (name, answer) => {
  expect(isOptimizerState({ name })).toBe(answer);
});
