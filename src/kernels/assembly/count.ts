// Counts bit patterns. Each loop loads the next turn's input before it stores, as a load that follows a store to an
// address that is not yet known has to wait for it. Those loads reach past the input, harmlessly.
import { COUNTERS, INPUT, TILE_CODES } from './memory';

/** Counts the 16 bits of a word that begin at `bit`. */
function countAt(word: u64, bit: u64): void {
  const place = usize(bit === 0 ? word << 2 : word >>> (bit - 2)) & 0x3fffc;
  store<u32>(place, load<u32>(place, COUNTERS) + 1, COUNTERS);
}

function countWord(word: u64, topsOnly: bool): void {
  if (!topsOnly) inline.always(countAt(word, 0));
  inline.always(countAt(word, 16));
  if (!topsOnly) inline.always(countAt(word, 32));
  inline.always(countAt(word, 48));
}

function countTwo(first: usize, second: usize): void {
  store<u32>(first << 2, load<u32>(first << 2, COUNTERS) + 1, COUNTERS);
  store<u32>(second << 2, load<u32>(second << 2, COUNTERS) + 1, COUNTERS);
}

/** The top 16 bits of the 8 float32 from `at` on. Beside the sums, loading each is quicker than cutting it out of a word. */
export function countEightTops(at: usize): void {
  const a = load<u16>(at, INPUT + 2);
  const b = load<u16>(at, INPUT + 6);
  const c = load<u16>(at, INPUT + 10);
  const d = load<u16>(at, INPUT + 14);
  const e = load<u16>(at, INPUT + 18);
  const f = load<u16>(at, INPUT + 22);
  const g = load<u16>(at, INPUT + 26);
  const h = load<u16>(at, INPUT + 30);
  inline.always(countTwo(a, b));
  inline.always(countTwo(c, d));
  inline.always(countTwo(e, f));
  inline.always(countTwo(g, h));
}

function countWords(bytes: usize, topsOnly: bool): void {
  let first = load<u64>(INPUT);
  let second = load<u64>(INPUT + 8);
  let third = load<u64>(INPUT + 16);
  let fourth = load<u64>(INPUT + 24);
  let at: usize = 0;
  for (; at + 32 <= bytes; at += 32) {
    const nextFirst = load<u64>(at, INPUT + 32);
    const nextSecond = load<u64>(at, INPUT + 40);
    const nextThird = load<u64>(at, INPUT + 48);
    const nextFourth = load<u64>(at, INPUT + 56);
    inline.always(countWord(first, topsOnly));
    inline.always(countWord(second, topsOnly));
    inline.always(countWord(third, topsOnly));
    inline.always(countWord(fourth, topsOnly));
    first = nextFirst;
    second = nextSecond;
    third = nextThird;
    fourth = nextFourth;
  }
  for (at += topsOnly ? 2 : 0; at < bytes; at += topsOnly ? 4 : 2) countAt(load<u16>(at, INPUT), 0);
}

export function countBytes(bytes: usize): void {
  for (let at: usize = 0; at < bytes; at++) inline.always(countAt(load<u8>(at, INPUT), 0));
}

export function countHalves(bytes: usize): void {
  inline.always(countWords(bytes, false));
}

/** Of each float32, the top 16 bits. */
export function countTops(bytes: usize): void {
  inline.always(countWords(bytes, true));
}

/** Lists the places of the counters that are not 0 in the tile of codes, and returns how many there are. */
export function listUsed(): usize {
  let filled: usize = 0;
  for (let base: usize = 0; base < 1 << 18; base += 64) {
    const early = v128.or(v128.load(base, COUNTERS), v128.load(base, COUNTERS + 16));
    const late = v128.or(v128.load(base, COUNTERS + 32), v128.load(base, COUNTERS + 48));
    if (!v128.any_true(v128.or(early, late))) continue;
    for (let at = base; at < base + 64; at += 4) {
      store<u32>(filled, u32(at >> 2), TILE_CODES);
      filled += usize(load<u32>(at, COUNTERS) !== 0) << 2;
    }
  }
  return filled >> 2;
}
