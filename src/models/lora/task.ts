// An adapter can give its base another task, and then brings the head for it.
import { isJsonObject } from '../../codecs/text/json';
import { indices } from '../../core/collections';
import type { Metadata } from '../../core/model/metadata';
import { Settings } from '../architectures/settings';
import type { Adapter } from './adapter';
import type { Base } from './base';
import type { Refuse } from './merged-weight';

/** By PEFT's `task_type`: how the name of the class ends. */
const CLASS_ENDINGS = new Map<unknown, string>([
  ['SEQ_CLS', 'ForSequenceClassification'],
  ['TOKEN_CLS', 'ForTokenClassification'],
  ['QUESTION_ANS', 'ForQuestionAnswering'],
]);
const HEAD = /^(score|classifier|pre_classifier|classification_head|qa_outputs|(\w+\.)?pooler)\./;
/** It has a row for each label. */
const LAST_LAYER = /^(score|qa_outputs|classifier|(classifier|classification_head)\.out_proj)\.weight$/;
/** Their sequence classifiers have a pooler, which their language models lack. */
const POOLED: unknown[] = ['bert', 'albert', 'deberta', 'deberta-v2'];

export interface Task {
  /** The names of its tensors in the adapter. */
  head: string[];
  /** What the config must say, and does not yet. */
  settings: Metadata;
}

/** Undefined for an adapter that brings no classifier. */
export function taskOf(
  { config: own, replacements }: Adapter,
  { config = {}, tensors }: Base,
  refuse: Refuse,
): Task | undefined {
  // PEFT names the class only where it was given no task.
  const named = new Settings(own).part('auto_mapping', {}).text('base_model_class');
  const ending = CLASS_ENDINGS.get(own.task_type) ?? [...CLASS_ENDINGS.values()].find((one) => named.endsWith(one));
  if (ending === undefined) return undefined;
  const head = [...replacements.keys()].filter((name) => HEAD.test(name));
  const last = [...replacements, ...tensors].find(([name]) => LAST_LAYER.test(name))?.[1];
  if (!last)
    return refuse(`it was trained in a class ${ending}, and neither it nor the base has a known head for that`);
  const hasPooler = [...head, ...tensors.keys()].some((name) => /(^|\.)pooler\./.test(name));
  if (ending === 'ForSequenceClassification' && POOLED.includes(config.model_type) && !hasPooler)
    refuse('its classifier was trained on a pooler of random weights, which neither it nor the base has');

  const settings: Metadata = {};
  const before = new Settings(config).text('architectures');
  const stem = config.model_type === 'gemma3_text' ? 'Gemma3Text' : before.replace(/(For[A-Z]\w*|(LMHead)?Model)$/, '');
  if (stem !== '' && !before.endsWith(ending))
    settings.architectures = [named.endsWith(ending) ? named : stem + ending];
  const [count] = last.shape;
  const stated = isJsonObject(config.id2label) ? Object.keys(config.id2label).length : (config.num_labels ?? 2);
  if (count !== stated) {
    settings.id2label = Object.fromEntries(indices(count).map((id) => [id, `LABEL_${id}`]));
    settings.label2id = Object.fromEntries(indices(count).map((id) => [`LABEL_${id}`, id]));
    if ('num_labels' in config) settings.num_labels = count;
  }
  return { head, settings };
}
