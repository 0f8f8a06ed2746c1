// SentencePiece's BPE, which has scores in place of a list of merges.
import { encodeText } from '../../core/io/bytes';
import { byteToken, SPACE_MARK } from './readable';
import { TOKEN_TYPES, type SentencePieceModel } from './sentencepiece';

type Pieces = Pick<SentencePieceModel, 'tokens' | 'types' | 'scores' | 'addsSpace'>;

export const MATCHED_WHOLE: number[] = [TOKEN_TYPES.unknown, TOKEN_TYPES.control, TOKEN_TYPES.userDefined];

export function encodePieces({ tokens, types, scores, addsSpace }: Pieces, text: string): number[] {
  const mark = (some: string): string => some.replaceAll(' ', SPACE_MARK);
  const [ids, whole] = [new Map<string, number>(), new Map<string, number>()];
  tokens.forEach((token, id) => {
    if (!MATCHED_WHOLE.includes(types[id])) ids.set(token, id);
    else if (token !== '' && mark(text).includes(mark(token))) whole.set(mark(token), id);
  });
  const scoreOf = (token: string): number => {
    const id = ids.get(token);
    return id === undefined || types[id] === TOKEN_TYPES.unused ? -Infinity : (scores[id] ?? 0);
  };
  const spelledOut = (piece: string): number[] =>
    [...encodeText(piece)].map((byte) => ids.get(byteToken(byte)) ?? types.indexOf(TOKEN_TYPES.unknown));
  const longestFirst = [...whole.keys()].toSorted((a, b) => b.length - a.length);
  const escaped = longestFirst.map((token) => token.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const parts = whole.size > 0 ? mark(text).split(new RegExp(`(${escaped.join('|')})`)) : [mark(text)];
  return parts.flatMap((part, at) => {
    if (part === '' || whole.has(part)) return whole.get(part) ?? [];
    const pieces = joinPieces(Array.from(addsSpace && at === 0 ? SPACE_MARK + part : part), scoreOf);
    return pieces.flatMap((piece) => ids.get(piece) ?? spelledOut(piece));
  });
}

/** Joins the two neighbours that make the token with the highest score, until none make one. */
function joinPieces(pieces: string[], scoreOf: (token: string) => number): string[] {
  const scoreAt = (at: number): number => (at + 1 < pieces.length ? scoreOf(pieces[at] + pieces[at + 1]) : -Infinity);
  const scores = pieces.map((_, at) => scoreAt(at));
  for (;;) {
    let best = 0;
    for (let at = 1; at < scores.length; at++) if (scores[at] > scores[best]) best = at;
    if (!(scores[best] > -Infinity)) return pieces;
    pieces.splice(best, 2, pieces[best] + pieces[best + 1]);
    scores.splice(best, 2, scoreAt(best));
    if (best > 0) scores[best - 1] = scoreAt(best - 1);
  }
}
