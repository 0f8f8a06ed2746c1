// Unicode's collation with numbers in order. Starting `Intl.Collator` takes a fifth of a short command's time, and nearly
// all names are ASCII, so those are ordered here in the same way.

/** Printable ASCII in collation order. A capital ranks as its small letter, and every digit as 0. */
const ORDER = ' _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$0abcdefghijklmnopqrstuvwxyz';
const DIGIT = ORDER.indexOf('0');
const RANKS = Int8Array.from({ length: 128 }, (_, code) =>
  ORDER.indexOf(String.fromCharCode(code).toLowerCase().replace(/\d/, '0')),
);

let collator: Intl.Collator | undefined;

/** Natural order: `layer2` comes before `layer10`. */
export function compareNames(a: string, b: string): number {
  const order = compareAscii(a, b) || (collator ??= new Intl.Collator('en', { numeric: true })).compare(a, b);
  return order || (a < b ? -1 : a > b ? 1 : 0);
}

/** Negative past the end, and for what is not printable ASCII. */
function rankAt(text: string, at: number): number {
  return at < text.length ? (RANKS[text.charCodeAt(at)] ?? -1) : -1;
}

/** How much plain text both begin with, short of a number that may go on. */
function sharedStart(a: string, b: string): number {
  let shared = 0;
  for (let at = 0, end = Math.min(a.length, b.length); at < end; at++) {
    const code = a.charCodeAt(at);
    if (code !== b.charCodeAt(at) || code < 32 || code > 126) break;
    if (code < 48 || code > 57) shared = at + 1;
  }
  return shared;
}

/** 0 where it cannot tell: the names differ only in case or leading zeros, or in other characters. */
function compareAscii(a: string, b: string): number {
  let i = sharedStart(a, b);
  let j = i;
  while (i < a.length && j < b.length) {
    const rank = rankAt(a, i);
    const other = rankAt(b, j);
    if (rank < 0 || other < 0) return 0;
    if (rank !== other) return rank - other;
    if (rank !== DIGIT) {
      i++;
      j++;
      continue;
    }
    let x = 0;
    let y = 0;
    while (rankAt(a, i) === DIGIT) x = 10 * x + a.charCodeAt(i++) - 48;
    while (rankAt(b, j) === DIGIT) y = 10 * y + b.charCodeAt(j++) - 48;
    // Other scripts have digits too, which would carry the number on.
    const cutOff = (i < a.length && rankAt(a, i) < 0) || (j < b.length && rankAt(b, j) < 0);
    if (cutOff || Math.max(x, y) > Number.MAX_SAFE_INTEGER) return 0;
    if (x !== y) return x - y;
  }
  return Number(rankAt(a, i) >= 0) - Number(rankAt(b, j) >= 0);
}
