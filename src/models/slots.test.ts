import { expect, test } from 'vitest';
import { open } from '../api/open/open';
import { Job } from '../core/io/job';
import { madeCase } from '../testing/corpus';
import { filesAt, testPlatform } from '../testing/sessions';
import { slotNames } from './slots';

async function shownNames(place, name) {
  const catalog = await open(testPlatform(), filesAt(place), new Job());
  const { entries } = await catalog.require(catalog.discovery.found.findIndex((found) => found.name.endsWith(name)));
  return Object.fromEntries(entries.map(({ tensor }) => [tensor.name, tensor.displayName]));
}

test('slots are named after the parameters in their own file, past its buffers', async () => {
  expect(await shownNames(madeCase('pytorch-training-checkpoint').dropped[0], '.pt')).toMatchObject({
    'optimizer.state.1.exp_avg': 'optimizer.state.model.features.0.bias.exp_avg',
    'optimizer.state.4.step': 'optimizer.state.model.features.3.weight.step',
  });
});

test("a Trainer's slots are named after the model beside them, group by group", async () => {
  expect(await shownNames(madeCase('trainer-blow-up').dropped[0], 'checkpoint-50/optimizer.pt')).toMatchObject({
    'state.0.exp_avg': 'state.model.embed_tokens.weight.exp_avg',
    'state.3.exp_avg': 'state.model.layers.0.self_attn.v_proj.weight.exp_avg',
    'state.15.exp_avg': 'state.lm_head.weight.exp_avg',
    'state.20.exp_avg': 'state.model.norm.weight.exp_avg',
  });
});

test('a slot that could be either of two parameters keeps its number', () => {
  const slots = [[2], [3]].map((shape, number) => ({ name: `state.${number}.exp_avg`, shape, role: 'optimizer' }));
  const parameters = Object.entries({ a: [2], b: [2], c: [3] }).map(([name, shape]) => ({ name, shape }));
  const named = (group, ordered) => [...slotNames(slots, { param_groups: [group] }, parameters, ordered).values()];
  expect(named({ params: [0, 1] }, true)).toEqual(['state.c.exp_avg']);
  expect(named({ params: [0, 1] }, false)).toEqual(['state.c.exp_avg']);
  expect(named({ params: [1, 0] }, true)).toEqual([]);
  expect(named({ params: [0, 1], param_names: ['b', 'c'] }, false)).toEqual(['state.b.exp_avg', 'state.c.exp_avg']);
});
