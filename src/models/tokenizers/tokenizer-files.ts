// Reads what a model's folder says of its tokenizer.
import { objectOf } from '../../codecs/text/json';
import { readTextFile, textPages } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import { checkLimit } from '../../core/model/limits';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import { jsonObjectIn, readTextOrJson, type SideFileContents } from '../side-files';
import { addedTokens, chatTemplates, mergesIn, templateName, tokenizerSettings, type AddedToken } from './contents';
import { byteLevelRules, preTokenizerNamed } from './pre-tokenizers';
import { isSentencePiece, readSentencePiece, type SentencePieceModel } from './sentencepiece';

export interface TokenizerFiles {
  /** tokenizer.json, or the same made of older files. Without it there are `pieces`. */
  tokenizer?: Metadata;
  pieces?: SentencePieceModel;
  settings: Metadata;
  added: AddedToken[];
  generation: Metadata;
  templates: Map<string, string>;
}

const SMALL_FILES = /^(special_tokens_map|tokenizer_config|added_tokens|chat_template|generation_config)\.json$/;

/** The tokenizers that can be saved as vocab.json and merges.txt, with the rules that their classes have. */
const CLASS_RULES: Record<string, string> = { Qwen2Tokenizer: 'qwen2', GPT2Tokenizer: 'gpt-2' };

/** `need` begins the message for a folder without a tokenizer, and says what one is needed for. */
export async function readTokenizerFiles(files: Map<string, ByteSource>, need: string): Promise<TokenizerFiles> {
  const contents: SideFileContents = new Map();
  for (const [name, file] of files)
    if (SMALL_FILES.test(name) || templateName(name)) contents.set(name, await readTextOrJson(name, file));
  const settings = tokenizerSettings(contents);

  const [json, model, vocab, merges] = ['tokenizer.json', 'tokenizer.model', 'vocab.json', 'merges.txt'].map((name) =>
    files.get(name),
  );
  const pieces = model && (await isSentencePiece(model)) ? await readSentencePiece(model) : undefined;
  let tokenizer = json && jsonObjectIn(await withoutIndents(json), json.path);
  if (tokenizer) contents.set('tokenizer.json', tokenizer);
  else if (!pieces && vocab && merges)
    tokenizer = tokenizerOfClass(
      settings,
      jsonObjectIn(await readTextFile(vocab), vocab.path),
      await readTextFile(merges),
    );
  else if (!pieces)
    fail(
      'missing-file',
      `${need}, and there is no tokenizer.json or SentencePiece tokenizer.model beside the weights. Copy the model's there, and open the whole folder.`,
    );

  const generation = objectOf(contents.get('generation_config.json'));
  return { tokenizer, pieces, settings, generation, added: addedTokens(contents), templates: chatTemplates(contents) };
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
  const known =
    preTokenizerNamed(name) ??
    fail(
      'unsupported',
      'vocab.json does not say how text is cut into words. Save the tokenizer with a tokenizer.json.',
    );
  return {
    normalizer: name === 'qwen2' ? { type: 'NFC' } : null,
    pre_tokenizer: byteLevelRules(known, Boolean(settings.add_prefix_space)),
    model: { type: 'BPE', vocab, merges: mergesIn(merges) ?? [] },
  };
}
