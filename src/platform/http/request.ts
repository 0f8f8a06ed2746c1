import { fail, ProblemError } from '../../core/model/problem';
import type { HubCredentials } from '../../core/remote/hub-address';
import { announceWait } from '../../core/remote/rate-limit';

/** The waits between tries. */
const BACKOFF_MS = [250, 500, 1000, 2000, 4000];
const MAX_WAIT_MS = 30_000;
/** The Hub counts requests over five minutes, and a page cannot read how much of that is left. These outlast it. */
const HUB_BACKOFF_MS = [1000, 4000, 15_000, 30_000, 60_000, 60_000, 60_000, 90_000];
const MAX_HUB_WAIT_MS = 310_000;
const CHUNK_BYTES = 256 * 1024;
/** A connection that has been silent for this long counts as cut. */
const SILENCE_MS = 20_000;
/** After this long without real progress, a transfer is given up. Waiting out a rate limit does not count. */
export const PATIENCE_MS = 45_000;
const PASSING = new Set([408, 429, 500, 502, 503, 504]);

/** In Chromium a pending read never ends if its reader is garbage collected, so bodies are kept reachable. */
const rootedBodies = new Set<Body>();
const bufferPool: ArrayBuffer[] = [];

/** A failure that another try may get past. */
export class TransientError extends Error {
  /** Absent if no answer could be read. */
  readonly status: number | undefined;
  /** As long as the server asked for. */
  readonly waitMs: number;
  readonly host: string;
  /** Whose requests the Hub has limited, if that is the cause. */
  readonly limited: HubCredentials | undefined;

  constructor(response?: Response, hub?: HubCredentials) {
    const cause = response?.status === 429 ? ', which is its rate limit' : '';
    super(response ? `the server keeps answering ${response.status}${cause}` : 'the connection keeps failing');
    // The Hub's header reads `"resolvers";r=0;t=55`, where t is the seconds left.
    const reset = /;\s*t\s*=\s*(\d+)/.exec(cause && (response?.headers.get('ratelimit') ?? ''))?.[1];
    const after = reset ?? response?.headers.get('retry-after') ?? '0';
    this.status = response?.status;
    this.waitMs = (/^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()) || 0;
    this.host = response?.url ? new URL(response.url).host : 'the server';
    this.limited = cause ? hub : undefined;
  }
}

export interface Answer {
  response: Response;
  /** The next bytes of the body, until there are no more. They are valid until the next are asked for. */
  read(): Promise<Uint8Array | undefined>;
}

interface Body {
  next(): Promise<Uint8Array | undefined>;
  release(): void;
}

/** Reads into one reused buffer, and so leaves no garbage, where the platform's bodies are byte streams. */
function bodyReader(stream: ReadableStream<Uint8Array>): Body {
  let reader: ReadableStreamBYOBReader;
  try {
    reader = stream.getReader({ mode: 'byob' });
  } catch {
    const plain = stream.getReader();
    return { next: async () => (await plain.read()).value, release() {} };
  }
  let buffer = bufferPool.pop() ?? new ArrayBuffer(CHUNK_BYTES);
  return {
    async next() {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (value) buffer = value.buffer;
      return done ? undefined : value;
    },
    release() {
      if (buffer.byteLength > 0) bufferPool.push(buffer);
    },
  };
}

/**
 * One GET, which lasts as long as `receive` does: whatever is left of the body is then dropped. Only the Hub gets a header
 * beside `Range`, as any other needs the server to answer a CORS preflight. `fetch` drops it on leaving that origin.
 */
export async function get<Result>(
  url: string,
  range: [start: number, end: number] | undefined,
  receive: (answer: Answer) => Result | Promise<Result>,
  { signal, hub }: { signal?: AbortSignal; hub?: HubCredentials } = {},
): Promise<Result> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const awaited = async <Value>(step: Promise<Value>): Promise<Value> => {
    const timer = setTimeout(end, SILENCE_MS);
    try {
      return await step;
    } catch {
      signal?.throwIfAborted();
      throw new TransientError();
    } finally {
      clearTimeout(timer);
    }
  };
  let body: Body | undefined;
  signal?.throwIfAborted();
  signal?.addEventListener('abort', end);
  try {
    const response = await awaited(
      fetch(url, {
        headers: {
          ...(range && { range: `bytes=${range[0]}-${range[1] - 1}` }),
          ...(hub?.token && { authorization: `Bearer ${hub.token}` }),
        },
        cache: 'no-store',
        referrerPolicy: 'no-referrer',
        signal: ending.signal,
      }),
    );
    if (PASSING.has(response.status) || response.status > 505) throw new TransientError(response, hub);
    if (response.body) rootedBodies.add((body = bodyReader(response.body)));
    return await receive({ response, read: async () => body && awaited(body.next()) });
  } finally {
    signal?.removeEventListener('abort', end);
    end();
    body?.release();
    if (body) rootedBodies.delete(body);
  }
}

/** Tries again after each failure, for as long as `persist` agrees. It is told how many there have been. */
export async function retrying<Result>(
  attempt: () => Promise<Result>,
  persist: (failure: TransientError, count: number) => boolean = () => true,
): Promise<Result> {
  for (let count = 1, since = Date.now(); ; count++) {
    try {
      return await attempt();
    } catch (thrown) {
      if (!(thrown instanceof TransientError)) throw thrown;
      const [backoff, max] = thrown.limited ? [HUB_BACKOFF_MS, MAX_HUB_WAIT_MS] : [BACKOFF_MS, MAX_WAIT_MS];
      const isTold = thrown.status === 429 || thrown.waitMs > 0;
      if (count > backoff.length || (!isTold && Date.now() - since > PATIENCE_MS) || !persist(thrown, count))
        throw thrown;
      const wait = Math.min(Math.max(thrown.waitMs, backoff[count - 1]), max);
      if (thrown.status === 429 && wait >= 1000) sayWaiting(thrown, Math.ceil(wait / 1000));
      await new Promise((resume) => setTimeout(resume, wait));
      if (isTold) since = Date.now();
    }
  }
}

function sayWaiting({ host, limited }: TransientError, seconds: number): void {
  const advice = limited && !limited.token ? ' With an access token the limit is higher.' : '';
  announceWait({
    seconds,
    message: `The rate limit of ${host} is reached. Waiting ${seconds} s, then going on.${advice}`,
  });
}

/** A message names the host and never the address, whose query may be a secret. */
export function unreachable(path: string, url: string, why: string, needsToken?: true): never {
  return fail('unreachable', `${path} could not be fetched from ${new URL(url).host}: ${why}`, {
    file: path,
    ...(needsToken && { needsToken }),
  });
}

export function isUnreachable(thrown: unknown): thrown is ProblemError {
  return thrown instanceof ProblemError && thrown.problem.code === 'unreachable';
}

export function refusal(status: number): string {
  if (status === 401 || status === 403) {
    return `the server refused (${status}). A private file needs a signed URL, and one that has expired needs renewing.`;
  }
  if (status === 404 || status === 410) return `there is no such file (${status}). Check the address.`;
  return `the server answered ${status}. Check the address.`;
}

/** Undefined unless the server sends the header, and lets other origins see it. */
export function contentRange({ headers }: Response): { start: number; size: number } | undefined {
  const match = /^bytes (\d+)-\d+\/(\d+)$/.exec(headers.get('content-range') ?? '');
  return match ? { start: Number(match[1]), size: Number(match[2]) } : undefined;
}

/** What changes when the file does. Every origin may see Last-Modified, so it stands in for a hidden ETag. */
export function versionOf({ headers }: Response): string | undefined {
  return headers.get('etag')?.replace(/^W\//, '') ?? headers.get('last-modified') ?? undefined;
}
