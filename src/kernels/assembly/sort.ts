import { INPUT, SECOND_INPUT, TABLES } from './memory';

/** After the CRC tables: 256 counters for each byte of a key. */
const PLACES: usize = TABLES + (1 << 14);

/** A radix sort of float32 values. NaNs end up at either end, by their sign. */
export function sortSingles(bytes: usize): void {
  memory.fill(PLACES, 0, 4 * 1024);
  for (let at: usize = 0; at < bytes; at += 4) {
    // Flipped so that the bits, as an unsigned number, are in the order of the values.
    const bits = load<i32>(at, INPUT);
    const key: u32 = bits ^ ((bits >> 31) | 0x80000000);
    store<u32>(at, key, INPUT);
    advance(placeOf(key, 0));
    advance(placeOf(key, 1));
    advance(placeOf(key, 2));
    advance(placeOf(key, 3));
  }
  distribute(INPUT, SECOND_INPUT, bytes, 0);
  distribute(SECOND_INPUT, INPUT, bytes, 1);
  distribute(INPUT, SECOND_INPUT, bytes, 2);
  distribute(SECOND_INPUT, INPUT, bytes, 3);
  for (let at: usize = 0; at < bytes; at += 4) {
    const key = load<i32>(at, INPUT);
    store<i32>(at, key ^ ((~key >> 31) | 0x80000000), INPUT);
  }
}

function placeOf(key: u32, byte: u32): usize {
  return PLACES + byte * 1024 + 4 * ((key >>> (8 * byte)) & 0xff);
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
