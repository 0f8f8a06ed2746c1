// WebAssembly has no CRC instruction. But a message keeps its CRC when a multiple of the polynomial is added to it, and
// a multiple with few terms clears a 16-byte word with a few XORs into later ones. Only the last words need a table.
// See Russell, "Chorba: A novel CRC32 implementation" (2024).
import { INPUT, TABLES } from './memory';

const WORD: usize = 16;
const TABLE_BYTES: usize = 1024;
const CRC32_TABLES: usize = TABLES;
const CRC32C_TABLES: usize = TABLES + 8 * TABLE_BYTES;

/** x^300 + x^155 + x^117 + x^89 + 1 is a multiple of CRC-32's polynomial. */
export function crc32(previous: u32, bytes: usize): u32 {
  const tail = begin(CRC32_TABLES, 0xedb88320, previous, bytes, 300);
  if (tail === INPUT) return ~byTable(CRC32_TABLES, ~previous, INPUT, INPUT + bytes);
  for (let at = INPUT - 300 * WORD; at < tail - 300 * WORD; at += WORD) {
    const terms = v128.xor(v128.xor(v128.load(at), v128.load(at, 89 * WORD)), v128.load(at, 117 * WORD));
    v128.store(at, v128.xor(terms, v128.xor(v128.load(at, 155 * WORD), v128.load(at, 300 * WORD))), 300 * WORD);
  }
  addCleared(tail, 300);
  addCleared(tail, 300 - 89);
  addCleared(tail, 300 - 117);
  addCleared(tail, 300 - 155);
  return ~byTable(CRC32_TABLES, 0, tail, INPUT + bytes);
}

/** x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of CRC-32C's. */
export function crc32c(previous: u32, bytes: usize): u32 {
  const tail = begin(CRC32C_TABLES, 0x82f63b78, previous, bytes, 209);
  if (tail === INPUT) return ~byTable(CRC32C_TABLES, ~previous, INPUT, INPUT + bytes);
  for (let at = INPUT - 209 * WORD; at < tail - 209 * WORD; at += WORD) {
    const early = v128.xor(v128.xor(v128.load(at), v128.load(at, 14 * WORD)), v128.load(at, 39 * WORD));
    const late = v128.xor(v128.xor(v128.load(at, 54 * WORD), v128.load(at, 144 * WORD)), v128.load(at, 209 * WORD));
    v128.store(at, v128.xor(early, late), 209 * WORD);
  }
  addCleared(tail, 209);
  addCleared(tail, 209 - 14);
  addCleared(tail, 209 - 39);
  addCleared(tail, 209 - 54);
  addCleared(tail, 209 - 144);
  return ~byTable(CRC32C_TABLES, 0, tail, INPUT + bytes);
}

/** Returns where the remaining words begin. If any are to be cleared, the CRC so far goes into the first. */
function begin(tables: usize, polynomial: u32, previous: u32, bytes: usize, degree: usize): usize {
  if (load<u32>(tables + 4) === 0) fillTables(tables, polynomial);
  if (bytes / WORD <= degree) return INPUT;
  store<u32>(INPUT, load<u32>(INPUT) ^ ~previous);
  return INPUT + (bytes / WORD - degree) * WORD;
}

/** The remaining words take their share of those cleared just before them, and pass nothing on. */
function addCleared(tail: usize, distance: usize): void {
  for (let at = tail; at < tail + distance * WORD; at += WORD)
    v128.store(at, v128.xor(v128.load(at), v128.load(at - distance * WORD)));
}

function entry(tables: usize, table: usize, byte: u32): u32 {
  return load<u32>(tables + table * TABLE_BYTES + 4 * (byte & 0xff));
}

/** Slicing by 8. */
function byTable(tables: usize, state: u32, at: usize, end: usize): u32 {
  for (; at + 8 <= end; at += 8) {
    const low = load<u32>(at) ^ state;
    const high = load<u32>(at, 4);
    state =
      entry(tables, 3, high) ^
      entry(tables, 2, high >>> 8) ^
      entry(tables, 1, high >>> 16) ^
      entry(tables, 0, high >>> 24) ^
      (entry(tables, 7, low) ^ entry(tables, 6, low >>> 8)) ^
      (entry(tables, 5, low >>> 16) ^ entry(tables, 4, low >>> 24));
  }
  for (; at < end; at++) state = entry(tables, 0, state ^ load<u8>(at)) ^ (state >>> 8);
  return state;
}

function fillTables(tables: usize, polynomial: u32): void {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let state = byte;
    for (let table: usize = 0; table < 8; table++) {
      for (let bit = 0; bit < 8; bit++) state = (state >>> 1) ^ (state & 1 ? polynomial : 0);
      store<u32>(tables + table * TABLE_BYTES + 4 * byte, state);
    }
  }
}
