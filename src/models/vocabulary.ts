// Which token each row of an embedding or a head stands for.
import { isJsonObject, parseJson } from '../codecs/text/json';
import { readTextFile } from '../codecs/text/text-file';
import type { ByteSource } from '../core/io/byte-source';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import { fail } from '../core/model/problem';
import { isSentencePiece, readSentencePiece } from './tokenizers/sentencepiece';

export const GGUF_TOKENS = 'tokenizer.ggml.tokens';
/** SentencePiece's. */
export const PIECE_FILES = ['tokenizer.model', 'spiece.model'];
/** The first that is there is used. The last two are also what GPT-2 and BERT keep beside a TensorFlow checkpoint. */
export const VOCABULARY_FILES = ['tokenizer.json', ...PIECE_FILES, 'vocab.json', 'encoder.json', 'vocab.txt'];
const BY_TOKEN = /embed|embd|\bwte\b|lm_head|^output\.weight|\bshared\b|predictions/i;
const NOT_BY_TOKEN = /position|token_type|transform|norm|proj/i;
/** Embeddings are padded to a round size, and a tokenizer can have a few tokens that the model lacks. */
const [MIN_SHARE, MAX_SHARE, MAX_PADDING] = [0.99, 1.05, 128];
/** Where the name says nothing, only the very size of a vocabulary this large is evidence. */
const MIN_TELLING_SIZE = 5000;

export interface Vocabulary {
  /** Where it was found. */
  source: string;
  tokens: Map<number, string>;
  /** One past the greatest id. */
  size: number;
}

/** `beside` finds a file of the checkpoint's folder by its name. */
export async function readVocabulary(
  metadata: Metadata,
  beside: (name: string) => ByteSource | undefined,
): Promise<Vocabulary | undefined> {
  const own = metadata[GGUF_TOKENS];
  if (Array.isArray(own)) return vocabulary('the metadata', [...own.entries()]);
  const name = VOCABULARY_FILES.find(beside);
  const file = name && beside(name);
  if (!file) return undefined;
  const added = name === 'tokenizer.json' ? undefined : beside('added_tokens.json');
  const more = added ? pairsIn(parseJson(await readTextFile(added), added.path)) : [];
  if (PIECE_FILES.includes(name) && !(await isSentencePiece(file))) return undefined;
  if (PIECE_FILES.includes(name))
    return vocabulary(name, [...(await readSentencePiece(file)).tokens.entries(), ...more]);
  const text = await readTextFile(file);
  if (name === 'vocab.txt')
    return vocabulary(name, [
      ...text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .entries(),
      ...more,
    ]);
  const json = parseJson(text, file.path);
  return vocabulary(name, [...(name === 'tokenizer.json' ? tokenizerPairs(json) : pairsIn(json)), ...more]);
}

type Pair = [id: MetadataValue, token: MetadataValue];

/** Ids by token, or Unigram's list of tokens with their scores. */
function pairsIn(vocab: MetadataValue | undefined): Pair[] {
  if (Array.isArray(vocab)) return vocab.map((item, id) => [id, Array.isArray(item) ? item[0] : item]);
  return isJsonObject(vocab) ? Object.entries(vocab).map(([token, id]) => [id, token]) : [];
}

function tokenizerPairs(json: MetadataValue): Pair[] {
  if (!isJsonObject(json) || !isJsonObject(json.model)) return [];
  const added = Array.isArray(json.added_tokens) ? json.added_tokens.filter(isJsonObject) : [];
  return [...pairsIn(json.model.vocab), ...added.map(({ id, content }): Pair => [id, content])];
}

function vocabulary(source: string, pairs: Pair[]): Vocabulary {
  const tokens = new Map<number, string>();
  let size = 0;
  for (const [id, token] of pairs) {
    if (typeof id !== 'number' || typeof token !== 'string') continue;
    tokens.set(id, token);
    size = Math.max(size, id + 1);
  }
  return size > 0 ? { source, tokens, size } : fail('corrupt', `No tokens were found in ${source}.`);
}

export function isNamedForTokens(name: string): boolean {
  return BY_TOKEN.test(name) && !NOT_BY_TOKEN.test(name);
}

/** Whether it is worth reading a vocabulary for a tensor with these axes. */
export function mayHaveTokens(name: string, lengths: number[]): boolean {
  return isNamedForTokens(name) || Math.max(...lengths) >= MIN_TELLING_SIZE;
}

/** Which of these axes has a position for each token. -1 if none. */
export function tokenAxis(name: string, lengths: number[], { size }: Pick<Vocabulary, 'size'>): number {
  const exact = lengths.indexOf(size);
  if (!isNamedForTokens(name)) return size >= MIN_TELLING_SIZE ? exact : -1;
  const isNear = (length: number): boolean =>
    length >= MIN_SHARE * size && length <= Math.max(MAX_SHARE * size, size + MAX_PADDING);
  return exact >= 0 ? exact : lengths.findIndex(isNear);
}
