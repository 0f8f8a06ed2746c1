// Pieces of remote files that may well be read again.
import { LRUCache } from 'lru-cache';
import type { RemoteFile } from '../file-ref';

export interface Piece {
  start: number;
  bytes: Uint8Array<ArrayBuffer>;
}

class PieceCache {
  readonly #pieces: LRUCache<Piece, Piece & { file: string }>;

  constructor(maxSize: number) {
    this.#pieces = new LRUCache({ maxSize, sizeCalculation: ({ bytes }) => Math.max(1, bytes.length) });
  }

  add(file: RemoteFile, piece: Piece): void {
    this.#pieces.set(piece, { ...piece, file: keyOf(file) });
  }

  at(remote: RemoteFile, offset: number): Piece | undefined {
    const wanted = keyOf(remote);
    return this.#pieces.find(
      ({ start, bytes, file }) => start <= offset && offset < start + bytes.length && file === wanted,
    );
  }
}

function keyOf({ url, size, version }: RemoteFile): string {
  return `${size} ${version} ${url}`;
}

/** What opening reads, and reads again in each round of looking for a checkpoint's files. */
export const cachedHeaders = new PieceCache(64 * 2 ** 20);
/** The views of a small tensor each read it. */
export const cachedValues = new PieceCache(8 * 2 ** 20);
