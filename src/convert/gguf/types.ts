// The type that llama-quantize gives each tensor, for each type of file.
import type { Shape } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { FileType } from '../../formats/gguf/options';
import { BLOCK_TYPES } from '../../formats/gguf/types';
import type { Quantizer } from '../../kernels/quantizers';
import { ggufArchitecture, hyperparametersIn } from '../../models/names/gguf';
import type { Block } from '../../models/recipes/quantize';
import type { Notes } from '../notes';

export type TensorType = Quantizer | 'float32' | 'float16' | 'bfloat16';

/** With the value of `general.file_type`. */
export const MAIN_TYPES: Record<FileType, [type: TensorType, number: number]> = {
  f32: ['float32', 0],
  f16: ['float16', 1],
  bf16: ['bfloat16', 32],
  q8_0: ['q8_0', 7],
  q6_k: ['q6_k', 18],
  q5_k_m: ['q5_k', 17],
  q4_k_m: ['q4_k', 15],
  q4_0: ['q4_0', 2],
};

/** For rows that are no multiple of 256. */
const FALLBACKS: Partial<Record<TensorType, TensorType>> = { q4_k: 'q5_0', q5_k: 'q5_1', q6_k: 'q8_0' };
/** Norms and routers, and what other architectures add to or convolve with their values. */
const UNQUANTIZED = new RegExp(
  [
    String.raw`(_norm|ffn_gate_inp|attn_rel_b|shortconv\.conv|time_mix_(first|[wvag][012]|decay_w[12]|lerp_fused))\.weight`,
    String.raw`altup|laurel|per_layer_model_proj|ssm_conv1d|(^|\.)(position_embd|token_types|patch_embd|patch_merger|rel_pos)`,
  ].join('|'),
);
/** Those whose choice of types has been held against llama-quantize's. */
const KNOWN = ['llama', 'qwen2', 'qwen3', 'qwen3moe', 'phi3', 'gemma3'];

interface Listed {
  name: string;
  shape: Shape;
}

export function blockOf(type: string): Block | undefined {
  const block = [...BLOCK_TYPES.values()].find(({ name }) => name === type);
  return block && { name: type as Quantizer, values: block.values, bytes: block.bytes };
}

/** llama.cpp computes with the others in float32. */
export function isMatrix({ name, shape }: Listed): boolean {
  return (
    shape.filter((length, axis) => length > 1 || axis === shape.length - 1).length > 1 &&
    name.endsWith('weight') &&
    !UNQUANTIZED.test(name)
  );
}

/** A name without its layer and its ending, such as attn_q. */
export function kindOfTensor(name: string): string {
  return name.replace(/^blk\.\d+\.|\.weight$/g, '');
}

/** For each matrix, by its name. */
export function chooseTypes(
  tensors: Listed[],
  fileType: FileType,
  metadata: Metadata,
  notes: Notes,
): Map<string, TensorType> {
  const [main] = MAIN_TYPES[fileType];
  const preferred = blockOf(main) ? mixOf(tensors, fileType, metadata, notes) : (): TensorType => main;
  const suits = (type: TensorType, { shape }: Listed): boolean =>
    (shape.at(-1) ?? 1) % (blockOf(type)?.values ?? 1) === 0;
  return new Map(
    tensors.filter(isMatrix).map((tensor) => {
      const wanted = preferred(tensor);
      const type = [wanted, FALLBACKS[wanted]].find((one) => one && suits(one, tensor)) ?? 'float16';
      if (type !== wanted) {
        const why = `Rows of ${tensor.shape.at(-1)} values do not suit ${wanted}, whose blocks have ${blockOf(wanted)?.values}`;
        notes.add(
          'change',
          `${why}. They become ${type}${FALLBACKS[wanted] ? ', as in llama-quantize' : ''}.`,
          tensor.name,
        );
      }
      return [tensor.name, type];
    }),
  );
}

/** The tensors to which a model is most sensitive get more bits. */
function mixOf(
  tensors: Listed[],
  fileType: FileType,
  metadata: Metadata,
  notes: Notes,
): (tensor: Listed) => TensorType {
  const [main] = MAIN_TYPES[fileType];
  const [architecture, own] = [ggufArchitecture(metadata), hyperparametersIn(metadata)];
  if (!KNOWN.includes(architecture))
    notes.add('info', `The types are chosen as for Llama. For ${architecture}, llama-quantize may choose others.`);

  const [layers, hasEightExperts] = [own.size('block_count'), own.size('expert_count') === 8];
  const is70B =
    layers === 80 &&
    (architecture === 'qwen2' ||
      (architecture === 'llama' && own.size('attention.head_count') > own.size('attention.head_count_kv')));
  const head = tensors.some(({ name }) => name === 'output.weight') ? 'output.weight' : 'token_embd.weight';
  const layerOf = (name: string): number => Number(name.split('.')[1]);
  const valueLayers = tensors
    .filter(({ name }) => /\.attn_(v|qkv|kv_b)\.weight$/.test(name))
    .map(({ name }) => name)
    .sort((a, b) => layerOf(a) - layerOf(b));
  const isMixed = fileType.endsWith('_m');

  return ({ name }) => {
    if (name === head) return main === 'q8_0' ? main : 'q6_k';
    const [kind, valueLayer] = [kindOfTensor(name), valueLayers.indexOf(name)];
    if (hasEightExperts && (valueLayer >= 0 || kind === 'attn_k')) return 'q8_0';
    if (hasEightExperts && kind === 'attn_output' && main === 'q4_k') return 'q5_k';
    if (!isMixed) return main;
    if (valueLayer >= 0) return getsMoreBits(valueLayer, valueLayers.length) ? 'q6_k' : is70B ? 'q5_k' : main;
    return kind.startsWith('ffn_down') && getsMoreBits(layerOf(name), layers) ? 'q6_k' : main;
  };
}

/** The first and the last eighth of the layers, and every third of those between. */
function getsMoreBits(layer: number, layers: number): boolean {
  const eighth = Math.floor(layers / 8);
  return layer < eighth || layer >= Math.floor((7 * layers) / 8) || (layer - eighth) % 3 === 2;
}
