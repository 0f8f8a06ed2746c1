// Which token each row of an embedding or a head stands for.
import type { ByteSource } from '../core/io/byte-source';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import { fail } from '../core/model/problem';
import { readTextOrJson, type SideFileContents } from './side-files';
import { addedTokens, forEachToken, vocabularyIn, type AddedToken } from './tokenizers/contents';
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
  if (Array.isArray(own)) return vocabulary('the metadata', own);
  const source = VOCABULARY_FILES.find(beside);
  const file = source && beside(source);
  if (!file) return undefined;

  const hasPieces = PIECE_FILES.includes(source);
  if (hasPieces && !(await isSentencePiece(file))) return undefined;
  const contents: SideFileContents = new Map();
  for (const name of [...(hasPieces ? [] : [source]), 'added_tokens.json', 'tokenizer_config.json']) {
    const found = beside(name);
    if (found) contents.set(name, await readTextOrJson(name, found));
  }
  const listed = hasPieces ? (await readSentencePiece(file)).tokens : vocabularyIn(contents);
  return vocabulary(source, listed, addedTokens(contents));
}

function vocabulary(source: string, listed: MetadataValue | undefined, added: AddedToken[] = []): Vocabulary {
  const tokens = new Map<number, string>();
  let size = 0;
  const add = (token: string, id: number): void => {
    tokens.set(id, token);
    size = Math.max(size, id + 1);
  };
  forEachToken(listed, add);
  for (const { id, content } of added) if (id >= 0 && content !== '') add(content, id);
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
