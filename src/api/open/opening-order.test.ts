import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, openSession } from '../../testing/sessions';

const [weights] = Object.values(contentsOf(madeCase('safetensors-step-100')));
const [pickled] = Object.values(contentsOf(madeCase('pytorch-state-dict')));
const ACCESSORIES = ['optimizer.pt', 'scheduler.pt', 'rng_state.pth', 'training_args.bin'];
const step = (folder, model = 'model.safetensors') => [model, ...ACCESSORIES].map((name) => folder + name);

test.each([
  ['model.safetensors', step('')],
  ['adapter_model.safetensors', [...step('', 'adapter_model.safetensors'), 'statistics.pt']],
  ['checkpoint-1000/model.safetensors', [...step('checkpoint-500/'), ...step('checkpoint-1000/'), 'training_args.bin']],
  ['adapter_model.safetensors', [...step('checkpoint-500/', 'adapter_model.safetensors'), 'adapter_model.safetensors']],
  ['epoch_10.pt', ['epoch_9.pt', 'epoch_10.pt', 'optimizer_10.pt']],
])('a folder opens on %s', async (first, names) => {
  const files = Object.fromEntries(names.map((name) => [name, name.endsWith('.safetensors') ? weights : pickled]));
  const { checkpoint, choices } = (await openSession(filesOf(files))).overview();
  expect(choices).toHaveLength(names.length);
  expect(checkpoint.name).toBe(first);
});
