// The settings of PEFT under which the merged weight is not `W + scale * B @ A`, or DoRA's rescaling of it.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';

const REFUSED: Record<string, string> = {
  lora_bias: 'gives B a bias',
  target_parameters: 'adapts parameters that are no layers, such as stacked experts',
  trainable_token_indices: 'trains single rows of the embedding',
  layer_replication: 'repeats layers of the base',
  alora_invocation_tokens: 'applies the update to some tokens only',
  use_qalora: 'pools the input first',
  arrow_config: 'routes among several adapters',
  megatron_config: 'splits the matrices among ranks',
};
/** A switch or a config of its own is how PEFT adds a variant. */
const VARIANT_KEY = /^use_|_config$/;
/** The variants that are supported, and the settings of initializations, which `init_lora_weights` already names. */
const UNDERSTOOD = ['use_rslora', 'use_dora', 'eva_config', 'corda_config', 'loftq_config'];
/** The other initializations, such as PiSSA, OLoRA, CorDA and LoftQ, change the base as well. */
const PLAIN_INITIALIZATIONS = ['gaussian', 'eva', 'orthogonal'];

function isSet(value: MetadataValue): boolean {
  return isJsonObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** As a clause. */
export function unmergeableVariant(config: Metadata): string | undefined {
  const { peft_type: type, init_lora_weights: start } = config;
  if (type !== 'LORA') return `its peft_type is ${JSON.stringify(type ?? null)}, and only LORA is merged`;
  if (typeof start === 'string' && !PLAIN_INITIALIZATIONS.includes(start.toLowerCase()))
    return `it began with init_lora_weights "${start}", which also changes the base. Have PEFT save it as a plain LoRA`;
  for (const [key, value] of Object.entries(config)) {
    if (!isSet(value) || UNDERSTOOD.includes(key)) continue;
    if (Object.hasOwn(REFUSED, key)) return `it has ${key}, which ${REFUSED[key]}`;
    if (VARIANT_KEY.test(key)) return `it has ${key}, and it is not known what that does to the formula`;
  }
  return undefined;
}
