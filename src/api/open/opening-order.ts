import { indices } from '../../core/collections';
import type { Candidate } from '../../formats/format';

/** What trainers save beside a model, and llama.cpp's projector beside a language model. */
const ACCESSORY =
  /(^|\/)(optimizer|scheduler|scaler|sampler|rng_state|random_states|training_args|mmproj)[^/]*(\/\.metadata|\/)?$|optim_states/i;
/** The names that Hugging Face's libraries give a model's weights. */
const MODEL =
  /(^|\/)(adapter_|pytorch_|diffusion_pytorch_)?model(-\d+-of-\d+)?(\.fp16)?\.(safetensors|bin)(\.index\.json)?$/i;

/** Higher is better, and an earlier figure outweighs all later ones. */
function meritsOf({ name, current = false }: Candidate): number[] {
  // A finished run's model lies above the folders of its steps.
  const depth = name.split('/').length;
  return [Number(current), Number(!ACCESSORY.test(name)), Number(MODEL.test(name)), -depth];
}

/** Positions in `found`, best first. It is in natural order, so among equals the last is the latest step. */
export function inOpeningOrder(found: readonly Candidate[]): number[] {
  const merits = found.map(meritsOf);
  return indices(found.length).sort((a, b) => merits[b].map((merit, i) => merit - merits[a][i]).find(Boolean) ?? b - a);
}
