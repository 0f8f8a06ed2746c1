// Puts a family's layers together with what lies around them.
import { indices } from '../../core/collections';
import { limit } from '../../core/model/limits';
import type { DescribedTensor } from './architecture';
import { linear, within } from './blocks';
import type { ExpertStorage, Family } from './family';
import type { Settings } from './settings';

/** About as many tensors as a layer has besides its experts. */
const LAYER_TENSORS = 32;

export const LLAMA_FRAME: NonNullable<Family['frame']> = {
  base: 'model',
  layers: 'layers',
  embedding: 'embed_tokens',
  outer: (settings) => linear('norm', 'output_norm', [settings.size('hidden_size')]),
};

/** False for a config whose counts are no numbers, or that would describe more tensors than can be opened. */
export function hasUsableCounts(settings: Settings): boolean {
  const perLayer = LAYER_TENSORS + 3 * settings.size('num_local_experts', 0);
  return settings.size('num_hidden_layers') * perLayer <= limit('tensors');
}

/** All but the head. Names are relative to the decoder. */
export function decoderTensors(family: Family, settings: Settings, experts: ExpertStorage): DescribedTensor[] {
  const { layers, embedding, outer } = family.frame ?? LLAMA_FRAME;
  const all = [
    ...linear(embedding, 'token_embd', [settings.size('vocab_size'), settings.size('hidden_size')]),
    ...indices(settings.size('num_hidden_layers')).flatMap((index) =>
      within(`${layers}.${index}.`, family.layer({ settings, index, experts }), `blk.${index}.`),
    ),
    ...outer(settings),
  ];
  if (!family.zeroCentredNorms) return all;
  return all.map((tensor) =>
    tensor.name.endsWith('norm.weight')
      ? { ...tensor, gguf: tensor.gguf?.map((form) => ({ change: 'plus-one', ...form })) }
      : tensor,
  );
}

export function headTensor(name: string, settings: Settings): DescribedTensor {
  const shape = [settings.size('vocab_size'), settings.size('hidden_size')];
  // Without a head, llama.cpp takes the embedding.
  return { name, shape, gguf: [{ name: 'output.weight', shape, optional: true }] };
}
