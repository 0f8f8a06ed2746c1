// Text to ids, and tokens as people read them, from tokenizer.json, tokenizer.model or a GGUF's metadata.
import { listOf, objectOf } from '../../codecs/text/json';
import type { ByteSource } from '../../core/io/byte-source';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { contentOf, forEachToken, type AddedToken } from './contents';
import { encodePieces, MATCHED_WHOLE } from './encode-pieces';
import { encodeByRules } from './encode-rules';
import { byteLevelRules, preTokenizerNamed, stepsOf } from './pre-tokenizers';
import { readableToken } from './readable';
import { TOKEN_TYPES } from './sentencepiece';
import { readTokenizerFiles, type TokenizerFiles } from './tokenizer-files';

export interface Tokenizer {
  /** As the vocabulary spells them, by id. It has holes where no token has the id. */
  tokens: string[];
  /** A token as people read it, such as " the" for "Ġthe". A byte that is no whole character is "<0xE6>". */
  read(this: void, id: number): string | undefined;
  /** With the special tokens that go around a text, unless it is `bare`. Throws for rules that it does not know. */
  encode(text: string, options?: { bare?: boolean }): number[];
}

/** A GGUF's own, or else that of the side files, which are given by name. Throws if there is none. */
export async function readTokenizer(metadata: Metadata, files: Map<string, ByteSource>): Promise<Tokenizer> {
  if (Array.isArray(metadata['tokenizer.ggml.tokens'])) return ofGguf(metadata);
  const found = await readTokenizerFiles(files, 'The text has to be cut into tokens');
  return found.tokenizer ? ofJson(found.tokenizer, found) : ofPieces(found);
}

interface Parts {
  tokens: string[];
  /** The ids of those that are matched whole, and spelled as they are. */
  added: Set<number>;
  isByteLevel: boolean;
  /** The ids before and after a text, where `encode` does not put them itself. */
  around?: [number[], number[]];
  encode(this: void, text: string, bare: boolean): number[];
}

function assemble({ tokens, added, isByteLevel, around = [[], []], encode }: Parts): Tokenizer {
  return {
    tokens,
    read: (id) => (id in tokens ? readableToken(tokens[id], isByteLevel && !added.has(id)) : undefined),
    encode: (text, { bare = false } = {}) =>
      bare ? encode(text, true) : [...around[0], ...encode(text, false), ...around[1]],
  };
}

function addedById({ added }: TokenizerFiles): Map<number, AddedToken> {
  return new Map(added.filter(({ id, content }) => isId(id) && content !== '').map((token) => [token.id, token]));
}

function isId(id: MetadataValue | undefined): id is number {
  return typeof id === 'number' && Number.isInteger(id) && id >= 0 && id < 2 ** 24;
}

function aroundBy(settings: Metadata, tokens: string[], defaults: Metadata): [number[], number[]] {
  const ids = (kind: string): number[] => {
    const text = contentOf(settings[`${kind}_token`] ?? defaults[`${kind}_token`]);
    const id = text === undefined ? -1 : tokens.indexOf(text);
    return (settings[`add_${kind}_token`] ?? defaults[`add_${kind}_token`]) === true && id >= 0 ? [id] : [];
  };
  return [ids('bos'), ids('eos')];
}

function ofJson(rules: Metadata, files: TokenizerFiles): Tokenizer {
  const tokens: string[] = [];
  forEachToken(objectOf(rules.model).vocab, (token, id) => {
    if (isId(id)) tokens[id] = token;
  });
  const added = addedById(files);
  for (const [id, { content }] of added) tokens[id] = content;
  if (tokens.length === 0) fail('corrupt', 'No tokens were found in tokenizer.json.');
  return assemble({
    tokens,
    added: new Set(added.keys()),
    isByteLevel: stepsOf(rules.pre_tokenizer).some(({ type }) => type === 'ByteLevel'),
    around: 'post_processor' in rules ? undefined : aroundBy(files.settings, tokens, {}),
    encode: (text, bare) => encodeByRules({ ...rules, added_tokens: [...added.values()] }, text, bare),
  });
}

function ofPieces(files: TokenizerFiles): Tokenizer {
  const pieces = files.pieces ?? fail('missing-file', 'There is no tokenizer.');
  const { tokens, types, algorithm, normalization } = pieces;
  for (const [id, { content }] of addedById(files)) [tokens[id], types[id]] = [content, TOKEN_TYPES.userDefined];
  const addsSpace = pieces.addsSpace && files.settings.add_prefix_space !== false;
  const bos = tokens.includes('<bos>') ? '<bos>' : '<s>';
  return assemble({
    tokens,
    added: new Set(),
    isByteLevel: false,
    around: aroundBy(files.settings, tokens, { add_bos_token: true, bos_token: bos, eos_token: '</s>' }),
    encode(text) {
      if (algorithm !== 'bpe') refuse(`tokenizer.model is of the type ${algorithm}`);
      if (normalization !== undefined) refuse(`tokenizer.model rewrites characters by the rule ${normalization}`);
      const spaced = pieces.removesExtraSpaces ? text.replace(/^ +| +$| +(?= )/g, '') : text;
      return encodePieces({ ...pieces, addsSpace }, spaced);
    },
  });
}

function refuse(what: string): never {
  return fail('unsupported', `${what}, which is not supported, so the text cannot be cut into tokens.`);
}

/** The defaults are llama.cpp's. */
function ofGguf(metadata: Metadata): Tokenizer {
  const value = (key: string): MetadataValue | undefined => metadata[`tokenizer.ggml.${key}`];
  const [model, pre] = [value('model'), value('pre') ?? 'default'];
  const tokens = listOf(value('tokens')).map(String);
  const types = tokens.map((_, id) => Number(listOf(value('token_type'))[id] ?? TOKEN_TYPES.normal));
  const added = new Set([...types.keys()].filter((id) => MATCHED_WHOLE.includes(types[id])));
  const known = preTokenizerNamed(pre);
  const special = (kind: string, isAdded: boolean, usual: number): number[] => {
    const id = value(`${kind}_token_id`) ?? (model === 'llama' ? usual : undefined);
    return (value(`add_${kind}_token`) ?? isAdded) === true && isId(id) ? [id] : [];
  };
  return assemble({
    tokens,
    added,
    isByteLevel: model === 'gpt2',
    around: [special('bos', model === 'llama' || known?.ignoresMerges === true, 1), special('eos', false, 2)],
    encode(text) {
      const scores = listOf(value('scores')).map(Number);
      if (model === 'llama')
        return encodePieces({ tokens, types, scores, addsSpace: value('add_space_prefix') !== false }, text);
      if (model !== 'gpt2') refuse(`tokenizer.ggml.model is ${JSON.stringify(model ?? null)}`);
      if (!known) refuse(`tokenizer.ggml.pre is ${JSON.stringify(pre)}`);
      const rules: Metadata = {
        added_tokens: [...added].map((id) => ({ id, content: tokens[id], normalized: false })),
        pre_tokenizer: byteLevelRules(known),
        model: {
          type: 'BPE',
          vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
          merges: listOf(value('merges')),
          ignore_merges: known.ignoresMerges,
        },
      };
      return encodeByRules(rules, text, true);
    },
  });
}
