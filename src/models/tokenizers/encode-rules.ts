// Cuts a text by the rules of a tokenizer.json.
import { Tokenizer } from '@huggingface/tokenizers';
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { stepsOf } from './pre-tokenizers';
import { SPACE_MARK } from './readable';

export function encodeByRules(rules: Metadata, text: string, bare: boolean): number[] {
  const steps = stepsOf(rules.pre_tokenizer).flatMap((step) => exactSteps(step, rules));
  const complete = {
    normalizer: null,
    post_processor: null,
    ...rules,
    decoder: null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: steps },
  };
  try {
    return new Tokenizer(complete, {}).encode(text, { add_special_tokens: !bare }).ids;
  } catch (thrown) {
    const cause = thrown instanceof Error ? thrown.message : String(thrown);
    return fail('unsupported', `The tokenizer's rules cannot be followed: ${cause}`);
  }
}

/** The library passes over some options of a step. They are spelled as further steps here, or refused. */
function exactSteps(step: Metadata, { normalizer }: Metadata): Metadata[] {
  const { type, behavior, pattern } = step;
  if (type === 'Metaspace') {
    const own = step.add_prefix_space === false ? { ...step, prepend_scheme: 'never' } : step;
    const words = { type: 'Split', pattern: { Regex: `${SPACE_MARK}[^${SPACE_MARK}]*` }, behavior: 'Isolated' };
    return step.split === false ? [own] : [own, { ...words, invert: false }];
  }
  if (type !== 'Split') return [step];
  if (behavior === 'Isolated' || behavior === 'Removed') return [{ ...step, invert: step.invert === true }];
  // Gemma splits at the spaces that it has already replaced.
  const isSpace = (some: Metadata[string]): boolean => isJsonObject(some) && some.String === ' ';
  if (isSpace(pattern) && stepsOf(normalizer).some((one) => one.type === 'Replace' && isSpace(one.pattern))) return [];
  return fail('unsupported', `The tokenizer splits text as ${JSON.stringify(behavior)}, which is not supported.`);
}
