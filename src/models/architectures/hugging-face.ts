// The description of a model whose config.json is of a family that is known in full.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import type { Architecture, DescribedTensor, UnknownArchitecture } from './architecture';
import { within } from './blocks';
import { decoderTensors, hasUsableCounts, headTensor, LLAMA_FRAME } from './decoder';
import type { ExpertStorage, Family } from './family';
import { FAMILIES } from './registry';
import { Settings } from './settings';

/** Tables that older releases saved, and that are computed now. */
export const BUFFERS =
  /(^|\.)(inv_freq|cos_cached|sin_cached|position_ids|masked_bias|(attn|attention)\.bias|causal_mask)$/;
const MAX_VISION_LAYERS = 1000;

export interface FullArchitecture extends Architecture {
  family: Family;
  /** Of the language model. */
  settings: Settings;
  tensors(): DescribedTensor[];
}

export function familyOf(config: Metadata): Family | undefined {
  return FAMILIES.find(
    ({ type, multimodal }) => type === config.model_type || (multimodal && multimodal.type === config.model_type),
  );
}

/** `names` tell how the experts are stored. */
export function describeFamily(
  family: Family,
  config: Metadata,
  names: readonly string[],
  loader: Architecture['loader'] = 'Transformers',
): FullArchitecture | UnknownArchitecture {
  const multimodal = config.model_type === family.multimodal?.type ? family.multimodal : undefined;
  const whole = new Settings(config);
  const settings = multimodal ? whole.part('text_config', family.defaults) : new Settings(config, family.defaults);
  const className = whole.text('architectures');
  const task = taskOf(className, family);
  if (!task) {
    const reason = `The model was not checked against its config, as the class ${className} is not known.`;
    return { depth: 'none', reason };
  }
  const vision = whole.part('vision_config', {});
  if (
    !hasUsableCounts(settings) ||
    !(vision.size('depth', 0) + vision.size('num_hidden_layers', 0) < MAX_VISION_LAYERS)
  )
    return {
      depth: 'none',
      reason: 'The model was not checked against its config, whose numbers of layers or experts make no sense.',
    };

  const frame = family.frame ?? LLAMA_FRAME;
  const [base, head] = [multimodal?.base ?? frame.base, multimodal?.head ?? 'lm_head.weight'];
  const embedding = `${base}.${frame.embedding}.weight`;
  const isTied = multimodal ? tiesHead(config, multimodal.tiesByDefault) : settings.isOn('tie_word_embeddings');
  // A folder may have been saved from the decoder alone, whose names lack its prefix.
  const bare = new RegExp(`^(?=(${frame.layers}|${frame.embedding}|norm|wpe|ln_f)\\.)`);
  const spellings = multimodal?.spellings ?? [...(family.spellings ?? []), [bare, `${base}.`] as const];
  const ignored = family.ignores?.(settings);
  const listTensors = (): DescribedTensor[] => [
    ...within(`${base}.`, decoderTensors(family, settings, expertStorage(names))),
    // MLX's text-only conversions keep the whole model's config.
    ...(multimodal?.vision(whole, settings).map((one) => (loader === 'MLX' ? { ...one, optional: true } : one)) ?? []),
    { ...headTensor(head, settings), optional: task !== 'generation' },
    ...taskHead(className, task, settings, config),
  ];
  let tensors: DescribedTensor[] | undefined;
  return {
    title: family.title,
    depth: 'full',
    loader,
    family,
    settings,
    layers: settings.size('num_hidden_layers'),
    tensors: () => (tensors ??= listTensors()),
    storedName: (name) => spellings.reduce((spelled, [other, stored]) => spelled.replace(other, stored), name),
    ignores: (name) => BUFFERS.test(name) || ignored?.test(name) === true,
    embedding,
    head,
    tied: isTied ? [[head, embedding]] : [],
    isTieStated: isTied && config.tie_word_embeddings !== false,
  };
}

type Task = 'generation' | 'classification' | 'none' | 'unstated';

function taskOf(className: string, family: Family): Task | undefined {
  if (className === '') return 'unstated';
  const [, ending] = new RegExp(`^${family.className}(?:Text)?(.*)$`, 'i').exec(className) ?? [];
  if (/^(ForCausalLM|ForConditionalGeneration|LMHeadModel)$/.test(ending)) return 'generation';
  if (/^For(Sequence|Token)Classification$/.test(ending)) return 'classification';
  return ending === 'Model' ? 'none' : undefined;
}

function taskHead(className: string, task: Task, settings: Settings, { id2label }: Metadata): DescribedTensor[] {
  if (task !== 'classification') return [];
  const labels = isJsonObject(id2label) ? Object.keys(id2label).length : settings.size('num_labels', 2);
  const module = className === 'GPT2ForTokenClassification' ? 'classifier' : 'score';
  return [
    { name: `${module}.weight`, shape: [labels, settings.size('hidden_size')] },
    ...(className.includes('Token') ? [{ name: `${module}.bias`, shape: [labels], optional: true }] : []),
  ];
}

/** Releases differ in which of the two configs they obey, so either one is enough. */
function tiesHead({ tie_word_embeddings: outer, text_config: text }: Metadata, byDefault: boolean): boolean {
  const stated = [outer, isJsonObject(text) ? text.tie_word_embeddings : undefined];
  return stated.includes(true) || (byDefault && !stated.includes(false));
}

function expertStorage(names: readonly string[]): ExpertStorage {
  if (names.some((name) => name.includes('.switch_mlp.'))) return 'mlx';
  return names.some((name) => /\.experts\.(gate_up|down)_proj/.test(name)) ? 'fused' : 'separate';
}
