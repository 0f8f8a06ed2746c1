import { fail, ProblemError } from '../../core/model/problem';

/** The waits between tries. */
const BACKOFF_MS = [250, 500, 1000, 2000, 4000];
const MAX_WAIT_MS = 30_000;
/** A connection that has been silent for this long counts as cut. */
const SILENCE_MS = 60_000;
const PASSING = new Set([408, 429, 500, 502, 503, 504]);

/** A failure that another try may get past. */
export class TransientError extends Error {
  /** Absent if no answer could be read. */
  readonly status: number | undefined;
  readonly waitMs: number;

  constructor(response?: Response) {
    super(response ? `the server keeps answering ${response.status}` : 'the connection keeps failing');
    const after = response?.headers.get('retry-after') ?? '0';
    this.status = response?.status;
    this.waitMs = (/^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()) || 0;
  }
}

export interface Answer {
  response: Response;
  /** The next bytes of the body, until there are no more. */
  read(): Promise<Uint8Array | undefined>;
}

/**
 * One GET, which lasts as long as `receive` does: whatever is left of the body is then dropped. No header but `Range` is
 * set, as any other would need the server to answer a CORS preflight.
 */
export async function get<Result>(
  url: string,
  range: [start: number, end: number] | undefined,
  receive: (answer: Answer) => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const ending = new AbortController();
  const awaited = async <Value>(step: Promise<Value>): Promise<Value> => {
    const timer = setTimeout(() => ending.abort(), SILENCE_MS);
    try {
      return await step;
    } catch {
      signal?.throwIfAborted();
      throw new TransientError();
    } finally {
      clearTimeout(timer);
    }
  };
  try {
    const response = await awaited(
      fetch(url, {
        headers: range ? { range: `bytes=${range[0]}-${range[1] - 1}` } : {},
        cache: 'no-store',
        referrerPolicy: 'no-referrer',
        signal: signal ? AbortSignal.any([signal, ending.signal]) : ending.signal,
      }),
    );
    if (PASSING.has(response.status) || response.status > 505) throw new TransientError(response);
    const reader = response.body?.getReader();
    return await receive({ response, read: async () => reader && (await awaited(reader.read())).value });
  } finally {
    ending.abort();
  }
}

/** Tries again after each failure, for as long as `persist` agrees. It is told how many there have been. */
export async function retrying<Result>(
  attempt: () => Promise<Result>,
  persist: (failure: TransientError, count: number) => boolean = () => true,
): Promise<Result> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (thrown) {
      if (!(thrown instanceof TransientError) || count > BACKOFF_MS.length || !persist(thrown, count)) throw thrown;
      const wait = Math.min(Math.max(thrown.waitMs, BACKOFF_MS[count - 1]), MAX_WAIT_MS);
      await new Promise((resume) => setTimeout(resume, wait));
    }
  }
}

/** A message names the host and never the address, whose query may be a secret. */
export function unreachable(path: string, url: string, why: string): never {
  return fail('unreachable', `${path} could not be fetched from ${new URL(url).host}: ${why}`, { file: path });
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
