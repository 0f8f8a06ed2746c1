// Rotary positions, with the types of scaling of Transformers' modeling_rope_utils.py.
import { indices } from '../../core/collections';
import type { RotaryChoice } from '../architectures/computation';
import {
  llama3Divisors,
  longRopeAttentionFactor,
  longRopeDivisors,
  ropeParameters,
  yarnAttentionFactor,
  yarnGain,
} from '../architectures/rope-parameters';
import type { StrictSettings } from '../architectures/strict-settings';
import type { Activations } from './activations';
import type { Rotary } from './model';

const TYPES = ['default', 'linear', 'dynamic', 'yarn', 'longrope', 'llama3'];

/** In place. */
export function rotate(
  { tokens, width, values }: Activations,
  headSize: number,
  { frequencies, interleaved, gain }: Rotary,
): void {
  const pairs = frequencies.length;
  for (let token = 0; token < tokens; token++)
    for (let pair = 0; pair < pairs; pair++) {
      const angle = token * frequencies[pair];
      const [cos, sin] = [gain * Math.cos(angle), gain * Math.sin(angle)];
      for (let head = token * width; head < (token + 1) * width; head += headSize) {
        const first = head + (interleaved ? 2 * pair : pair);
        const second = first + (interleaved ? 1 : pairs);
        const x = values[first];
        values[first] = x * cos - values[second] * sin;
        values[second] = values[second] * cos + x * sin;
      }
    }
}

export function frequenciesOf(base: number, dimensions: number, divisorOf: (pair: number) => number): number[] {
  return indices(dimensions / 2).map((pair) => base ** ((-2 * pair) / dimensions) / divisorOf(pair));
}

interface Yarn {
  base: number;
  dimensions: number;
  factor: number;
  /** The length of the context before it was scaled. */
  original: number;
  /** Frequencies with more rotations than `fast` in that context stay, and those with fewer than `slow` are divided. */
  fast?: number;
  slow?: number;
  truncates?: boolean;
}

export function yarnDivisor(yarn: Yarn): (pair: number) => number {
  const { base, dimensions, factor, original, fast = 32, slow = 1, truncates = true } = yarn;
  const pairWith = (turns: number): number =>
    (dimensions * Math.log(original / (turns * 2 * Math.PI))) / (2 * Math.log(base));
  const low = Math.max(0, truncates ? Math.floor(pairWith(fast)) : pairWith(fast));
  const high = Math.min(dimensions - 1, truncates ? Math.ceil(pairWith(slow)) : pairWith(slow));
  return (pair) => {
    const share = Math.min(1, Math.max(0, (pair - low) / (high - low || 0.001)));
    return 1 / (1 - share + share / factor);
  };
}

export function rotaryOfConfig(settings: StrictSettings, choice: RotaryChoice, tokens: number): Rotary {
  const rope = ropeParameters(settings, choice.layerType);
  const share = choice.mayBePartial
    ? rope.positive('partial_rotary_factor', 1)
    : rope.oneOf('partial_rotary_factor', [1]);
  const dimensions = Math.floor(choice.headSize * share);
  if (share > 1 || dimensions % 2 > 0) rope.refuse('partial_rotary_factor', 'an even part of each head to turn');
  const type = choice.aliases?.[rope.text('rope_type')] ?? rope.oneOf('rope_type', TYPES);
  const [context, original] = [
    settings.count('max_position_embeddings'),
    rope.count('original_max_position_embeddings'),
  ];
  const factor = rope.positive('factor', type === 'linear' || type === 'dynamic' ? undefined : context / original);
  /** Transformers takes 0 to mean that it is not given. */
  const given = (key: string): number | undefined => (rope.value(key) ? rope.positive(key) : undefined);
  const mscaleOfAll = given('mscale_all_dim');

  let [base, gain] = [rope.positive('rope_theta'), 1];
  let divisorOf: (pair: number) => number = () => 1;
  if (type === 'linear') divisorOf = () => factor;
  else if (type === 'dynamic')
    base *= ((factor * Math.max(tokens, context)) / context - (factor - 1)) ** (dimensions / (dimensions - 2));
  else if (type === 'llama3') {
    const divisors = llama3Divisors(rope, dimensions);
    divisorOf = (pair) => divisors[pair];
  } else if (type === 'yarn') {
    const [fast, slow, truncates] = [given('beta_fast'), given('beta_slow'), rope.flag('truncate', true)];
    divisorOf = yarnDivisor({ base, dimensions, factor, original, fast, slow, truncates });
    gain = yarnAttentionFactor(rope, factor);
  } else if (type === 'longrope') {
    const divisors = longRopeDivisors(rope, tokens > original ? 'long_factor' : 'short_factor', dimensions);
    divisorOf = (pair) => divisors[pair];
    gain = longRopeAttentionFactor(rope, factor);
  }
  return {
    frequencies: frequenciesOf(base, dimensions, divisorOf),
    interleaved: choice.interleaved ?? false,
    gain,
    scoreGain: type !== 'default' && mscaleOfAll ? yarnGain(factor, mscaleOfAll) ** 2 : 1,
  };
}
