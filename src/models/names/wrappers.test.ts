import { expect, test } from 'vitest';
import { withoutWrappers } from './wrappers';

test.each([
  '_orig_mod.model.layers.0.up.weight',
  'module._fsdp_wrapped_module._fpw_module.model.layers.0._checkpoint_wrapped_module.up.weight',
  'base_model.model.model.layers.0.up.base_layer.weight',
])('%s loses its wrappers', (name) => {
  expect(withoutWrappers(name)).toBe('layers.0.up.weight');
});
