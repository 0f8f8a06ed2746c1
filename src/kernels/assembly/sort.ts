import { INPUT, SECOND_INPUT, TABLES } from './memory';

/** After the CRC tables: 256 counters for each byte of a key. */
const PLACES: usize = TABLES + (1 << 14);
/** Up to here a network is quicker than going through the counters. */
const MAX_NETWORK_BYTES: usize = 8192;

/** Sorts float32 values. NaNs end up at either end, by their sign. */
export function sortFloat32(bytes: usize): void {
  flipNegatives(bytes);
  if (bytes <= MAX_NETWORK_BYTES) sortByNetwork(bytes);
  else sortByRadix(bytes);
  flipNegatives(bytes);
}

/** So that the bits, as a signed number, are in the order of the values. It is its own inverse. */
function flipNegatives(bytes: usize): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const bits = v128.load(at, INPUT);
    v128.store(at, v128.xor(bits, i32x4.shr_u(i32x4.shr_s(bits, 31), 1)), INPUT);
  }
}

/** Batcher's bitonic sort, of the keys and as many of the greatest as make up a power of two. */
function sortByNetwork(bytes: usize): void {
  let padded: usize = 16;
  while (padded < bytes) padded <<= 1;
  for (let at = bytes; at < padded; at += 4) store<i32>(at, i32.MAX_VALUE, INPUT);
  for (let at: usize = 0; at < padded; at += 16) {
    const pairs = inline.always(orderNeighbours(v128.load(at, INPUT)));
    const halves = inline.always(orderHalves(pairs, inline.always(reversed(pairs))));
    v128.store(at, inline.always(orderNeighbours(halves)), INPUT);
  }
  for (let run: usize = 32; run <= padded; run <<= 1) {
    for (let start: usize = 0; start < padded; start += run) {
      for (let low = start, high = start + run - 16; low < high; low += 16, high -= 16) {
        const a = v128.load(low, INPUT);
        const b = inline.always(reversed(v128.load(high, INPUT)));
        v128.store(low, i32x4.min_s(a, b), INPUT);
        v128.store(high, inline.always(reversed(i32x4.max_s(a, b))), INPUT);
      }
    }
    for (let gap = run >> 2; gap >= 16; gap >>= 1) {
      for (let low: usize = 0; low < padded; low = (low + gap + 16) & ~gap) {
        const a = v128.load(low, INPUT);
        const b = v128.load(low + gap, INPUT);
        v128.store(low, i32x4.min_s(a, b), INPUT);
        v128.store(low + gap, i32x4.max_s(a, b), INPUT);
      }
    }
    for (let at: usize = 0; at < padded; at += 16) {
      const keys = v128.load(at, INPUT);
      const halves = inline.always(orderHalves(keys, i32x4.shuffle(keys, keys, 2, 3, 0, 1)));
      v128.store(at, inline.always(orderNeighbours(halves)), INPUT);
    }
  }
}

function reversed(keys: v128): v128 {
  return i32x4.shuffle(keys, keys, 3, 2, 1, 0);
}

function orderHalves(keys: v128, partners: v128): v128 {
  return i32x4.shuffle(i32x4.min_s(keys, partners), i32x4.max_s(keys, partners), 0, 1, 6, 7);
}

function orderNeighbours(keys: v128): v128 {
  const partners = i32x4.shuffle(keys, keys, 1, 0, 3, 2);
  return i32x4.shuffle(i32x4.min_s(keys, partners), i32x4.max_s(keys, partners), 0, 5, 2, 7);
}

function sortByRadix(bytes: usize): void {
  memory.fill(PLACES, 0, 4 * 1024);
  for (let at: usize = 0; at < bytes; at += 4) {
    const key = load<u32>(at, INPUT);
    for (let byte: u32 = 0; byte < 4; byte++) advance(placeOf(key, byte));
  }
  distribute(INPUT, SECOND_INPUT, bytes, 0);
  distribute(SECOND_INPUT, INPUT, bytes, 1);
  distribute(INPUT, SECOND_INPUT, bytes, 2);
  distribute(SECOND_INPUT, INPUT, bytes, 3);
}

function placeOf(key: u32, byte: u32): usize {
  return PLACES + byte * 1024 + 4 * (((key ^ 0x80000000) >>> (8 * byte)) & 0xff);
}

function advance(place: usize): usize {
  const offset = load<u32>(place);
  store<u32>(place, offset + 4);
  return offset;
}

function distribute(from: usize, to: usize, bytes: usize, byte: u32): void {
  for (let place = PLACES + byte * 1024, end = place + 1024, next = to; place < end; place += 4) {
    const length = load<u32>(place);
    store<u32>(place, next);
    next += length;
  }
  for (let at = from; at < from + bytes; at += 4) {
    const key = load<u32>(at);
    store<u32>(advance(placeOf(key, byte)), key);
  }
}
