// Pieces of remote files that may well be read again.
import type { RemoteFile } from '../file-ref';

export interface Piece {
  start: number;
  bytes: Uint8Array<ArrayBuffer>;
}

/** Lets the oldest go first. */
class PieceCache {
  readonly #maxBytes: number;
  readonly #pieces: (Piece & { key: string })[] = [];
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  add(file: RemoteFile, piece: Piece): void {
    this.#pieces.push({ ...piece, key: keyOf(file) });
    this.#bytes += piece.bytes.length;
    while (this.#bytes > this.#maxBytes) this.#bytes -= this.#pieces.shift()?.bytes.length ?? 0;
  }

  at(file: RemoteFile, offset: number): Piece | undefined {
    const wanted = keyOf(file);
    return this.#pieces.findLast(
      ({ start, bytes, key }) => start <= offset && offset < start + bytes.length && key === wanted,
    );
  }
}

function keyOf({ url, size, version }: RemoteFile): string {
  return `${size} ${version} ${url}`;
}

/** What opening reads, and reads again in each round of looking for a checkpoint's files. */
export const cachedHeaders = new PieceCache(64 * 2 ** 20);
/** The views of a small tensor each read it. */
export const keptValues = new PieceCache(8 * 2 ** 20);
