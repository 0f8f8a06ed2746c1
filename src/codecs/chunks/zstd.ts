// Zstandard's own decoder, from the WebAssembly file that its package exports. We drive it ourselves, as the package's
// class makes a memory for each stream, of which Chromium allows about 120, and does not notice a frame that is cut short.
import { fail } from '../../core/model/problem';
import { PIECE_BYTES, undecodable, type Codec } from './codec';

/** The build defines it: see src/build/kernels.ts. */
declare const ZSTD_BASE64: string;

interface Library {
  memory: WebAssembly.Memory;
  zstd_malloc(bytes: number): number;
  zstd_free(address: number): void;
  dctx_new(): number;
  dctx_free(context: number): void;
  /** 0 at the end of a frame, and an error's code negated. */
  decompress_stream(context: number, buffers: number): number;
}

/** A ZSTD_inBuffer and a ZSTD_outBuffer, each an address, a size and a position. The buffers follow. */
const HEAD_BYTES = 32;
const [INPUT_POSITION, OUTPUT_POSITION] = [2, 5];
const [WINDOW_TOO_LARGE, WRONG_CHECKSUM, NO_MEMORY] = [-16, -22, -64];

let loading: Promise<Library> | undefined;

async function load(): Promise<Library> {
  const code = Uint8Array.from(atob(ZSTD_BASE64), (character) => character.charCodeAt(0));
  const { instance } = await WebAssembly.instantiate(code);
  return instance.exports as unknown as Library;
}

/** One frame or several, which need not state their size. */
export const zstd: Codec = async function* (pieces, decoding) {
  const library = await (loading ??= load());
  const refuse = (status: number): never => {
    if (status === WRONG_CHECKSUM) undecodable(decoding, 'its checksum does not match');
    if (status !== WINDOW_TOO_LARGE && status !== NO_MEMORY) undecodable(decoding, 'its zstd data cannot be inflated');
    const message = `${decoding.subject} needs too much memory to inflate: the limit is a zstd window of 128 MiB.`;
    return fail('limit', message, { file: decoding.file });
  };
  const context = library.dctx_new();
  const head = library.zstd_malloc(HEAD_BYTES + 2 * PIECE_BYTES);
  const [input, output] = [head + HEAD_BYTES, head + HEAD_BYTES + PIECE_BYTES];
  // Any call can grow the memory, which ends all views of it. So what is given out is a copy.
  const bytes = (at: number, length: number): Uint8Array => new Uint8Array(library.memory.buffer, at, length);
  const fields = (): Uint32Array => new Uint32Array(library.memory.buffer, head, 6);
  const copy = new Uint8Array(Math.min(PIECE_BYTES, decoding.maxBytes + 1));
  let status = 1;
  try {
    if (context === 0 || head === 0) refuse(NO_MEMORY);
    for await (const piece of pieces) {
      for (let at = 0; at < piece.length; at += PIECE_BYTES) {
        const part = piece.subarray(at, at + PIECE_BYTES);
        bytes(input, part.length).set(part);
        for (let read = 0, written = 0; read < part.length || (status > 0 && written === copy.length);) {
          fields().set([input, part.length, read, output, copy.length, 0]);
          status = library.decompress_stream(context, head);
          if (status < 0) refuse(status);
          [read, written] = [fields()[INPUT_POSITION], fields()[OUTPUT_POSITION]];
          copy.set(bytes(output, written));
          if (written > 0) yield copy.subarray(0, written);
        }
      }
    }
  } finally {
    library.dctx_free(context);
    library.zstd_free(head);
  }
  if (status !== 0) undecodable(decoding, 'its compressed data is cut short');
};
