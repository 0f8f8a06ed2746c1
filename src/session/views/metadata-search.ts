import type { MetadataValue } from '../../core/model/metadata';
import { isBranch, toRow } from './metadata';

export interface MetadataMatch {
  path: string[];
  text: string;
}

export interface MetadataMatches {
  /** Those that are exactly what was typed come first. */
  matches: MetadataMatch[];
  total: number;
}

/** Tokenizers write a space as one of these. */
const SPACE_MARKS = /[Ġ▁]/g;

/** The lists with an item for each token or merge. A place in one of them is not always an id. */
const OF_TOKENS =
  /^(tokenizer\.json\/(added_tokens|model\/(vocab|merges))|tokenizer_config\.json\/added_tokens_decoder|(tokenizer|spiece)\.model\/(tokens|scores)|tokenizer\.ggml\.(tokens|scores|token_type|merges)|(vocab|encoder|added_tokens)\.json|(vocab|merges)\.txt)$/;

/** Over keys and values, whatever their case. A number also finds the item of a list that has that position. */
export function searchMetadata(
  roots: [name: string[], root: MetadataValue][],
  typed: string,
  count: number,
  skipsTokens = false,
): MetadataMatches {
  const plain = (text: string): string => text.replace(SPACE_MARKS, ' ').toLowerCase();
  const wanted = plain(typed);
  // Exact matches first, then those that differ in case or spaces, then partial ones.
  const ranks: MetadataMatch[][] = [[], [], []];
  let total = 0;
  const rankOf = (text: string): number => {
    const own = plain(text);
    return text === typed ? 0 : own.trim() === wanted.trim() && wanted.trim() !== '' ? 1 : own.includes(wanted) ? 2 : 3;
  };
  const visit = (parent: MetadataValue, path: string[]): void => {
    if (!isBranch(parent) || (skipsTokens && path.length <= 3 && OF_TOKENS.test(path.join('/')))) return;
    const isList = Array.isArray(parent);
    const take = (key: string, value: MetadataValue): void => {
      const ofValue = isBranch(value) ? 3 : rankOf(typeof value === 'number' ? toRow(key, value).text : String(value));
      const rank = Math.min(isList ? (key === typed.trim() ? 1 : 3) : rankOf(key), ofValue);
      total += Number(rank < 3);
      if (rank < 3 && ranks[rank].length < count)
        ranks[rank].push({ path: [...path, key], text: toRow(key, value).text });
      if (isBranch(value)) visit(value, [...path, key]);
    };
    if (Array.isArray(parent)) parent.forEach((item, index) => take(String(index), item));
    else for (const key of Object.keys(parent)) take(key, parent[key]);
  };
  for (const [name, root] of roots) visit(root, name);
  return { matches: ranks.flat().slice(0, count), total };
}
