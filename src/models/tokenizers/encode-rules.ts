// Cuts a text by the rules of a tokenizer.json.
import { Tokenizer, type Encoding } from '@huggingface/tokenizers';
import { isJsonObject, objectOf } from '../../codecs/text/json';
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
    const encode = (model: Metadata): Encoding =>
      new Tokenizer({ ...complete, model }, {}).encode(text, { add_special_tokens: !bare });
    return encode(modelFor(objectOf(rules.model), encode)).ids;
  } catch (thrown) {
    const cause = thrown instanceof Error ? thrown.message : String(thrown);
    return fail('unsupported', `The tokenizer's rules cannot be followed: ${cause}`);
  }
}

/**
 * Only the tokens and merges that occur in the text. The library's tables of all would take longer than the rest of a small
 * model's probe, and as much memory.
 */
function modelFor(model: Metadata, encode: (model: Metadata) => Encoding): Metadata {
  const { vocab, merges } = model;
  const isPlain = !model.continuing_subword_prefix && !model.end_of_word_suffix;
  if (model.type !== 'BPE' || !isPlain || !isJsonObject(vocab) || !Array.isArray(merges)) return model;
  const tokens = Object.keys(vocab);
  const vocabWith = (isWanted: (token: string) => boolean): Metadata =>
    Object.fromEntries(
      tokens.filter((token) => isWanted(token) || isBasic(token)).map((token) => [token, vocab[token]]),
    );
  // A character is one or two code units. Special tokens have brackets, as those for bytes do.
  const isBasic = (token: string): boolean =>
    token.length <= 2 || token[0] === '<' || token[0] === '[' || token === model.unk_token;
  const spelled = encode({ ...model, vocab: vocabWith(() => false), merges: [] }).tokens.join('');
  const occurs = (merge: Metadata[string]): boolean =>
    spelled.includes(
      Array.isArray(merge) ? (merge[0] as string) + (merge[1] as string) : (merge as string).replace(' ', ''),
    );
  return { ...model, vocab: vocabWith((token) => spelled.includes(token)), merges: merges.filter(occurs) };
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
