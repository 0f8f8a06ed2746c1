import { constants } from 'node:fs';
import { open, realpath, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import type { ByteRange } from '../../core/io/byte-source';
import { etagOf } from '../../platform/node/file';

const CHUNK_BYTES = 2 ** 20;
/** A link or a pipe that has taken the file's place since it was listed is neither followed nor waited for. */
const READ_PLAIN_FILE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** `place` has no link in it. False if there is no such file, and nothing has been sent. */
export async function sendFile(
  request: IncomingMessage,
  response: ServerResponse,
  place: string,
  type: string,
): Promise<boolean> {
  const handle = await open(place, READ_PLAIN_FILE).catch(() => undefined);
  if (!handle) return false;
  try {
    const stats = await handle.stat({ bigint: true });
    // A folder on the way to it may have become a link too.
    const listed = await stat(place, { bigint: true }).catch(() => undefined);
    const isInPlace = (await realpath(place).catch(() => undefined)) === place && listed?.ino === stats.ino;
    if (!stats.isFile() || !isInPlace) return false;
    const [size, etag] = [Number(stats.size), etagOf(stats)];
    const applies = request.method === 'GET' && (request.headers['if-range'] ?? etag) === etag;
    const range = applies ? parseRange(request.headers.range, size) : undefined;
    response.setHeader('accept-ranges', 'bytes').setHeader('etag', etag);
    if (range === 'unsatisfiable') {
      response.writeHead(416, { 'content-range': `bytes */${size}` }).end();
      return true;
    }
    const { offset: start, length } = range ?? { offset: 0, length: size };
    const end = start + length - 1;
    if (range) response.setHeader('content-range', `bytes ${start}-${end}/${size}`);
    response.writeHead(range ? 206 : 200, { 'content-type': type, 'content-length': length });
    if (request.method === 'HEAD' || length === 0) {
      response.end();
      return true;
    }
    const body = handle.createReadStream({ start, end, highWaterMark: CHUNK_BYTES, autoClose: false });
    await pipeline(body, response, { end: false });
    // The file shrank meanwhile. Closing the connection is the only way to tell the client.
    if (body.bytesRead < length) response.destroy();
    else response.end();
    return true;
  } finally {
    await handle.close();
  }
}

/**
 * The part of a file that a Range header asks for, by RFC 9110, section 14. Undefined means the whole file: a server
 * may ignore the header, and this one does for other units, bad syntax and requests for several ranges.
 */
function parseRange(header: string | undefined, size: number): ByteRange | 'unsatisfiable' | undefined {
  const [, first, last] = /^bytes=[\s,]*(\d*)-(\d*)[\s,]*$/i.exec(header ?? '') ?? [];
  if (!first && !last) return undefined;
  if (!first) {
    if (Number(last) === 0) return 'unsatisfiable';
    const length = Math.min(Number(last), size);
    return size === 0 ? undefined : { offset: size - length, length };
  }
  const offset = Number(first);
  const end = last ? Math.min(Number(last) + 1, size) : size;
  return offset < end ? { offset, length: end - offset } : 'unsatisfiable';
}
