import type { InputFile } from '../../core/io/file-set';
import type { RemoteFile } from '../file-ref';
import { HttpRanges } from './ranges';
import { isUnreachable } from './request';

/** A request costs a round trip, so it is never for less than this. */
export const MIN_REQUEST = 64 * 1024;
const PIECE_BYTES = 4 * 2 ** 20;
/** Enough to hide the round trip between one piece and the next. */
const PIECES_AT_ONCE = 3;
/** Reads up to this long may be of headers, which each round of looking for siblings reads again. */
const MAX_KEPT_READ = 16 * 2 ** 20;
const MAX_KEPT_BYTES = 64 * 2 ** 20;

interface Piece {
  start: number;
  bytes: Uint8Array;
}

/** Of all files, oldest first. */
const kept: (Piece & { key: string })[] = [];
let keptBytes = 0;

function keyOf({ url, size, version }: RemoteFile): string {
  return `${size} ${version} ${url}`;
}

export function keep(file: RemoteFile, piece: Piece): void {
  kept.push({ ...piece, key: keyOf(file) });
  keptBytes += piece.bytes.length;
  while (keptBytes > MAX_KEPT_BYTES) keptBytes -= kept.shift()?.bytes.length ?? 0;
}

/**
 * A file on a server. It is fetched in whole pieces and not as one long response: a paused or read-ahead stream would
 * hold a connection, and with six of those the browser makes no more requests to that host.
 */
export function httpFile(path: string, file: RemoteFile): InputFile {
  const ranges = new HttpRanges(path, file);
  const key = keyOf(file);
  let fetched = false;
  let confirmed: Promise<unknown> = Promise.resolve();
  const keptAt = (offset: number): Piece | undefined =>
    kept.findLast((piece) => piece.start <= offset && offset < piece.start + piece.bytes.length && piece.key === key);

  return {
    path,
    size: file.size,
    async *stream(offset, length) {
      const end = offset + length;
      const closing = new AbortController();
      const fetchPiece = async (start: number, stop: number): Promise<Piece> => {
        const piece = { start, bytes: await ranges.read(start, stop, closing.signal) };
        fetched = true;
        if (length <= MAX_KEPT_READ) keep(file, piece);
        return piece;
      };
      const coming: Promise<Piece>[] = [];
      try {
        for (let asked = offset; offset < end;) {
          while (asked < end && coming.length < PIECES_AT_ONCE) {
            const held = keptAt(asked);
            const stop = held
              ? held.start + held.bytes.length
              : Math.min(Math.max(end, asked + MIN_REQUEST), asked + PIECE_BYTES, file.size);
            const piece = held ? Promise.resolve(held) : fetchPiece(asked, stop);
            // Its failure is met when its turn comes, or never.
            piece.catch(() => {});
            coming.push(piece);
            asked = stop;
          }
          const [next] = coming.splice(0, 1);
          const { start, bytes } = await next;
          // A copy, since a reader may alter its chunks.
          const chunk = bytes.slice(offset - start, end - start);
          offset += chunk.length;
          yield chunk;
        }
      } finally {
        closing.abort();
      }
    },
    async confirmUnchanged() {
      // A response's headers vouch only for the moment at which it began.
      if (fetched) confirmed = ranges.read(0, 1);
      fetched = false;
      await confirmed.catch((thrown: unknown) => {
        fetched = isUnreachable(thrown);
        throw thrown;
      });
    },
    forgetOutage: () => ranges.forgetOutage(),
  };
}
