// A model's tokenizer as GGUF's keys: the vocabulary with its added tokens, the special ids and the chat templates.
import { isJsonObject } from '../../codecs/text/json';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { grouped, listed } from '../../core/text/humanize';
import { bool, numbers, text, texts, uint32, type Key, type Keys } from '../../formats/gguf/keys';
import { contentOf, type AddedToken } from '../../models/tokenizers/contents';
import { stepsOf } from '../../models/tokenizers/pre-tokenizers';
import { SPACE_MARK } from '../../models/tokenizers/readable';
import { TOKEN_TYPES } from '../../models/tokenizers/sentencepiece';
import type { Notes } from '../notes';
import type { TokenizerFiles } from '../../models/tokenizers/tokenizer-files';
import { vocabularyOfJson, vocabularyOfPieces, type Vocabulary } from './vocabulary';

/** GGUF's names for the special tokens, by Transformers'. */
const SPECIAL_TOKENS = { bos: 'bos', eos: 'eos', unk: 'unknown', pad: 'padding' };
/** llama.cpp stops at these, whatever the keys say. */
const KNOWN_STOPS = /^(<\|(eot_id|eom_id|im_end|end|endoftext|end_of_text)\|>|<end_of_turn>|<EOT>)$/;
/** For a model that has Phi-3 in its name, llama.cpp strips the spaces after special tokens, and fails without these. */
const PHI_TOKENS = ['<unk>', '<s>', '</s>', '<|endoftext|>'];
const UNUSED_SCORE = -10000;

interface Model {
  title: string;
  /** Of the embedding. */
  rows: number;
  /** Those that may give the special ids. The first to have one counts. */
  configs: Metadata[];
}

export function tokenizerKeys(files: TokenizerFiles, model: Model, notes: Notes): Keys {
  const { tokenizer, pieces, settings, templates } = files;
  const vocabulary =
    pieces && !tokenizer ? vocabularyOfPieces(pieces, settings) : vocabularyOfJson(tokenizer ?? {}, pieces, notes);
  const added = addedById(files);
  complete(vocabulary, added, model.rows, notes);
  const { tokens, types, scores } = vocabulary;
  const seen = new Set<string>();
  const repeated = tokens.find((token) => seen.size === seen.add(token).size);
  if (repeated !== undefined)
    fail('unsupported', `The token ${JSON.stringify(repeated)} has two ids, and llama.cpp loads no such vocabulary.`);

  const stripping = [...added.values()].filter(({ lstrip, rstrip }) => lstrip || rstrip).map(({ content }) => content);
  const isPhi = model.title === 'Phi 3' && stripping.length > 0 && PHI_TOKENS.every((token) => tokens.includes(token));
  if (stripping.length > 0 && !isPhi)
    notes.add('loss', `llama.cpp keeps the spaces beside ${listed(stripping, 3)}, which this tokenizer strips.`);

  const own: Record<string, Key> = {
    ...vocabulary.keys,
    tokens: texts(tokens),
    token_type: numbers('int32', types),
    ...(scores && { scores: numbers('float32', scores) }),
    ...specialKeys(files, vocabulary, model, notes),
  };
  const keys: Keys = new Map([['general.name', text(isPhi ? 'Phi-3' : model.title)]]);
  for (const [name, key] of Object.entries(own)) keys.set(`tokenizer.ggml.${name}`, key);
  const others: string[] = [];
  for (const [name, template] of templates) {
    if (name !== 'default') others.push(name.replace(/\W/g, '_'));
    keys.set(`tokenizer.chat_template${name === 'default' ? '' : `.${others.at(-1)}`}`, text(template));
  }
  if (others.length > 0) keys.set('tokenizer.chat_templates', texts(others));
  return keys;
}

/** By id. `special` is also set for those that the settings name. */
function addedById({ settings, added }: TokenizerFiles): Map<number, AddedToken> {
  const damaged = added.find(({ id, content }) => !Number.isInteger(id) || id < 0 || content === '');
  if (damaged)
    fail('corrupt', `The tokenizer is damaged: the added token ${JSON.stringify(damaged)} lacks a text or an id.`);
  const special = new Set(
    [...Object.keys(SPECIAL_TOKENS).map((kind) => `${kind}_token`), 'additional_special_tokens', 'extra_special_tokens']
      .flatMap((key) => settings[key])
      .map(contentOf),
  );
  return new Map(
    added.map((token) => [token.id, { ...token, special: token.special === true || special.has(token.content) }]),
  );
}

/** Puts the added tokens in, and gives each row of the embedding a token. */
function complete(
  { tokens, types, scores }: Vocabulary,
  added: Map<number, AddedToken>,
  rows: number,
  notes: Notes,
): void {
  if (tokens.some((_, id) => id >= rows && !added.has(id)))
    fail(
      'index-mismatch',
      `The tokenizer has ${grouped(tokens.length)} tokens, and the model only ${grouped(rows)}. It may be another model's.`,
    );
  const rowless = [...added].filter(([id]) => id >= rows).map(([, { content }]) => content);
  if (rowless.length > 0)
    notes.add('loss', `Tokens that the embedding has no row for are left out: ${listed(rowless, 3)}.`);
  for (const list of [tokens, types, scores ?? []]) list.length = rows;
  for (let id = 0; id < rows; id++) {
    const token = added.get(id);
    if (token) {
      tokens[id] = token.content;
      const isControl = token.special || /^<[|\uff5c].*[|\uff5c]>$/.test(token.content);
      if (types[id] !== TOKEN_TYPES.unknown) types[id] = isControl ? TOKEN_TYPES.control : TOKEN_TYPES.userDefined;
    } else if (!(id in tokens)) [tokens[id], types[id]] = [`[PAD${id}]`, TOKEN_TYPES.unused];
    if (!scores) continue;
    scores[id] ??= UNUSED_SCORE;
    // llama.cpp looks for these in the text before it marks the spaces.
    if (types[id] === TOKEN_TYPES.userDefined) tokens[id] = tokens[id].replaceAll(SPACE_MARK, ' ');
  }
}

function specialKeys(
  files: TokenizerFiles,
  { tokens, scores }: Vocabulary,
  { configs }: Model,
  notes: Notes,
): Record<string, Key> {
  const { settings, generation, tokenizer } = files;
  const idsIn = (config: Metadata, kind: string): number[] =>
    [config[`${kind}_token_id`]].flat().filter((id): id is number => typeof id === 'number' && id in tokens);
  const ids = new Map<string, number>();
  for (const [kind, name] of Object.entries(SPECIAL_TOKENS)) {
    const named = tokens.indexOf(contentOf(settings[`${kind}_token`]) ?? '');
    const id = named >= 0 ? named : [...configs, generation].flatMap((config) => idsIn(config, kind)).at(0);
    if (id !== undefined) ids.set(name, id);
  }

  const stops = [generation, ...configs].map((config) => idsIn(config, 'eos')).find(({ length }) => length > 0);
  const further = [...new Set(stops)].filter((id) => id !== ids.get('eos') && !KNOWN_STOPS.test(tokens[id]));
  for (const [at, id] of further.slice(0, 2).entries()) ids.set(at === 0 ? 'eot' : 'eom', id);
  const lost = further.slice(2).map((id) => tokens[id]);
  if (lost.length > 0)
    notes.add('loss', `GGUF has room for three stop tokens, so llama.cpp will not stop at ${listed(lost, 3)}.`);

  const around = tokensAround(tokenizer);
  const adds = (kind: 'bos' | 'eos'): Key => {
    const stated = around?.[kind];
    if (!stated) return bool((settings[`add_${kind}_token`] ?? (kind === 'bos' && !!scores)) === true && ids.has(kind));
    if (stated.length === 1 && !ids.has(kind) && tokens.includes(stated[0])) ids.set(kind, tokens.indexOf(stated[0]));
    const isOwn = stated.length === 1 && stated[0] === tokens[ids.get(kind) ?? -1];
    if (stated.length > 0 && !isOwn)
      notes.add(
        'loss',
        `The tokenizer puts ${listed(stated)} ${kind === 'bos' ? 'before' : 'after'} a text, and llama.cpp will not.`,
      );
    return bool(isOwn);
  };
  const keys: Record<string, Key> = { add_bos_token: adds('bos'), add_eos_token: adds('eos') };
  for (const [name, id] of ids) keys[`${name}_token_id`] = uint32(id);
  return keys;
}

/** What the post-processor's template puts before and after a text. Undefined if there is no template. */
function tokensAround(tokenizer: Metadata | undefined): { bos: string[]; eos: string[] } | undefined {
  const items = stepsOf(tokenizer?.post_processor).find(({ type }) => type === 'TemplateProcessing')?.single;
  if (!Array.isArray(items)) return undefined;
  const names = items
    .filter(isJsonObject)
    .map(({ SpecialToken: token }) => (isJsonObject(token) ? contentOf(token.id) : undefined));
  const at = names.indexOf(undefined);
  const present = (some: typeof names): string[] => some.filter((name) => name !== undefined);
  return { bos: present(names.slice(0, at)), eos: present(names.slice(at + 1)) };
}
