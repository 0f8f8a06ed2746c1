// How byte-level tokenizers cut a text into words. A GGUF file has only a name for that, and tokenizer.json the rules.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';

export interface PreTokenizer {
  /** Values of `tokenizer.ggml.pre` that mean these rules. The first is the one to write. */
  names: string[];
  /** As tokenizer.json spells them. Each cuts what the one before it left, and both matches and gaps are words. */
  patterns: string[];
  /** A word that is in the vocabulary is one token, whatever the merges would make of it. */
  ignoresMerges: boolean;
  /** llama.cpp knows only the case of ASCII letters, and takes no combining mark for a part of a word. */
  isApproximate?: boolean;
}

const CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const LEAD = String.raw`[^\r\n\p{L}\p{N}]?`;
const SPACES = String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`;
const UPPER = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const LOWER = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const DIGIT = String.raw`\p{N}`;
const THREE_DIGITS = String.raw`\p{N}{1,3}`;
const GPT2 = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

function byLetters(digits: string): string {
  return String.raw`${CONTRACTIONS}|${LEAD}\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;
}

function byCase(ending: string, digits: string): string {
  const words = `${LEAD}${UPPER}*${LOWER}+${ending}|${LEAD}${UPPER}+${LOWER}*${ending}`;
  return String.raw`${words}|${digits}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`;
}

export const PRE_TOKENIZERS: readonly PreTokenizer[] = [
  { names: ['llama-bpe', 'llama3', 'llama-v3'], patterns: [byLetters(THREE_DIGITS)], ignoresMerges: true },
  { names: ['dbrx', 'smaug-bpe'], patterns: [byLetters(THREE_DIGITS)], ignoresMerges: false },
  { names: ['qwen2', 'deepseek-r1-qwen', 'stablelm2'], patterns: [byLetters(DIGIT)], ignoresMerges: false },
  {
    names: ['qwen35'],
    patterns: [String.raw`${CONTRACTIONS}|${LEAD}[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|${SPACES}`],
    ignoresMerges: false,
  },
  { names: ['tekken'], patterns: [byCase('', DIGIT)], ignoresMerges: true, isApproximate: true },
  {
    names: ['gpt-4o', 'llama4'],
    patterns: [byCase(`${CONTRACTIONS}?`, THREE_DIGITS)],
    ignoresMerges: false,
    isApproximate: true,
  },
  { names: ['gpt-2', 'phi-2', 'olmo', 'mpt'], patterns: [GPT2], ignoresMerges: false },
  { names: ['smollm', 'starcoder', 'refact', 'command-r'], patterns: [DIGIT, GPT2], ignoresMerges: false },
  {
    names: ['deepseek-coder'],
    patterns: [
      String.raw`[\r\n]`,
      String.raw`\s?\p{L}+`,
      String.raw`\s?\p{P}+`,
      '[\u4e00-\u9fa5\u0800-\u4e00\uac00-\ud7ff]+',
      DIGIT,
    ],
    ignoresMerges: false,
  },
  {
    names: ['deepseek-v3'],
    patterns: [
      THREE_DIGITS,
      '[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+',
      '[!"#$%&\'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|' +
        String.raw`[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|${SPACES}`,
    ],
    ignoresMerges: false,
  },
];

export function preTokenizerNamed(name: MetadataValue | undefined): PreTokenizer | undefined {
  return PRE_TOKENIZERS.find(({ names }) => names.some((one) => one === name));
}

/** As the `pre_tokenizer` of a tokenizer.json. */
export function byteLevelRules({ patterns }: PreTokenizer, addsSpace = false): Metadata {
  const splits = patterns.map((Regex) => ({ type: 'Split', pattern: { Regex }, behavior: 'Isolated' }));
  const last = { type: 'ByteLevel', use_regex: false, add_prefix_space: addsSpace };
  return { type: 'Sequence', pretokenizers: [...splits, last] };
}

/** The steps of a normalizer, a pre-tokenizer or a post-processor of tokenizer.json, with its sequences flattened. */
export function stepsOf(part: MetadataValue | undefined): Metadata[] {
  if (!isJsonObject(part)) return [];
  const inner = part.pretokenizers ?? part.normalizers ?? part.processors;
  return part.type === 'Sequence' && Array.isArray(inner) ? inner.flatMap(stepsOf) : [part];
}

/** Those that cut as the `pre_tokenizer` of a tokenizer.json does. They differ only in `ignoresMerges`. */
export function preTokenizersLike(rules: MetadataValue | undefined): PreTokenizer[] {
  const steps = stepsOf(rules);
  if (steps.at(-1)?.type !== 'ByteLevel') return [];
  const own = JSON.stringify(steps.flatMap(patternsOf));
  return PRE_TOKENIZERS.filter(({ patterns }) => JSON.stringify(patterns) === own);
}

/** Null for a step that no pattern describes. */
function patternsOf(step: Metadata): (string | null)[] {
  const { type, pattern, behavior, invert } = step;
  if (type === 'ByteLevel') return step.add_prefix_space ? [null] : step.use_regex === false ? [] : [GPT2];
  if (type === 'Digits') return [step.individual_digits ? DIGIT : null];
  const regex = type === 'Split' && isJsonObject(pattern) ? pattern.Regex : undefined;
  if (typeof regex !== 'string') return [null];
  const spelled = regex
    .replaceAll('\r', '\\r')
    .replaceAll('\n', '\\n')
    .replaceAll("(?:'[sS]|'[tT]|'[rR][eE]|'[vV][eE]|'[mM]|'[lL][lL]|'[dD])", CONTRACTIONS);
  // To remove the gaps is the same where the pattern leaves none.
  const leavesNoGaps = spelled.includes(String.raw`| ?[^\s\p{L}`);
  return [behavior === 'Isolated' || (behavior === 'Removed' && invert && leavesNoGaps) ? spelled : null];
}
