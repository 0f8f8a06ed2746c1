import { expect, test } from 'vitest';
import { bytesOfView } from '../../core/tensor/elements';
import { summarize } from '../statistics/summary';
import { findingsOf } from './findings';

const wave = (count, scale = 1) => Array.from({ length: count }, (_, i) => scale * Math.sin(i + 1));
const filled = (count, value) => new Array(count).fill(value);

async function judged(name, shape, values) {
  const summary = await summarize('float32', values.length, async function* () {
    yield bytesOfView(Float32Array.from(values));
  });
  return findingsOf({ name, shape, dtype: 'float32' }, summary, true).filter(({ normalFor }) => !normalFor);
}

test.each([
  ['fc.bias', [64], filled(64, 0), []],
  ['norm.weight', [64], filled(64, 1), []],
  ['norm.weight', [8, 8], filled(64, 1), []],
  ['7', [1, 64], filled(64, 0), []],
  ['q.lora_B.weight', [8, 8], filled(64, 0), []],
  ['fc/kernel/Adam', [8, 8], filled(64, 0), []],
  ['optimizer.state.0.exp_avg_sq', [64], [1e6, ...wave(63)], []],
  ['global_step', [], [1e6], []],
  ['buffer', [2, 2], [0, -Infinity, 0, 0], []],
  ['attention_mask', [2, 2], [0, -3e38, 0, 0], []],
  ['one_hot', [8, 8], [1, ...filled(63, 0)], []],
  ['long_tail', [64], Array.from({ length: 64 }, (_, i) => 2 ** (i - 50)), []],
  ['edge', [2], [65519, 0], []],
  ['edge', [2], [-65520, 0], ['float16-overflow']],
  ['attention_mask', [2], [0, Infinity], ['inf']],
  ['fc/kernel/Adam', [2], [0, NaN], ['nan']],
  ['fc.weight', [8, 8], filled(64, 0), ['all-zero']],
  ['norm.weight', [64], filled(64, 0), ['all-zero']],
  ['fc.weight', [8, 8], filled(64, 0.5), ['constant']],
  ['fc.weight', [100, 100], [-50, 60, ...wave(9998)], ['outlier']],
  ['norm.weight', [5000], [2, ...wave(4999, 0.001).map((value) => value + 1)], ['outlier']],
  ['mask_decoder.0.weight', [8, 8], [-Infinity, ...wave(63)], ['inf']],
  ['causal_conv.weight', [8, 8], [-Infinity, ...filled(63, 0)], ['inf']],
  ['mask_token', [1, 64], [-Infinity, ...wave(63)], ['inf']],
  ['soft_mask', [8, 8], [1e9, ...wave(63)], ['outlier', 'float16-overflow']],
  ['attentionMask', [2, 2], [0, -1e9, 0, 0], []],
  ['h.0.attn.bias', [1, 1, 2, 2], [0, -1e9, 0, 0], []],
  ['attn.bias', [64], [900, ...wave(63)], ['outlier']],
  ['bias_predictor.weight', [8, 8], filled(64, 0), ['all-zero']],
  ['beta_vae.fc.weight', [8, 8], filled(64, 0), ['all-zero']],
  ['normal_head.fc.weight', [8, 8], filled(64, 1), ['constant']],
  ['embed_timestep', [8, 8], filled(64, 0), ['all-zero']],
  ['optimizer.fc.weight', [8, 8], filled(64, 0), ['all-zero']],
  ['q.lora_B.default.weight', [8, 8], filled(64, 0), []],
  ['bn.running_var', [64], [1e6, ...wave(63)], []],
  ['bn.running_var', [2], [Infinity, 1], ['inf']],
  ['fc/kernel/.ATTRIBUTES/VARIABLE_VALUE', [64], filled(64, 0), ['all-zero']],
  ['best_val_loss', [], [Infinity], []],
  ['bestScore', [], [-Infinity], []],
  ['best_score', [], [NaN], ['nan']],
  ['observer.min_val', [2], [Infinity, Infinity], []],
  ['loss', [], [Infinity], ['inf']],
  ['best_model.logit_scale', [], [Infinity], ['inf']],
  ['fc.weight', [0], [], ['empty']],
  ['fc.bias', [0], [], ['empty']],
  ['dummy_param', [0], [], []],
])('%s of shape %j (case %#) has the right findings', async (name, shape, values, kinds) => {
  expect((await judged(name, shape, values)).map(({ kind }) => kind)).toEqual(kinds);
});

test.each([
  ['fc.weight', [8, 8], [50, ...wave(63)], ['note']],
  ['fc.weight', [8, 8], [5000, ...wave(63)], ['fault']],
  ['fc.weight', [8, 8], wave(64, 1e5), ['fault']],
  ['samples', [8, 8], wave(64, 1e5), ['note']],
  ['fc.weight', [8, 8], filled(64, 0), ['fault']],
  ['samples', [8, 8], filled(64, 0), ['note']],
  ['fc.weight', [8, 8], filled(64, 2), ['note']],
])('%s of shape %j (case %#) is as grave as its degree', async (name, shape, values, severities) => {
  expect((await judged(name, shape, values)).map(({ severity }) => severity)).toEqual(severities);
});
