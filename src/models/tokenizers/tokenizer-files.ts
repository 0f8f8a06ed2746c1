// Reads what a model's folder says of its tokenizer.
import { isJsonObject, parseJson, parsePythonJson } from '../../codecs/text/json';
import { readTextFile, textPages } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { PRE_TOKENIZERS } from './pre-tokenizers';
import { isSentencePiece, readSentencePiece, type SentencePieceModel } from './sentencepiece';

export interface TokenizerFiles {
  /** tokenizer.json, or the same made of older files. Without it there are `pieces`. */
  tokenizer?: Metadata;
  pieces?: SentencePieceModel;
  /** tokenizer_config.json, over special_tokens_map.json. */
  settings: Metadata;
  /** added_tokens.json. */
  added: Metadata;
  generation: Metadata;
  /** By name. The main one is `default`. */
  templates: Map<string, string>;
}

/** The tokenizers that can be saved as vocab.json and merges.txt, with the rules that their classes have. */
const CLASS_RULES: Record<string, string> = { Qwen2Tokenizer: 'qwen2', GPT2Tokenizer: 'gpt-2' };

/** `need` begins the message for a folder without a tokenizer, and says what one is needed for. */
export async function readTokenizerFiles(files: Map<string, ByteSource>, need: string): Promise<TokenizerFiles> {
  const json = async (name: string): Promise<Metadata | undefined> => {
    const file = files.get(name);
    const value =
      file &&
      (name === 'tokenizer.json'
        ? parseJson(await withoutIndents(file), file.path)
        : parsePythonJson(await readTextFile(file), file.path));
    return !file || isJsonObject(value)
      ? (value as Metadata | undefined)
      : fail('corrupt', `${file.path} is damaged: it is not a JSON object.`);
  };
  const settings = { ...(await json('special_tokens_map.json')), ...(await json('tokenizer_config.json')) };
  const [model, merges] = [files.get('tokenizer.model'), files.get('merges.txt')];
  const pieces = model && (await isSentencePiece(model)) ? await readSentencePiece(model) : undefined;
  let tokenizer = await json('tokenizer.json');
  const vocab = tokenizer || pieces ? undefined : await json('vocab.json');
  if (vocab && merges) tokenizer = tokenizerOfClass(settings, vocab, await readTextFile(merges));
  if (!tokenizer && !pieces)
    fail(
      'missing-file',
      `${need}, and there is no tokenizer.json or SentencePiece tokenizer.model beside the weights. Copy the model's there, and open the whole folder.`,
    );

  const templates = new Map<string, string>();
  for (const stated of [(await json('chat_template.json'))?.chat_template, settings.chat_template]) {
    const list = Array.isArray(stated) ? stated.filter(isJsonObject) : [{ name: 'default', template: stated }];
    for (const { name, template } of list)
      if (typeof name === 'string' && typeof template === 'string') templates.set(name, template);
  }
  for (const [path, file] of files) {
    const name =
      path === 'chat_template.jinja' ? 'default' : /^additional_chat_templates\/(.+)\.jinja$/.exec(path)?.[1];
    // Python reads every ending of a line as a line feed.
    if (name) templates.set(name, (await readTextFile(file)).replace(/\r\n?/g, '\n'));
  }
  const [added = {}, generation = {}] = [await json('added_tokens.json'), await json('generation_config.json')];
  return { tokenizer, pieces, settings, added, generation, templates };
}

/** Two thirds of a large tokenizer.json are indents, which would take over 100 MB to hold. */
async function withoutIndents(file: ByteSource): Promise<string> {
  checkLimit('headerBytes', file.size, file.path);
  const pages: string[] = [];
  for await (const { lines } of textPages(file)) pages.push(lines.map((line) => line.trimStart()).join(''));
  return pages.join('');
}

function tokenizerOfClass(settings: Metadata, vocab: Metadata, merges: string): Metadata {
  const className = typeof settings.tokenizer_class === 'string' ? settings.tokenizer_class.replace(/Fast$/, '') : '';
  const name = CLASS_RULES[className];
  const { patterns } =
    PRE_TOKENIZERS.find(({ names }) => names.includes(name)) ??
    fail(
      'unsupported',
      'vocab.json does not say how text is cut into words. Save the tokenizer with a tokenizer.json.',
    );
  const splits = patterns.map((Regex) => ({ type: 'Split', pattern: { Regex }, behavior: 'Isolated' }));
  const last = { type: 'ByteLevel', use_regex: false, add_prefix_space: settings.add_prefix_space ?? false };
  return {
    normalizer: name === 'qwen2' ? { type: 'NFC' } : null,
    pre_tokenizer: { type: 'Sequence', pretokenizers: [...splits, last] },
    model: { type: 'BPE', vocab, merges: merges.split(/\r?\n/).filter((line) => line && !line.startsWith('#version')) },
  };
}
