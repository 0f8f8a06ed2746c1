// What the name of a checkpoint says of it.
import { baseName, folderOf } from '../core/io/paths';

/** What trainers save beside a model, and llama.cpp's projector beside a language model. */
const ACCESSORY =
  /(^|\/)(optimizer|optim_world_size|extra_state|scheduler|scaler|sampler|rng_state|random_states|training_args|mmproj|distrib_optim)[^/]*(\/\.metadata|\/)?$|(^|\/)(latest_)?train_state\.pt$|optim_states|\.optimizer\.pth$/i;
/** The names that Hugging Face's libraries give a model's weights. */
const MODEL =
  /(^|\/)(adapter_|pytorch_|diffusion_pytorch_)?model(-\d+-of-\d+)?(\.fp16)?\.(safetensors|bin)(\.index(\.fp16)?\.json)?$/i;

const SIDE_FILES = [
  [
    'tokenizer',
    /^(tokenizer(_config)?\.json|(tokenizer|spiece|sentencepiece\.bpe)\.model|(special_tokens_map|added_tokens|vocab)\.json|(vocab|merges)\.txt|chat_template\.(json|jinja)|.*\.tiktoken)$/,
  ],
  ['config', /^((\w+_)?config|model_index)\.json$/],
  ['trainer state', /^trainer_state\.json$/],
] as const;

export const PIPELINE_INDEX = 'model_index.json';

export function isAccessory(name: string): boolean {
  return ACCESSORY.test(name);
}

export function isModelName(name: string): boolean {
  return MODEL.test(name) || baseName(name) === PIPELINE_INDEX;
}

/** For a file that Hugging Face's libraries read beside the weights. */
export function sideFileKind(path: string): (typeof SIDE_FILES)[number][0] | undefined {
  const name = baseName(path);
  return SIDE_FILES.find(([, pattern]) => pattern.test(name))?.[0];
}

/** The folder that it lies in, also where it is a folder itself, as in Orbax and PyTorch's distributed checkpoints. */
export function folderOfCheckpoint(name: string): string {
  return folderOf(name.replace(/\/(\.metadata)?$/, ''));
}
