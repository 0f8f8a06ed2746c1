import { expect, test } from 'vitest';
import { ggufSettings } from '../forward/gguf-settings';

test.each([
  [62, 21],
  [26, 16],
])("with %i layers, Gemma's queries are scaled by %i, as llama.cpp's integer division gives", (layers, scalar) => {
  const { settings } = ggufSettings({
    'general.architecture': 'gemma3',
    'gemma3.block_count': layers,
    'gemma3.embedding_length': 64,
    'gemma3.attention.head_count': 3,
    'gemma3.attention.key_length': 16,
  });
  expect(settings.value('query_pre_attn_scalar')).toBe(scalar);
});
