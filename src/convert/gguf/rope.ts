// Rotary positions and their scaling, as llama.cpp's keys.
import { grouped } from '../../core/text/humanize';
import { float32, text, uint32, type Key } from '../../formats/gguf/keys';
import { llama3Divisors, longRopeGain, ropeParameters, yarnGain } from '../../models/architectures/rope-parameters';
import type { Settings } from '../../models/architectures/settings';
import type { Notes } from '../notes';
import { count, positive, refuseSetting } from './config-reader';

export interface Rope {
  /** By their names after the architecture's. */
  keys: Record<string, Key>;
  /** Tensors with a divisor for each frequency. */
  tables?: Record<string, number[]>;
}

interface Model {
  /** GGUF's name for it. */
  architecture: string;
  settings: Settings;
  headSize: number;
}

export function ropeOf(model: Model, notes: Notes): Rope {
  const { architecture, settings, headSize } = model;
  const rope = ropeParameters(settings, architecture === 'gemma3' ? 'full_attention' : undefined);
  const share = positive(rope, 'partial_rotary_factor', 1);
  if (share !== 1 && architecture !== 'phi3') refuseSetting('partial_rotary_factor', share, '1 for this architecture');
  const dimensions = Math.floor(headSize * share);
  const scaling = scalingOf(rope, model, dimensions, notes);
  const keys: Rope['keys'] = {
    'rope.freq_base': float32(positive(rope, 'rope_theta')),
    'rope.dimension_count': uint32(dimensions),
    ...scaling.keys,
  };
  if (architecture === 'phi3') keys['rope.scaling.original_context_length'] = uint32(originalLength(rope));
  if (architecture === 'gemma3') {
    const local = ropeParameters(settings, 'sliding_attention');
    keys['rope.freq_base_swa'] = float32(positive(local, 'rope_theta'));
    if (local.text('rope_type') !== 'default')
      notes.add('loss', 'llama.cpp does not scale RoPE in sliding layers, so its output will differ.');
  }
  return { ...scaling, keys };
}

function originalLength(rope: Settings): number {
  return count(rope, 'original_max_position_embeddings');
}

function scalingOf(rope: Settings, { architecture, settings }: Model, dimensions: number, notes: Notes): Rope {
  const type = rope.text('rope_type');
  const context = count(settings, 'max_position_embeddings');
  if (type === 'default') return { keys: {} };
  // Phi 3's early configs had other names for it.
  if (architecture === 'phi3' && ['longrope', 'su', 'yarn'].includes(type))
    return longRope(rope, context, dimensions, notes);
  if (type === 'linear')
    return { keys: { 'rope.scaling.type': text(type), 'rope.scaling.factor': float32(positive(rope, 'factor')) } };
  if (type === 'yarn' && architecture !== 'gemma3') return yarn(rope, context, notes);
  if (type === 'llama3' && architecture === 'llama')
    return { keys: {}, tables: { rope_freqs: llama3Divisors((key) => positive(rope, key), dimensions) } };
  if (type === 'longrope' && architecture === 'llama') return longRope(rope, context, dimensions, notes);
  if (type !== 'dynamic')
    return refuseSetting('rope_type', rope.value('rope_type'), `one that it has for ${architecture}`);
  notes.add(
    'loss',
    `llama.cpp has no dynamic RoPE scaling, so its output will differ past ${grouped(context)} tokens.`,
  );
  return { keys: {} };
}

function yarn(rope: Settings, context: number, notes: Notes): Rope {
  const original = originalLength(rope);
  const factor = positive(rope, 'factor', context / original);
  const gain = (weight: number): number => yarnGain(factor, weight);
  const hasWeights = rope.value('mscale') && rope.value('mscale_all_dim');
  const implied = hasWeights ? gain(positive(rope, 'mscale')) / gain(positive(rope, 'mscale_all_dim')) : gain(1);
  // llama.cpp applies the usual gain itself.
  const further = positive(rope, 'attention_factor', implied) / gain(1);
  if (
    (rope.value('beta_fast') || 32) !== 32 ||
    (rope.value('beta_slow') || 1) !== 1 ||
    rope.value('truncate') === false
  )
    notes.add('loss', "llama.cpp does not read YaRN's beta_fast, beta_slow or truncate, so its output will differ.");
  return {
    keys: {
      'rope.scaling.type': text('yarn'),
      'rope.scaling.factor': float32(factor),
      'rope.scaling.original_context_length': uint32(original),
      ...(further !== 1 && { 'rope.scaling.attn_factor': float32(further) }),
    },
  };
}

function longRope(rope: Settings, context: number, dimensions: number, notes: Notes): Rope {
  const original = originalLength(rope);
  const factor = positive(rope, 'factor', context / original);
  const gain = longRopeGain(factor, original);
  const [long, short] = ['long_factor', 'short_factor'].map((key) => {
    const divisors = rope.list(key)?.filter((one) => typeof one === 'number') ?? [];
    return divisors.length === dimensions / 2
      ? divisors
      : refuseSetting(key, rope.value(key), `${dimensions / 2} numbers`);
  });
  if (String(long) !== String(short))
    notes.add(
      'loss',
      `llama.cpp chooses LongRoPE's factors by the size of its context, and not of the text. In a context of over ${grouped(original)} tokens, its output for a shorter text will differ.`,
    );
  return {
    keys: {
      'rope.scaling.original_context_length': uint32(original),
      'rope.scaling.attn_factor': float32(positive(rope, 'attention_factor', gain)),
    },
    tables: { rope_factors_long: long, rope_factors_short: short },
  };
}
