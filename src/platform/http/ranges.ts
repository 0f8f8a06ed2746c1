import { fail, type ProblemError } from '../../core/model/problem';
import type { RemoteFile } from '../file-ref';
import { hubRefusal } from './hub-refusal';
import {
  contentRange,
  get,
  isUnreachable,
  PATIENCE_MS,
  refusal,
  retrying,
  TransientError,
  unreachable,
  versionOf,
  type Answer,
} from './request';

/** For this long after giving up, reads fail at once. Otherwise every tensor would sit out its own retries. */
const GIVEN_UP_MS = 5000;
/** An address that is refused this soon after it was given has not expired. */
const FRESH_MS = 60_000;

/** A server that sends less than this while our patience lasts has stalled, although bytes still come. */
const MIN_PROGRESS_BYTES = 32 * 1024;

/** By origin, until when it counts as stalled. Its other files would each take as long to fail. */
const stalledUntil = new Map<string, number>();
/** Origins whose signed addresses are good only for the Range that they were made for, so that none is worth keeping. */
const rangeBound = new Set<string>();

/** The address that redirects led to was refused. */
class StaleAddress extends Error {}

/** Fetches ranges of one file, and makes sure that each is the right part of the same version. */
export class HttpRanges {
  readonly #path: string;
  readonly #file: RemoteFile;
  /** Where redirects last led. That address may expire, so any trouble leads back to the one that was given. */
  #direct: string;
  /** When it was given, until it has served a second request. */
  #untriedSince = 0;
  #givenUp: { reason: ProblemError; until: number } | undefined;

  constructor(path: string, file: RemoteFile) {
    this.#path = path;
    this.#file = file;
    this.#direct = file.direct || file.url;
  }

  async fill(bytes: Uint8Array, start: number, signal?: AbortSignal): Promise<void> {
    if (this.#givenUp && Date.now() < this.#givenUp.until) throw this.#givenUp.reason;
    if (Date.now() < (stalledUntil.get(this.#origin) ?? 0)) this.#stalled();
    try {
      await this.#fetch(bytes, start, signal);
    } catch (thrown) {
      if (isUnreachable(thrown)) this.#givenUp = { reason: thrown, until: Date.now() + GIVEN_UP_MS };
      throw thrown;
    }
  }

  allowRetry(): void {
    this.#givenUp = undefined;
    stalledUntil.delete(this.#origin);
  }

  /** The bytes that came before a cut are kept, and a try that brought some does not count as a failure. */
  async #fetch(bytes: Uint8Array, start: number, signal?: AbortSignal): Promise<void> {
    const end = start + bytes.length;
    let filled = 0;
    let mark: { time: number; filled: number } | undefined;
    const demandProgress = (): void => {
      const time = Date.now();
      if (!mark || filled - mark.filled >= MIN_PROGRESS_BYTES) mark = { time, filled };
      else if (time - mark.time > PATIENCE_MS && filled < bytes.length) {
        stalledUntil.set(this.#origin, time + GIVEN_UP_MS);
        this.#stalled();
      }
    };
    const attempt = async (url = this.#address): Promise<void> => {
      const before = filled;
      demandProgress();
      const hub = new URL(url).origin === new URL(this.#file.url).origin ? this.#file.hub : undefined;
      const receive = async (answer: Answer): Promise<void> => {
        this.#check(answer.response, url, start + filled, end);
        for (let chunk = await answer.read(); chunk; chunk = await answer.read()) {
          if (filled + chunk.length > bytes.length) this.#wrongBytes();
          bytes.set(chunk, filled);
          filled += chunk.length;
          demandProgress();
        }
        if (filled < bytes.length) throw new TransientError();
      };
      try {
        await get(url, [start + filled, end], receive, { signal, hub });
      } catch (thrown) {
        if (thrown instanceof StaleAddress) return attempt((this.#direct = this.#file.url));
        if (!(thrown instanceof TransientError)) throw thrown;
        this.#direct = this.#file.url;
        if (thrown.status === 429 || thrown.waitMs > 0) mark = undefined;
        else demandProgress();
        if (filled === before) throw thrown;
      }
    };
    try {
      while (filled < bytes.length) await retrying(attempt);
    } catch (thrown) {
      if (!(thrown instanceof TransientError)) throw thrown;
      return this.#fail(`${thrown.message}. Try again when the server is back.`);
    }
  }

  get #origin(): string {
    return new URL(this.#file.url).origin;
  }

  #stalled(): never {
    return this.#fail('the server has all but stopped sending. Try again later, or download the file and open that.');
  }

  get #address(): string {
    return rangeBound.has(new URL(this.#direct).origin) ? this.#file.url : this.#direct;
  }

  #check(response: Response, asked: string, start: number, end: number): void {
    const { status } = response;
    const { url, size, version, hub } = this.#file;
    if (!response.ok && asked !== url) {
      if (status === 403 && Date.now() < this.#untriedSince + FRESH_MS) rangeBound.add(new URL(asked).origin);
      throw new StaleAddress();
    }
    if (hub && !response.ok) {
      // The Hub let the request through, so another signature may do better.
      if (status === 403 && new URL(response.url).origin !== new URL(url).origin) throw new TransientError(response);
      const { why, needsToken } = hubRefusal(response, hub) ?? { why: `the Hub answered ${status}.` };
      unreachable(this.#path, url, why, needsToken);
    }
    if (status === 404 || status === 410 || status === 416) this.#changed();
    if (!response.ok) this.#fail(refusal(status));
    const [range, now] = [contentRange(response), hub ? version : versionOf(response)];
    if ((range && range.size !== size) || (version !== undefined && now !== undefined && now !== version)) {
      this.#changed();
    }
    if (status === 206 ? range && range.start !== start : end - start !== size) this.#wrongBytes();
    this.#direct = response.url || url;
    this.#untriedSince = asked === url ? Date.now() : 0;
  }

  #changed(): never {
    const message = `${this.#path} was changed or removed on the server after it was opened. Reopen it to read it as it is now.`;
    return fail('file-changed', message, { file: this.#path });
  }

  #wrongBytes(): never {
    return this.#fail('the server sent other bytes than the Range asked for. Download the file, and open that.');
  }

  #fail(why: string): never {
    return unreachable(this.#path, this.#file.url, why);
  }
}
