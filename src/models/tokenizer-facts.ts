// The little that checking needs to know of a tokenizer, from Hugging Face's files or from a GGUF's metadata.
import { isJsonObject, listOf, objectOf } from '../codecs/text/json';
import type { Metadata, MetadataValue } from '../core/model/metadata';

/** llama.cpp's types of token that are not learned: control, and user-defined. */
const GGUF_ADDED_TYPES = [3, 4];

export interface TokenizerFacts {
  /** One more than the greatest id of the vocabulary, without the added tokens. */
  size: number;
  added: { text: string; id: number }[];
  /** The ids at which generation ends, and the file that says so. */
  stops?: { ids: number[]; source: string };
  /** The other special ids that the configs give. */
  others: { key: string; id: number; source: string }[];
  /** The tokenizer's own `eos_token`. */
  endToken?: string;
  template?: string;
}

/** The contents of a folder's side files by name: JSON as values, other text as it is, and a number for a list of tokens. */
export type SideFileContents = Map<string, MetadataValue>;

export function tokenCount({ size, added }: TokenizerFacts): number {
  return size + added.filter(({ id }) => id >= size).length;
}

/** Undefined if there is no vocabulary among the files. */
export function factsOfFiles(files: SideFileContents): TokenizerFacts | undefined {
  const json = (name: string): Metadata => objectOf(files.get(name));
  const [tokenizer, settings] = [json('tokenizer.json'), json('tokenizer_config.json')];
  const counted = [...files.values()].find((value) => typeof value === 'number' && value > 0);
  const size = sizeOf(objectOf(tokenizer.model).vocab ?? files.get('vocab.json')) || Number(counted ?? 0);
  if (size === 0) return undefined;
  const added = new Map<number, string>();
  for (const [text, id] of Object.entries(json('added_tokens.json'))) added.set(Number(id), text);
  for (const [id, token] of Object.entries(objectOf(settings.added_tokens_decoder)))
    added.set(Number(id), textOf(token));
  for (const token of listOf(tokenizer.added_tokens)) added.set(Number(objectOf(token).id), textOf(token));

  const model = json('config.json');
  const configs: [string, Metadata][] = [
    ['generation_config.json', json('generation_config.json')],
    ['config.json', model],
    ['config.json', objectOf(model.text_config)],
  ];
  const idsIn = (key: string): { ids: number[]; source: string }[] =>
    configs.map(([source, config]) => ({ source, ids: idsOf(config[key]) })).filter(({ ids }) => ids.length > 0);
  const templates = [
    files.get('chat_template.jinja'),
    settings.chat_template,
    json('chat_template.json').chat_template,
  ];
  return {
    size,
    added: Array.from(added, ([id, text]) => ({ id, text })).sort((a, b) => a.id - b.id),
    stops: idsIn('eos_token_id').at(0),
    others: ['bos_token_id', 'pad_token_id'].flatMap((key) => {
      const last = idsIn(key).at(-1);
      return last ? { key, id: last.ids[0], source: last.source } : [];
    }),
    endToken: textOf(settings.eos_token) || undefined,
    template: templates.find((template) => typeof template === 'string'),
  };
}

/** Undefined for a GGUF without a vocabulary. */
export function factsOfGguf(metadata: Metadata): TokenizerFacts | undefined {
  const value = (key: string): MetadataValue | undefined => metadata[`tokenizer.ggml.${key}`];
  const [tokens, types] = [listOf(value('tokens')), listOf(value('token_type'))];
  if (tokens.length === 0) return undefined;
  const source = "The file's metadata";
  const ids = ['eos', 'eot', 'eom'].flatMap((kind) => idsOf(value(`${kind}_token_id`)));
  return {
    size: tokens.length,
    added: types.flatMap((type, id) =>
      GGUF_ADDED_TYPES.includes(Number(type)) ? { id, text: textOf(tokens[id]) } : [],
    ),
    stops: ids.length > 0 ? { ids, source } : undefined,
    // llama.cpp knows the tokens that end a turn by their text, so its template cannot miss them.
    others: idsOf(value('bos_token_id')).map((id) => ({ key: 'bos_token_id', id, source })),
  };
}

function idsOf(value: MetadataValue | undefined): number[] {
  return [value].flat().filter((id) => typeof id === 'number');
}

function textOf(token: MetadataValue | undefined): string {
  const text = isJsonObject(token) ? token.content : token;
  return typeof text === 'string' ? text : '';
}

/** A vocabulary is a list, or a map from text to id. */
function sizeOf(vocabulary: MetadataValue | undefined): number {
  if (Array.isArray(vocabulary)) return vocabulary.length;
  return Object.values(objectOf(vocabulary)).reduce<number>((size, id) => Math.max(size, Number(id) + 1 || 0), 0);
}
