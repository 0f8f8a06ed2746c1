import type { InputFile } from '../../core/io/file-set';
import type { RemoteFile } from '../file-ref';
import { cachedHeaders, cachedValues, type Piece } from './cache';
import { HttpRanges } from './ranges';
import { isUnreachable } from './request';

/** A request costs a round trip, so it is never for less than this. */
export const MIN_REQUEST = 64 * 1024;
const PIECE_BYTES = 4 * 2 ** 20;
/** Enough to hide the round trip between one piece and the next. */
const PIECES_AT_ONCE = 2;
const MAX_POOLED_BUFFERS = 4;

/** A long read that left each piece to the garbage collector would take hundreds of MB. */
const bufferPool: ArrayBuffer[] = [];

/**
 * A file on a server. It is fetched in whole pieces and not as one long response: a paused or read-ahead stream would
 * hold a connection, and with six of those the browser makes no more requests to that host.
 */
export function httpFile(path: string, file: RemoteFile, provisional = false): InputFile {
  const ranges = new HttpRanges(path, file);
  let fetched = false;
  let confirmed: Promise<unknown> = Promise.resolve();

  return {
    path,
    size: file.size,
    async *stream(offset, length) {
      const end = offset + length;
      const closing = new AbortController();
      const cache =
        provisional || length <= MIN_REQUEST ? cachedHeaders : length <= PIECE_BYTES ? cachedValues : undefined;
      const fetchPiece = async (start: number, stop: number): Promise<Piece & { isLent: boolean }> => {
        const buffer = cache ? new ArrayBuffer(stop - start) : (bufferPool.pop() ?? new ArrayBuffer(PIECE_BYTES));
        const piece = { start, bytes: new Uint8Array(buffer, 0, stop - start) };
        await ranges.fill(piece.bytes, start, closing.signal);
        // A commit on the Hub never changes.
        fetched = !provisional && !file.hub;
        cache?.add(file, piece);
        return { ...piece, isLent: !cache };
      };
      const coming: Promise<Piece & { isLent?: boolean }>[] = [];
      try {
        for (let asked = offset; offset < end;) {
          while (asked < end && coming.length < PIECES_AT_ONCE) {
            const held = cachedHeaders.at(file, asked) ?? cachedValues.at(file, asked);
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
          const { start, bytes, isLent } = await next;
          const part = bytes.subarray(offset - start, end - start);
          offset += part.length;
          try {
            // A cached piece is copied, since a reader may alter its chunks.
            yield isLent ? part : part.slice();
          } finally {
            if (isLent && bufferPool.length < MAX_POOLED_BUFFERS) bufferPool.push(bytes.buffer);
          }
        }
      } finally {
        closing.abort();
      }
    },
    async confirmUnchanged() {
      // A response's headers vouch only for the moment at which it began.
      if (fetched) confirmed = ranges.fill(new Uint8Array(1), 0);
      fetched = false;
      await confirmed.catch((thrown: unknown) => {
        fetched = isUnreachable(thrown);
        throw thrown;
      });
    },
    allowRetry: () => ranges.allowRetry(),
  };
}
