// What the name of a checkpoint says of it.
import { baseName } from '../core/io/paths';

/** What trainers save beside a model, and llama.cpp's projector beside a language model. */
const ACCESSORY =
  /(^|\/)(optimizer|optim_world_size|extra_state|scheduler|scaler|sampler|rng_state|random_states|training_args|mmproj)[^/]*(\/\.metadata|\/)?$|optim_states|\.optimizer\.pth$/i;
/** The names that Hugging Face's libraries give a model's weights. */
const MODEL =
  /(^|\/)(adapter_|pytorch_|diffusion_pytorch_)?model(-\d+-of-\d+)?(\.fp16)?\.(safetensors|bin)(\.index(\.fp16)?\.json)?$/i;

export const PIPELINE_INDEX = 'model_index.json';

export function isAccessory(name: string): boolean {
  return ACCESSORY.test(name);
}

export function isModelName(name: string): boolean {
  return MODEL.test(name) || baseName(name) === PIPELINE_INDEX;
}
