// Finds tokens as people type them, and shows how a text is cut.
import { fail, toProblem } from '../../core/model/problem';
import { folded } from '../../core/text/filter-terms';
import { isNamedForTokens, tokenAxis } from '../../models/vocabulary';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { tokenListOf, type TokenList } from './token-list';
import type { Token, TokenSearch } from './types';

export { vocabularySource } from './token-list';

const MAX_CUT_CHARACTERS = 10_000;
const INPUT_EMBEDDING = /embed|embd|\bwte\b|\bshared\b/i;

export async function findTokens(checkpoint: OpenCheckpoint, typed: string, count: number): Promise<TokenSearch> {
  const list =
    (await tokenListOf(checkpoint)) ??
    fail(
      'missing-file',
      `${checkpoint.found.name} has no tokenizer beside it. Open the folder that has its tokenizer.json.`,
    );
  const tokenOf = (id: number): Token => ({ id, text: list.texts[id], stored: list.stored[id] });
  const ids = matching(list, typed);
  const found = {
    source: list.source,
    matches: ids.slice(0, count).map(tokenOf),
    total: ids.length,
    embedding: embeddingOf(checkpoint, list.stored.length),
  };
  try {
    if (typed.length > MAX_CUT_CHARACTERS) fail('limit', 'A text of over 10,000 characters is not cut into tokens.');
    return { ...found, cut: list.encode(typed).map(tokenOf) };
  } catch (thrown) {
    return { ...found, whyUncut: toProblem(thrown, list.source).message };
  }
}

/** Exact, then equal but for case and outer spaces, then by their start, then anywhere. Shorter ones come first. */
function matching({ texts, stored, plain }: TokenList, typed: string): number[] {
  // A line break cannot be typed into a field.
  const unescaped = typed.replaceAll('\\n', '\n').replaceAll('\\t', '\t');
  const [exact, wanted] = [typed.normalize('NFC'), folded(typed)];
  const word = wanted.trim();
  const id = /^\d+$/.test(word) ? Number(word) : -1;
  const ranks: number[][] = [[], [], [], [], []];
  plain.forEach((own, at) => {
    if (texts[at] === exact || texts[at] === unescaped) ranks[0].push(at);
    else if (at === id || stored[at] === typed) ranks[1].push(at);
    else if (word !== '' && own.trim() === word) ranks[2].push(at);
    else if (own.includes(wanted)) ranks[own.trimStart().startsWith(word) ? 3 : 4].push(at);
  });
  return ranks.flatMap((ids) => ids.sort((a, b) => plain[a].length - plain[b].length));
}

/** An optimizer's moments have the same shape, and longer names. */
function embeddingOf({ weights }: OpenCheckpoint, size: number): TokenSearch['embedding'] {
  const rank = (name: string): number => (!isNamedForTokens(name) ? 2 : INPUT_EMBEDDING.test(name) ? 0 : 1);
  return weights
    .flatMap(({ tensor: { name, shape } }) => {
      const axis = shape.length === 2 ? tokenAxis(name, [...shape], { size }) : -1;
      return axis < 0 ? [] : { name, axis, rows: shape[axis] };
    })
    .sort((a, b) => rank(a.name) - rank(b.name) || a.name.length - b.name.length)
    .at(0);
}
