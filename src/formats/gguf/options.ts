import { DROP_METADATA, SET_METADATA } from '../metadata-options';
import type { Option } from '../option';

export const FILE_TYPES = ['f32', 'f16', 'bf16', 'q8_0', 'q6_k', 'q5_k_m', 'q4_k_m', 'q4_0'] as const;

export type FileType = (typeof FILE_TYPES)[number];

export const OPTIONS = [
  {
    name: 'quantize',
    label: 'Quantize',
    type: 'choice',
    argument: 'type',
    choices: FILE_TYPES,
    aliases: {
      float32: 'f32',
      fp32: 'f32',
      float16: 'f16',
      fp16: 'f16',
      bfloat16: 'bf16',
      q4_k: 'q4_k_m',
      q5_k: 'q5_k_m',
    },
    placeholder: "Keep the source's types",
    help: "Write the weights in this type, as llama-quantize would; by default the source's types stay.",
  },
  {
    name: 'chatTemplate',
    label: 'Chat template',
    type: 'document',
    placeholder: "Jinja, instead of the source's",
    help: "Use this Jinja template instead of the source's.",
  },
  DROP_METADATA,
  SET_METADATA,
] as const satisfies Option[];
