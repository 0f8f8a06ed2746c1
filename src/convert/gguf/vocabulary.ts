// The two kinds of vocabulary that llama.cpp has for these models: byte-level BPE, and SentencePiece's BPE.
import { isJsonObject, objectOf } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { bool, text, texts, type Key } from '../../formats/gguf/keys';
import { preTokenizersLike, stepsOf } from '../../models/tokenizers/pre-tokenizers';
import { SPACE_MARK } from '../../models/tokenizers/readable';
import { TOKEN_TYPES, type SentencePieceModel } from '../../models/tokenizers/sentencepiece';
import type { Notes } from '../notes';

/** The lists are by id, and have holes where no token has the id. */
export interface Vocabulary {
  tokens: string[];
  types: number[];
  /** SentencePiece's. Of two neighbours that make a token, the pair with the highest is joined first. */
  scores?: number[];
  /** By their names after `tokenizer.ggml.`. */
  keys: Record<string, Key>;
}

const BYTE_TOKEN = /^<0x[0-9A-F]{2}>$/;
const LOWEST_SCORE = -1e9;

function refuse(what: string): never {
  return fail('unsupported', `${what}, so llama.cpp would cut text into other tokens. No GGUF is written.`);
}

/** `pieces` are those of a tokenizer.model beside it. */
export function vocabularyOfJson(
  tokenizer: Metadata,
  pieces: SentencePieceModel | undefined,
  notes: Notes,
): Vocabulary {
  const model = objectOf(tokenizer.model);
  const { vocab, merges } = model;
  if (!isJsonObject(vocab) || !Array.isArray(merges) || model.continuing_subword_prefix || model.end_of_word_suffix)
    refuse(
      `The tokenizer is ${model.type === 'BPE' ? 'a variant of BPE' : JSON.stringify(model.type ?? null)}, and not plain BPE`,
    );
  const tokens: string[] = [];
  for (const token in vocab) {
    const id = vocab[token];
    if (typeof id !== 'number' || !Number.isInteger(id) || id < 0 || id >= 2 ** 24 || id in tokens)
      fail('corrupt', `The vocabulary is damaged: ${JSON.stringify(token)} has no id of its own.`);
    tokens[id] = token;
  }
  if (stepsOf(tokenizer.pre_tokenizer).some(({ type }) => type === 'ByteLevel'))
    return byteLevel(tokenizer, tokens, merges, model.ignore_merges === true, notes);

  const addsSpace = addsSpaceBy(tokenizer, notes);
  if (model.byte_fallback !== true) refuse('The tokenizer has no tokens for bytes');
  // tokenizer.json is what Transformers reads, and may have been changed since it was made from tokenizer.model.
  const isSame = pieces?.tokens.length === tokens.length && tokens.every((token, id) => token === pieces.tokens[id]);
  const typeOf = (token: string): number =>
    BYTE_TOKEN.test(token) ? TOKEN_TYPES.byte : token === model.unk_token ? TOKEN_TYPES.unknown : TOKEN_TYPES.normal;
  return {
    tokens,
    // Those that are matched whole are among the added tokens.
    types: isSame
      ? pieces.types.map((type) => (type === TOKEN_TYPES.userDefined ? TOKEN_TYPES.normal : type))
      : tokens.map(typeOf),
    scores: isSame ? [...pieces.scores] : scoresByMerges(tokens, merges),
    keys: sentencePieceKeys(addsSpace),
  };
}

export function vocabularyOfPieces(pieces: SentencePieceModel, settings: Metadata): Vocabulary {
  const { tokens, types, scores, algorithm, normalization, removesExtraSpaces, addsSpace } = pieces;
  if (algorithm !== 'bpe') refuse(`tokenizer.model is of the type ${algorithm}, and not BPE`);
  if (normalization !== undefined) refuse(`tokenizer.model rewrites characters by the rule ${normalization}`);
  if (removesExtraSpaces) refuse('tokenizer.model removes repeated spaces');
  if (!types.includes(TOKEN_TYPES.byte)) refuse('tokenizer.model has no tokens for bytes');
  return { tokens, types, scores, keys: sentencePieceKeys(addsSpace && settings.add_prefix_space !== false) };
}

function sentencePieceKeys(addsSpace: boolean): Vocabulary['keys'] {
  return { model: text('llama'), pre: text('default'), add_space_prefix: bool(addsSpace) };
}

function byteLevel(
  tokenizer: Metadata,
  tokens: string[],
  merges: MetadataValue[],
  ignoresMerges: boolean,
  notes: Notes,
): Vocabulary {
  const alike = preTokenizersLike(tokenizer.pre_tokenizer);
  if (alike.length === 0)
    refuse(`The pre-tokenizer is none that is known of llama.cpp (${rulesText(tokenizer.pre_tokenizer)})`);
  const known = alike.find((one) => one.ignoresMerges === ignoresMerges) ?? alike[0];
  if (known.ignoresMerges !== ignoresMerges)
    notes.add(
      'loss',
      `llama.cpp takes "ignore_merges" to be ${!ignoresMerges} for this pre-tokenizer, so some words may get other tokens.`,
    );
  if (known.isApproximate)
    notes.add(
      'loss',
      `llama.cpp only approximates the pre-tokenizer ${known.names[0]}. Words with combining marks, or with capitals outside ASCII, may get other tokens.`,
    );
  const keys: Vocabulary['keys'] = {
    model: text('gpt2'),
    pre: text(known.names[0]),
    merges: texts(merges.map((merge) => pairOf(merge).join(' '))),
  };
  for (const step of stepsOf(tokenizer.normalizer)) {
    if (step.type !== 'NFC') refuse(`The tokenizer rewrites text (${rulesText(step)})`);
    keys['normalizer.nfc'] = bool(true);
    notes.add(
      'info',
      'llama.cpp may not normalize text to NFC. A letter with a separate accent then gets other tokens.',
    );
  }
  return { tokens, types: tokens.map(() => TOKEN_TYPES.normal), keys };
}

function rulesText(rules: MetadataValue | undefined): string {
  const texts = stepsOf(rules).map(({ type, pattern }) =>
    [type, ...(isJsonObject(pattern) ? Object.values(pattern) : [])]
      .filter((part) => typeof part === 'string')
      .join(' '),
  );
  return texts.join(', then ').slice(0, 300);
}

/** Older files have the two in one text. */
function pairOf(merge: MetadataValue): string[] {
  const pair = typeof merge === 'string' ? merge.split(' ') : merge;
  if (Array.isArray(pair) && pair.length === 2 && pair.every((part) => typeof part === 'string')) return pair;
  return fail('corrupt', `The vocabulary is damaged: the merge ${JSON.stringify(merge)} is no pair of tokens.`);
}

/** An earlier merge gives a higher score. */
function scoresByMerges(tokens: string[], merges: MetadataValue[]): number[] {
  const ranks = new Map<string, number>();
  for (const merge of merges) {
    const token = pairOf(merge).join('');
    if (!ranks.has(token)) ranks.set(token, ranks.size);
  }
  return tokens.map((token) => -(ranks.get(token) ?? -LOWEST_SCORE));
}

/** Throws unless all that the tokenizer does before its merges is to mark the spaces, and perhaps put one first. */
function addsSpaceBy({ normalizer, pre_tokenizer: rules }: Metadata, notes: Notes): boolean {
  let [addsSpace, marksSpaces] = [false, false];
  for (const step of [...stepsOf(normalizer), ...stepsOf(rules)]) {
    const isOfSpace = isJsonObject(step.pattern) && step.pattern.String === ' ';
    if (step.type === 'Prepend' && step.prepend === SPACE_MARK) addsSpace = true;
    else if (step.type === 'Replace' && isOfSpace && step.content === SPACE_MARK) marksSpaces = true;
    else if (step.type === 'Metaspace' && step.replacement === SPACE_MARK) {
      marksSpaces = true;
      addsSpace ||= step.prepend_scheme !== 'never' && step.add_prefix_space !== false;
      if (step.split !== false)
        notes.add('loss', 'llama.cpp does not cut text at each space first, so runs of spaces may get other tokens.');
      if (step.prepend_scheme === 'first')
        notes.add('info', 'llama.cpp puts a space after each special token in a text, and this tokenizer does not.');
      // Gemma splits at the spaces that it has already replaced.
    } else if (!(step.type === 'Split' && isOfSpace && marksSpaces))
      refuse(`The tokenizer has a step that llama.cpp lacks (${rulesText(step)})`);
  }
  return marksSpaces ? addsSpace : refuse("The tokenizer is neither byte-level nor SentencePiece's");
}
