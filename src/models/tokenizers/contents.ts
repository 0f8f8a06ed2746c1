// Gathers what Transformers spreads over a tokenizer's files, in the spellings of all its releases.
import { isJsonObject, listOf, objectOf } from '../../codecs/text/json';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import type { SideFileContents } from '../side-files';

/** In a damaged file, the id may be NaN and the content empty. */
export type AddedToken = Metadata & { id: number; content: string };

/** A token is written as its text, or as an object with that text. */
export function contentOf(token: MetadataValue | undefined): string | undefined {
  const content = isJsonObject(token) ? token.content : token;
  return typeof content === 'string' ? content : undefined;
}

export function linesOf(text: MetadataValue | undefined): string[] | undefined {
  return typeof text === 'string' ? text.replace(/\r?\n$/, '').split(/\r?\n/) : undefined;
}

/** The merges in the text of a merges.txt. */
export function mergesIn(text: MetadataValue | undefined): string[] | undefined {
  return linesOf(text)?.filter((line) => line !== '' && !line.startsWith('#version'));
}

export function tokenizerSettings(files: SideFileContents): Metadata {
  return { ...objectOf(files.get('special_tokens_map.json')), ...objectOf(files.get('tokenizer_config.json')) };
}

/** Ids by token, a list of tokens, or Unigram's list of tokens with their scores. Undefined if no file has one. */
export function vocabularyIn(files: SideFileContents): MetadataValue | undefined {
  const { vocab } = objectOf(objectOf(files.get('tokenizer.json')).model);
  return vocab ?? files.get('vocab.json') ?? files.get('encoder.json') ?? linesOf(files.get('vocab.txt'));
}

/** For any of the forms of `vocabularyIn`. */
export function forEachToken(vocabulary: MetadataValue | undefined, visit: (token: string, id: number) => void): void {
  const ids = objectOf(vocabulary);
  for (const token in ids) if (typeof ids[token] === 'number') visit(token, ids[token]);
  for (const [id, entry] of listOf(vocabulary).entries()) {
    const token = Array.isArray(entry) ? entry[0] : entry;
    if (typeof token === 'string') visit(token, id);
  }
}

/** Three files can list them. Where they disagree on an id, the last entry counts: that of tokenizer_config.json. */
export function addedTokens(files: SideFileContents): AddedToken[] {
  const json = (name: string): Metadata => objectOf(files.get(name));
  const decoder = objectOf(json('tokenizer_config.json').added_tokens_decoder);
  const all: Metadata[] = [
    ...Object.entries(json('added_tokens.json')).map(([content, id]) => ({ id, content })),
    ...listOf(json('tokenizer.json').added_tokens).map(objectOf),
    ...Object.entries(decoder).map(([id, token]) => ({ ...objectOf(token), id: Number(id) })),
  ];
  return all.map((token) => ({
    ...token,
    id: typeof token.id === 'number' ? token.id : NaN,
    content: contentOf(token) ?? '',
  }));
}

/** The name of the chat template that is in this file, if it holds one. */
export function templateName(path: string): string | undefined {
  return path === 'chat_template.jinja' ? 'default' : /^additional_chat_templates\/(.+)\.jinja$/.exec(path)?.[1];
}

/**
 * By name, with `default` for the usual one. As in Transformers, any `.jinja` file replaces all the templates of
 * tokenizer_config.json. chat_template.json is the processor's, and counts only where the tokenizer has none.
 */
export function chatTemplates(files: SideFileContents): Map<string, string> {
  const templates = new Map<string, string>();
  for (const [path, text] of files) {
    const name = templateName(path);
    // Python reads every line ending as a line feed.
    if (name && typeof text === 'string') templates.set(name, text.replace(/\r\n?/g, '\n'));
  }
  if (templates.size > 0) return templates;

  const stated = tokenizerSettings(files).chat_template ?? objectOf(files.get('chat_template.json')).chat_template;
  const list = Array.isArray(stated) ? stated.map(objectOf) : [{ name: 'default', template: stated }];
  for (const { name, template } of list)
    if (typeof name === 'string' && typeof template === 'string') templates.set(name, template);
  return templates;
}
