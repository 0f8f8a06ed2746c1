import type { Metadata } from '../../core/model/metadata';

/** The `model_type`s of Transformers that are built of its Conv1D. GPT-BigCode has the same names for linear layers. */
const TYPES: unknown[] = ['gpt2', 'gpt-sw3', 'openai-gpt', 'imagegpt', 'decision_transformer', 'clvp'];

/** Whether Transformers stores this weight as [inputs, outputs]. */
export function isConv1D(config: Metadata | undefined, name: string): boolean {
  const parts = [config, config?.decoder] as (Metadata | null | undefined)[];
  return parts.some((part) => TYPES.includes(part?.model_type)) && /\.(c_attn|q_attn|c_proj|c_fc)\.weight$/.test(name);
}
