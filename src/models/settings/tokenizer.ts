// A tokenizer in one spelling, whichever of Hugging Face's files or a GGUF's keys hold it.
import { isJsonObject, listOf, objectOf } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';

export interface PlainTokenizer {
  /** Each token's id. */
  tokens: Map<string, number>;
  merges?: string[];
  /** The special tokens and options. */
  settings: Metadata;
  /** How tokenizer.json cuts and joins text, and the class that reads it. Only some savers state them. */
  optional: Metadata;
}

/** By file name: JSON as values, and other text as it is. */
type Files = Map<string, MetadataValue>;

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

const linesOf = (text: MetadataValue | undefined): string[] | undefined =>
  typeof text === 'string' ? text.replace(/\r?\n$/, '').split(/\r?\n/) : undefined;

/** A token is written as its text, or as an object with that text. */
function plainToken(value: MetadataValue): MetadataValue {
  if (Array.isArray(value)) return value.map(plainToken);
  return isJsonObject(value) && typeof value.content === 'string' ? value.content : value;
}

export function tokenizerOfFiles(files: Files): PlainTokenizer {
  const json = (name: string): Metadata => objectOf(files.get(name));
  const { model, added_tokens: added, version: _, ...steps } = json('tokenizer.json');
  const { vocab = files.get('vocab.json') ?? linesOf(files.get('vocab.txt')), merges, ...options } = objectOf(model);
  const config = { ...json('special_tokens_map.json'), ...json('tokenizer_config.json') };
  const tokens = new Map<string, number>();
  const add = (token: MetadataValue, id: MetadataValue): void => {
    const [text] = [plainToken(token)].flat();
    if (typeof text === 'string') tokens.set(text, Number(id));
  };
  listOf(vocab).forEach(add);
  for (const [text, id] of Object.entries({ ...objectOf(vocab), ...json('added_tokens.json') })) add(text, id);
  for (const [id, token] of Object.entries(objectOf(config.added_tokens_decoder))) add(token, id);
  for (const token of listOf(added)) add(token, objectOf(token).id);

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
      : linesOf(files.get('merges.txt'))?.filter((line) => !line.startsWith('#version')),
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

/** By name, with `default` for the usual one. Line ends and a last line break are the editor's, and Jinja drops them. */
export function templatesOf(files: Files, metadata: Metadata): Metadata {
  const stated =
    files.get('chat_template.jinja') ??
    objectOf(files.get('chat_template.json')).chat_template ??
    objectOf(files.get('tokenizer_config.json')).chat_template ??
    metadata['tokenizer.chat_template'];
  const others = [...files, ...Object.entries(metadata)].flatMap(([key, template]) => {
    const name = /^additional_chat_templates\/(.+)\.jinja$|^tokenizer\.chat_template\.(.+)/
      .exec(key)
      ?.slice(1)
      .join('');
    return name ? { name, template } : [];
  });
  const all = [...(Array.isArray(stated) ? stated.map(objectOf) : [{ name: 'default', template: stated }]), ...others];
  return Object.fromEntries(
    all.flatMap(({ name, template }) =>
      typeof template === 'string' && typeof name === 'string' ? [[name, linesOf(template)?.join('\n') ?? '']] : [],
    ),
  );
}
