// The few opcodes of protocol 2 that a state dict needs. Each function gives the bytes that push one value.
import { concatBytes, encodeText } from '../../core/io/bytes';

type Pickled = Uint8Array;

const PROTOCOL_2 = Uint8Array.of(0x80, 2);
const [BININT, LONG1, BINUNICODE] = [0x4a, 0x8a, 0x58];
const [MARK, TUPLE, REDUCE, BINPERSID, EMPTY_DICT, SETITEM, STOP] = Array.from('(tRQ}s.', encodeText);

export const FALSE: Pickled = Uint8Array.of(0x89);

function withWord(opcode: number, word: number): Uint8Array {
  const bytes = Uint8Array.of(opcode, 0, 0, 0, 0);
  new DataView(bytes.buffer).setUint32(1, word, true);
  return bytes;
}

/** From zero up. */
export function integer(value: number): Pickled {
  if (value < 2 ** 31) return withWord(BININT, value);
  const bytes = new Uint8Array(10);
  bytes.set([LONG1, 8]);
  new DataView(bytes.buffer).setBigUint64(2, BigInt(value), true);
  return bytes;
}

export function text(value: string): Pickled {
  const bytes = encodeText(value);
  return concatBytes([withWord(BINUNICODE, bytes.length), bytes]);
}

export function global(module: string, name: string): Pickled {
  return encodeText(`c${module}\n${name}\n`);
}

export function tuple(items: Pickled[]): Pickled {
  return concatBytes([MARK, ...items, TUPLE]);
}

export function call(callable: Pickled, args: Pickled[]): Pickled {
  return concatBytes([callable, tuple(args), REDUCE]);
}

export function persistent(id: Pickled): Pickled {
  return concatBytes([id, BINPERSID]);
}

export function dict(entries: [key: Pickled, value: Pickled][]): Pickled {
  return concatBytes([EMPTY_DICT, ...entries.flatMap((entry) => [...entry, SETITEM])]);
}

/** A whole pickle. */
export function dump(value: Pickled): Uint8Array {
  return concatBytes([PROTOCOL_2, value, STOP]);
}
