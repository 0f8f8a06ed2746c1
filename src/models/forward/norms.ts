import { add, zeros, type Activations } from './activations';
import type { Layer } from './model';

/** Normalizes each run of values that is as long as the norm's weight: a token's, or a head's. */
export async function normalized(
  { model: { weights, computation }, prefix }: Layer,
  name: string,
  { tokens, width, values }: Activations,
  epsilon = computation.epsilon,
): Promise<Activations> {
  const weight = await weights.values(`${prefix}${name}.weight`);
  const [out, size] = [zeros(tokens, width), weight.length];
  for (let start = 0; start < values.length; start += size) {
    let [mean, squares] = [0, 0];
    if (computation.norm === 'layer') for (let at = 0; at < size; at++) mean += values[start + at] / size;
    for (let at = 0; at < size; at++) squares += (values[start + at] - mean) * (values[start + at] - mean);
    const scale = 1 / Math.sqrt(squares / size + epsilon);
    for (let at = 0; at < size; at++) out.values[start + at] = (values[start + at] - mean) * scale * weight[at];
  }
  if (weights.has(`${prefix}${name}.bias`)) add(out, await weights.values(`${prefix}${name}.bias`));
  return out;
}
