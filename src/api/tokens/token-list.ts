import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { folded } from '../../core/text/filter-terms';
import { readableToken } from '../../models/tokenizers/readable';
import { isSentencePiece } from '../../models/tokenizers/sentencepiece';
import { readTokenizer, type Tokenizer } from '../../models/tokenizers/tokenizer';
import { GGUF_TOKENS, PIECE_FILES, readVocabulary, VOCABULARY_FILES } from '../../models/vocabulary';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';

/** Each list is by id, and has holes where no token has one. */
export interface TokenList {
  source: string;
  stored: string[];
  /** As people read them. */
  texts: string[];
  /** As they are compared. */
  plain: string[];
  encode(text: string): number[];
}

/** A search is made at every keystroke. */
const lists = new WeakMap<OpenCheckpoint, Promise<TokenList>>();

/** Undefined if the checkpoint has no vocabulary in it or beside it. */
export async function tokenListOf(checkpoint: OpenCheckpoint): Promise<TokenList | undefined> {
  const source = vocabularySource(checkpoint);
  if (source === undefined) return undefined;
  const list = lists.get(checkpoint) ?? withUnchangedFiles([checkpoint.origin], () => readList(checkpoint, source));
  lists.set(checkpoint, list);
  // A server may be back at the next try.
  list.catch(() => lists.delete(checkpoint));
  return list;
}

export function vocabularySource({ metadata, folder }: OpenCheckpoint): string | undefined {
  if (Array.isArray(metadata[GGUF_TOKENS])) return 'the metadata';
  return VOCABULARY_FILES.find((name) => folder.shown.has(name));
}

async function readList({ metadata, folder }: OpenCheckpoint, source: string): Promise<TokenList> {
  const tokenizer = await tokenizerOf(metadata, folder.shown, source);
  const texts = tokenizer.tokens.map((_, id) => tokenizer.read(id) ?? '');
  return {
    source,
    stored: tokenizer.tokens,
    texts,
    plain: texts.map(folded),
    encode: (text) => tokenizer.encode(text, { bare: true }),
  };
}

async function tokenizerOf(metadata: Metadata, files: Map<string, ByteSource>, source: string): Promise<Tokenizer> {
  const model = PIECE_FILES.includes(source) && files.get(source);
  if (model && !(await isSentencePiece(model))) return base64Tokenizer(model);
  if (model) return readTokenizer(metadata, new Map([...files, ['tokenizer.model', model]]));
  if (source === 'tokenizer.json' || !files.has(source)) return readTokenizer(metadata, files);
  // vocab.json has rules only with merges.txt and a class that is known.
  return readTokenizer(metadata, files).catch(() => bareTokenizer(files, source));
}

function refuseToCut(source: string): never {
  return fail('unsupported', `${source} does not say how a text is cut into tokens. A tokenizer.json would.`);
}

/** As tiktoken saves it, and Llama 3 has it: each line is a token's bytes and its id. */
async function base64Tokenizer(file: ByteSource): Promise<Tokenizer> {
  const tokens: string[] = [];
  for (const line of (await readTextFile(file)).trim().split(/\r?\n/)) {
    const [, token, id] =
      /^((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?) (\d{1,7})$/i.exec(line) ??
      fail('corrupt', `${file.path} is neither SentencePiece's model nor tiktoken's list. Download it again.`);
    tokens[Number(id)] = token;
  }
  return { tokens, read: (id) => readableToken(atob(tokens[id]), true), encode: () => refuseToCut(file.path) };
}

/** Of a list of tokens that comes with no rules. */
async function bareTokenizer(files: Map<string, ByteSource>, source: string): Promise<Tokenizer> {
  const tokens: string[] = [];
  for (const [id, token] of (await readVocabulary({}, (name) => files.get(name)))?.tokens ?? []) tokens[id] = token;
  const isByteLevel = tokens.includes('Ġ') && tokens.includes('Ċ');
  return {
    tokens,
    read: (id) => readableToken(tokens[id], isByteLevel),
    encode: () => refuseToCut(source),
  };
}
