// Rotary positions and their scaling, as llama.cpp's keys.
import { grouped } from '../../core/text/humanize';
import { float32, text, uint32, type Key } from '../../formats/gguf/keys';
import {
  llama3Divisors,
  longRopeAttentionFactor,
  longRopeDivisors,
  ropeParameters,
  yarnAttentionFactor,
  yarnGain,
} from '../../models/architectures/rope-parameters';
import type { StrictSettings } from '../../models/architectures/strict-settings';
import type { Notes } from '../notes';

export interface Rope {
  /** By their names after the architecture's. */
  keys: Record<string, Key>;
  /** Tensors with a divisor for each frequency. */
  tables?: Record<string, number[]>;
}

interface Model {
  /** GGUF's name for it. */
  architecture: string;
  settings: StrictSettings;
  headSize: number;
}

export function ropeOf(model: Model, notes: Notes): Rope {
  const { architecture, settings, headSize } = model;
  const rope = ropeParameters(settings, architecture === 'gemma3' ? 'full_attention' : undefined);
  const share = rope.positive('partial_rotary_factor', 1);
  if (share !== 1 && architecture !== 'phi3') rope.refuse('partial_rotary_factor', '1 for this architecture');
  const dimensions = Math.floor(headSize * share);
  const scaling = scalingOf(rope, model, dimensions, notes);
  const keys: Rope['keys'] = {
    'rope.freq_base': float32(rope.positive('rope_theta')),
    'rope.dimension_count': uint32(dimensions),
    ...scaling.keys,
  };
  if (architecture === 'phi3') keys['rope.scaling.original_context_length'] = uint32(originalLength(rope));
  if (architecture === 'gemma3') {
    const local = ropeParameters(settings, 'sliding_attention');
    keys['rope.freq_base_swa'] = float32(local.positive('rope_theta'));
    if (local.text('rope_type') !== 'default')
      notes.add('loss', 'llama.cpp does not scale RoPE in sliding layers, so its output will differ.');
  }
  return { ...scaling, keys };
}

function originalLength(rope: StrictSettings): number {
  return rope.count('original_max_position_embeddings');
}

function scalingOf(rope: StrictSettings, { architecture, settings }: Model, dimensions: number, notes: Notes): Rope {
  const type = rope.text('rope_type');
  const context = settings.count('max_position_embeddings');
  if (type === 'default') return { keys: {} };
  // Phi 3's early configs had other names for it.
  const isLongRope =
    architecture === 'phi3' ? /^(longrope|su|yarn)$/.test(type) : type === 'longrope' && architecture === 'llama';
  if (isLongRope) return longRope(rope, context, dimensions, notes);
  if (type === 'linear')
    return { keys: { 'rope.scaling.type': text(type), 'rope.scaling.factor': float32(rope.positive('factor')) } };
  if (type === 'yarn' && architecture !== 'gemma3') return yarn(rope, context, notes);
  if (type === 'llama3' && architecture === 'llama')
    return { keys: {}, tables: { rope_freqs: llama3Divisors(rope, dimensions) } };
  if (type !== 'dynamic') return rope.refuse('rope_type', `one that it has for ${architecture}`);
  notes.add(
    'loss',
    `llama.cpp has no dynamic RoPE scaling, so its output will differ past ${grouped(context)} tokens.`,
  );
  return { keys: {} };
}

function yarn(rope: StrictSettings, context: number, notes: Notes): Rope {
  const original = originalLength(rope);
  const factor = rope.positive('factor', context / original);
  // llama.cpp applies the usual gain itself.
  const further = yarnAttentionFactor(rope, factor) / yarnGain(factor);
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

function longRope(rope: StrictSettings, context: number, dimensions: number, notes: Notes): Rope {
  const original = originalLength(rope);
  const factor = rope.positive('factor', context / original);
  const long = longRopeDivisors(rope, 'long_factor', dimensions);
  const short = longRopeDivisors(rope, 'short_factor', dimensions);
  if (String(long) !== String(short))
    notes.add(
      'loss',
      `llama.cpp chooses LongRoPE's factors by the size of its context, and not of the text. In a context of over ${grouped(original)} tokens, its output for a shorter text will differ.`,
    );
  return {
    keys: {
      'rope.scaling.original_context_length': uint32(original),
      'rope.scaling.attn_factor': float32(longRopeAttentionFactor(rope, factor)),
    },
    tables: { rope_factors_long: long, rope_factors_short: short },
  };
}
