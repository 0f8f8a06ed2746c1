// A tokenizer in one spelling, whichever of Hugging Face's files or a GGUF's keys hold it.
import { listOf, objectOf } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { SideFileContents } from '../side-files';
import {
  addedTokens,
  chatTemplates,
  contentOf,
  forEachToken,
  linesOf,
  mergesIn,
  tokenizerSettings,
  vocabularyIn,
} from '../tokenizers/contents';

export interface PlainTokenizer {
  /** Each token's id. */
  tokens: Map<string, number>;
  merges?: string[];
  /** The special tokens and options. */
  settings: Metadata;
  /** How tokenizer.json cuts and joins text, and the class that reads it. Only some savers state them. */
  optional: Metadata;
}

const STAMPS =
  /^(_.*|backend|is_local|local_files_only|name_or_path|.*_file|added_tokens_decoder|chat_template|tokenizer_class|from_slow)$/;
const GENERIC_CLASS = /^(PreTrainedTokenizer(Fast)?|TokenizersBackend)$/;
const DEFAULTS: Metadata = {
  clean_up_tokenization_spaces: false,
  split_special_tokens: false,
  truncation_side: 'right',
};
/** Transformers writes 1e30 for no limit. */
const NO_LIMIT = 1e20;

function plainToken(value: MetadataValue): MetadataValue {
  return Array.isArray(value) ? value.map(plainToken) : (contentOf(value) ?? value);
}

export function tokenizerOfFiles(files: SideFileContents): PlainTokenizer {
  const { model, added_tokens: _added, version: _version, ...steps } = objectOf(files.get('tokenizer.json'));
  const { vocab, merges, ...options } = objectOf(model);
  const config = tokenizerSettings(files);

  const tokens = new Map<string, number>();
  forEachToken(vocabularyIn(files), (token, id) => tokens.set(token, id));
  for (const { id, content } of addedTokens(files)) tokens.set(content, id);

  const settings = Object.entries(config)
    .filter(([key, value]) => !STAMPS.test(key) && !(key === 'model_max_length' && Number(value) > NO_LIMIT))
    .map(([key, value]): [string, MetadataValue] => [
      key === 'extra_special_tokens' && Array.isArray(value) ? 'additional_special_tokens' : key,
      plainToken(value),
    ]);
  const named = config.tokenizer_class;
  const scores = listOf(vocab).flatMap((entry) => listOf(entry).slice(1));
  return {
    tokens,
    merges: Array.isArray(merges)
      ? merges.map((merge) => [merge].flat().map(String).join(' '))
      : mergesIn(files.get('merges.txt')),
    settings: { ...DEFAULTS, ...Object.fromEntries(settings) },
    optional: {
      ...steps,
      ...(model !== undefined && { model: { byte_fallback: false, ignore_merges: false, ...options, scores } }),
      ...(typeof named === 'string' && !GENERIC_CLASS.test(named) && { tokenizer_class: named.replace(/Fast$/, '') }),
    },
  };
}

/** Its settings are the special tokens, under Hugging Face's keys. */
export function tokenizerOfGguf(metadata: Metadata): PlainTokenizer {
  const value = (key: string): MetadataValue | undefined => metadata[`tokenizer.ggml.${key}`];
  const tokens = listOf(value('tokens')).map(String);
  const special = Object.entries({ bos_token: 'bos', eos_token: 'eos', pad_token: 'padding', unk_token: 'unknown' });
  return {
    tokens: new Map(tokens.map((text, id) => [text, id])),
    merges: value('merges') === undefined ? undefined : listOf(value('merges')).map(String),
    settings: Object.fromEntries(
      special.map(([key, kind]) => [key, tokens[Number(value(`${kind}_token_id`))] ?? null]),
    ),
    optional: {},
  };
}

/** By name, with `default` for the usual one. */
export function templatesOf(files: SideFileContents, metadata: Metadata): Metadata {
  const templates: Metadata = {};
  for (const [key, template] of Object.entries(metadata)) {
    const match = /^tokenizer\.chat_template(?:\.(.+))?$/.exec(key);
    if (match) templates[match[1] ?? 'default'] = plainTemplate(template);
  }
  for (const [name, template] of chatTemplates(files)) templates[name] = plainTemplate(template);
  // A multimodal model's processor can have a template of its own.
  const ofProcessor = plainTemplate(objectOf(files.get('chat_template.json')).chat_template);
  if (ofProcessor !== null && ofProcessor !== templates.default) templates['chat_template.json'] = ofProcessor;
  return templates;
}

/** Jinja ignores the kind of line ending, and a last line break. */
function plainTemplate(template: MetadataValue | undefined): string | null {
  return linesOf(template)?.join('\n') ?? null;
}
