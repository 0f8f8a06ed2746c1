// The little that checking needs to know of a tokenizer, from Hugging Face's files or from a GGUF's metadata.
import { listOf, objectOf } from '../codecs/text/json';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import type { SideFileContents } from './side-files';
import {
  addedTokens,
  chatTemplates,
  contentOf,
  forEachToken,
  tokenizerSettings,
  vocabularyIn,
} from './tokenizers/contents';

/** llama.cpp's types of token that are not learned: control, and user-defined. */
const GGUF_ADDED_TYPES: unknown[] = [3, 4];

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

export function tokenCount({ size, added }: TokenizerFacts): number {
  return size + added.filter(({ id }) => id >= size).length;
}

/** A file that only lists tokens is given as their number. Undefined if there is no vocabulary among the files. */
export function factsOfFiles(files: SideFileContents): TokenizerFacts | undefined {
  const json = (name: string): Metadata => objectOf(files.get(name));
  const counted = [...files.values()].find((value) => typeof value === 'number' && value > 0);
  let size = 0;
  forEachToken(vocabularyIn(files), (_, id) => (size = Math.max(size, id + 1)));
  size ||= Number(counted ?? 0);
  if (size === 0) return undefined;

  const added = new Map(addedTokens(files).map(({ id, content }) => [id, content]));
  const model = json('config.json');
  const configs: [string, Metadata][] = [
    ['generation_config.json', json('generation_config.json')],
    ['config.json', model],
    ['config.json', objectOf(model.text_config)],
  ];
  const idsIn = (key: string): { ids: number[]; source: string }[] =>
    configs.map(([source, config]) => ({ source, ids: idsOf(config[key]) })).filter(({ ids }) => ids.length > 0);

  return {
    size,
    added: Array.from(added, ([id, text]) => ({ id, text })).sort((a, b) => a.id - b.id),
    stops: idsIn('eos_token_id').at(0),
    others: ['bos_token_id', 'pad_token_id'].flatMap((key) => {
      const last = idsIn(key).at(-1);
      return last ? { key, id: last.ids[0], source: last.source } : [];
    }),
    endToken: contentOf(tokenizerSettings(files).eos_token) || undefined,
    template: chatTemplates(files).get('default'),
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
      GGUF_ADDED_TYPES.includes(type) ? { id, text: contentOf(tokens[id]) ?? '' } : [],
    ),
    stops: ids.length > 0 ? { ids, source } : undefined,
    // llama.cpp knows the tokens that end a turn by their text, so its template cannot miss them.
    others: idsOf(value('bos_token_id')).map((id) => ({ key: 'bos_token_id', id, source })),
  };
}

function idsOf(value: MetadataValue | undefined): number[] {
  return [value].flat().filter((id) => typeof id === 'number');
}
