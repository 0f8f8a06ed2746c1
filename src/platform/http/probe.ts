import type { DroppedFile } from '../file-ref';
import { MIN_REQUEST } from './file';
import { cachedHeaders } from './cache';
import { contentRange, get, refusal, retrying, TransientError, unreachable, versionOf, type Answer } from './request';

/** From a server with no Range, a file up to this size is downloaded whole. */
const MAX_WHOLE_BYTES = 16 * 2 ** 20;
const NO_RANGE =
  'the server ignores Range requests, so the file cannot be read in parts. ' +
  'Serve it with one that answers them, such as nginx or the tensorglass command, or download it and open that.';
const NO_ANSWER = 'the connection failed, or the server stopped sending. Check the address and the network.';
const NO_ANSWER_IN_PAGE =
  'no answer could be read. Either the connection failed, or the server does not allow this page to read it (CORS): it must ' +
  'send Access-Control-Allow-Origin. An https page cannot read from plain http either.';

/** What stands in the way of a file, where the server may simply not have it. */
export interface Absence {
  why: string;
  /** The server said as much. */
  isCertain?: boolean;
}

/** The first request for an address. A browser hides whether silence is a fault or CORS, so that is retried only once. */
export async function firstContact<Result>(
  path: string,
  url: string,
  attempt: () => Promise<Result | Absence>,
): Promise<Result | Absence> {
  try {
    return await retrying(attempt, ({ status }, count) => status !== undefined || count < 2);
  } catch (thrown) {
    if (!(thrown instanceof TransientError)) throw thrown;
    const why = 'location' in globalThis ? NO_ANSWER_IN_PAGE : NO_ANSWER;
    return thrown.status === undefined ? { why } : unreachable(path, url, `${thrown.message}. Try later.`);
  }
}

/** Undefined if the body is longer than `max`. */
export async function bodyOf(answer: Answer, max: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for (let chunk = await answer.read(); chunk; chunk = await answer.read()) {
    chunks.push(chunk.slice());
    length += chunk.length;
    if (length > max) return undefined;
  }
  return new Uint8Array(await new Blob(chunks as BlobPart[]).arrayBuffer());
}

/** Learns a file's size and version from a request for its start. One that arrives whole is held like a local file. */
export function probe(path: string, url: string): Promise<DroppedFile | Absence> {
  const whole = (bytes: Uint8Array<ArrayBuffer>): DroppedFile => ({ path, file: new File([bytes], path), url });
  const receive = async (answer: Answer): Promise<DroppedFile | Absence> => {
    const { response } = answer;
    if (response.status === 416) return whole(new Uint8Array(0));
    if (!response.ok) return { why: refusal(response.status), isCertain: [404, 410].includes(response.status) };
    if (response.headers.get('content-type')?.startsWith('text/html')) {
      return {
        why: 'that is a web page, perhaps one for signing in. Use the address that downloads the file itself.',
        isCertain: true,
      };
    }
    if (response.status !== 206) {
      const bytes = lengthOf(response) > MAX_WHOLE_BYTES ? undefined : await bodyOf(answer, MAX_WHOLE_BYTES);
      return bytes ? whole(bytes) : unreachable(path, url, NO_RANGE);
    }
    const range = contentRange(response);
    const bytes = await bodyOf(answer, MIN_REQUEST);
    if (!bytes || (range && range.start !== 0)) return unreachable(path, url, NO_RANGE);
    // Buckets often hide Content-Range. A signature is for GET alone, so HEAD cannot tell the size.
    const size = range?.size ?? (await get(url, undefined, (plain) => lengthOf(plain.response)));
    if (!(Number.isSafeInteger(size) && size >= bytes.length)) {
      return unreachable(path, url, 'the server hides its size. Add Content-Range to Access-Control-Expose-Headers.');
    }
    if (size === bytes.length) return whole(bytes);
    const file = { url, direct: response.url, size, version: versionOf(response) };
    cachedHeaders.add(file, { start: 0, bytes });
    return { path, file };
  };
  return firstContact(path, url, () => get(url, [0, MIN_REQUEST], receive));
}

function lengthOf({ ok, headers }: Response): number {
  return ok ? Number(headers.get('content-length') ?? NaN) : NaN;
}
