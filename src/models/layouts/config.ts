// A config.json for a training layout: what its files record, and the rest from a model that it is like.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { Settings } from '../architectures/settings';
import { LAYOUT_CLASSES, type TrainingLayout } from './layout';

export const LIKE_ADVICE = 'Add --like with the Hugging Face folder of such a model, or choose one in the dialog.';

/** `changes` has a sentence for each figure of `like` that the files contradict. */
export function layoutConfig(layout: TrainingLayout, like?: Metadata): { config: Metadata; changes: string[] } {
  const { rope_theta: theta, rope_scaling: scaling, ...recorded } = layout.recorded;
  const config: Metadata = { ...layout.likely, ...structuredClone(like) };
  const changes: string[] = [];
  const set = (part: Metadata, key: string, value: Metadata[string]): void => {
    const [before, after] = [part[key], value].map((one) => JSON.stringify(one ?? null));
    if (like && before !== 'null' && before !== after)
      changes.push(`In config.json, "${key}" is ${after}, as the checkpoint records, and not ${before}.`);
    part[key] = value;
  };
  for (const [key, value] of Object.entries(recorded)) {
    // Qwen's configs have had both spellings.
    const isRespelled = key === 'num_local_experts' && config.model_type === 'qwen3_moe' && !(key in config);
    const spelled = isRespelled ? 'num_experts' : key;
    // A checkpoint pads its embedding, and so does many a published model.
    const isPadded =
      key === 'vocab_size' && Number(config[key]) > Number(value) && Number(config[key]) <= (layout.paddedRows ?? 0);
    if (!isPadded) set(config, spelled, value);
  }

  const rope = isJsonObject(config.rope_parameters) ? config.rope_parameters : undefined;
  if ('rope_theta' in layout.recorded) set(rope ?? config, 'rope_theta', theta);
  const scaled = rope ?? config.rope_scaling;
  if (isJsonObject(scaling) && isJsonObject(scaled))
    for (const [key, value] of Object.entries(scaling)) set(scaled, key, value);
  else if (scaling === null && rope)
    set(config, 'rope_parameters', { rope_theta: rope.rope_theta, rope_type: 'default' });
  else if (scaling === null) set(config, 'rope_scaling', null);

  config.architectures ??= [LAYOUT_CLASSES[new Settings(config).text('model_type')] ?? ''];
  return { config, changes };
}

/** Throws if `layoutConfig` would have to guess anything that changes the model's output. */
export function refuseGuesses(layout: TrainingLayout, name: string, like?: Metadata): void {
  const { unsupported, unknown, unrecorded } = layout;
  for (const [key, value] of Object.entries(layout.recorded))
    if (typeof value === 'string' && key !== 'hidden_act')
      fail('corrupt', `The settings of ${name} give "${value}" for ${key}, which should be a number.`);
  if (unsupported.length > 0)
    fail(
      'unsupported',
      `${name} has settings that are not known to have a place in a config.json: ${listed(unsupported)}.`,
    );
  if (unknown.length > 0 && !like)
    fail(
      'unsupported',
      `${name} has settings that are not known: ${listed(unknown)}. They may change the model. ${LIKE_ADVICE}`,
    );
  const lacking = unrecorded.filter((one) => !like || !one.isIn(like)).map(({ what }) => what);
  if (lacking.length > 0) {
    const advice = like ? 'The config that was given with --like does not have that either.' : LIKE_ADVICE;
    fail(
      'bad-option',
      `${name} does not record ${listed(lacking)}, and a guess would change the model's output. ${advice}`,
    );
  }
  const type = new Settings(like ?? {}).text('model_type');
  if (like && !LAYOUT_CLASSES[type]) {
    const types = listed(Object.keys(LAYOUT_CLASSES));
    fail('unsupported', `${name} can become a model of the types ${types}, but not "${type}".`);
  }
}
