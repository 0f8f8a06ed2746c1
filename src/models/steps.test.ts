import { expect, test } from 'vitest';
import { numberedAmong } from './steps';

const stepsOf = (paths) => numberedAmong(paths).map((place) => place?.step);

test.each([
  [
    ['run/checkpoint-50/model.safetensors', 'run/checkpoint-200/optimizer.pt'],
    [50, 200],
  ],
  [
    ['model.ckpt-8', 'model.ckpt-100', 'model.ckpt'],
    [8, 100, undefined],
  ],
  [
    ['v_0/epoch=3-step=1200-val_loss=0.23.ckpt', 'v_0/epoch=4-step=1500-val_loss=0.2.ckpt', 'v_0/last.ckpt'],
    [1200, 1500, undefined],
  ],
  [
    ['weights.05-0.23.hdf5', 'weights.06-0.21.hdf5'],
    [5, 6],
  ],
  [
    ['iter_0001000/mp_rank_00/model.pt', 'iter_0002000/mp_rank_00/model.pt'],
    [1000, 2000],
  ],
  [
    ['global_step3/mp_rank_00_model_states.pt', 'global_step6/mp_rank_00_model_states.pt'],
    [3, 6],
  ],
  [
    ['net-0009.params', 'net-0010.params'],
    [9, 10],
  ],
  [
    ['steps1000/20/state', 'steps1000/100/state'],
    [20, 100],
  ],
  [
    ['ep0-ba500-rank0.pt', 'ep1-ba1000-rank0.pt'],
    [500, 1000],
  ],
  [
    ['step_5k.pt', 'step_10k.pt', 'step_900.pt'],
    [5000, 10000, 900],
  ],
  [
    ['10_net_G.pth', '15_net_G.pth'],
    [10, 15],
  ],
  [
    ['reviews0.71875.ckpt-200', 'reviews0.8125.ckpt-400', 'reviews1.0.ckpt-600'],
    [200, 400, 600],
  ],
  [
    ['loop_step_120.ckpt-1', 'loop_step_240.ckpt-2'],
    [120, 240],
  ],
])('%j are steps', (paths, steps) => expect(stepsOf(paths)).toEqual(steps));

test.each([
  ['consolidated.00.pth', 'consolidated.01.pth'],
  ['model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'],
  ['resnet18.pt', 'resnet50.pt'],
  ['llama-7b.gguf', 'llama-13b.gguf'],
  ['m.Q4_0.gguf', 'm.Q4_1.gguf'],
  ['train-0.rec', 'train-1.rec'],
  ['seed-1/model.pt', 'seed-2/model.pt'],
  ['rng_state_0.pth', 'rng_state_1.pth'],
  ['model (1).pt', 'model (2).pt'],
  ['llama3.1-step-1.pt', 'llama3.2-step-2.pt'],
  ['v0.1-step-1.pt', 'v0.2-step-2.pt'],
  ['a/step-1.pt', 'b/step-2.pt'],
])('%s and %s are not', (...paths) => expect(stepsOf(paths)).toEqual([undefined, undefined]));

test('runs that differ in a setting stay apart', () => {
  const places = numberedAmong(['step1_lr_0.1.pt', 'step2_lr_0.1.pt', 'step1_lr_0.5.pt', 'step2_lr_0.5.pt']);
  expect(places.map(({ track }) => track)).toEqual([
    'step#_lr_0.1.pt',
    'step#_lr_0.1.pt',
    'step#_lr_0.5.pt',
    'step#_lr_0.5.pt',
  ]);
});
