import { fail, type ProblemError } from '../../core/model/problem';
import type { RemoteFile } from '../file-ref';
import {
  contentRange,
  get,
  isUnreachable,
  refusal,
  retrying,
  TransientError,
  unreachable,
  versionOf,
  type Answer,
} from './request';

/** For this long after giving up, reads fail at once. Otherwise every tensor would sit out its own retries. */
const GIVEN_UP_MS = 5000;

/** Fetches ranges of one file, and makes sure that each is the right part of the same version. */
export class HttpRanges {
  readonly #path: string;
  readonly #file: RemoteFile;
  /** Where redirects last led. That address may expire, so any trouble leads back to the one that was given. */
  #direct: string;
  #givenUp: { reason: ProblemError; until: number } | undefined;

  constructor(path: string, file: RemoteFile) {
    this.#path = path;
    this.#file = file;
    this.#direct = file.direct || file.url;
  }

  async read(start: number, end: number, signal?: AbortSignal): Promise<Uint8Array> {
    if (this.#givenUp && Date.now() < this.#givenUp.until) throw this.#givenUp.reason;
    try {
      return await this.#fetch(start, end, signal);
    } catch (thrown) {
      if (isUnreachable(thrown)) this.#givenUp = { reason: thrown, until: Date.now() + GIVEN_UP_MS };
      throw thrown;
    }
  }

  forgetOutage(): void {
    this.#givenUp = undefined;
  }

  /** The bytes that came before a cut are kept, and a try that brought some is not held against the server. */
  async #fetch(start: number, end: number, signal?: AbortSignal): Promise<Uint8Array> {
    const bytes = new Uint8Array(end - start);
    let filled = 0;
    const attempt = async (): Promise<void> => {
      const [url, before] = [this.#direct, filled];
      const receive = async (answer: Answer): Promise<void> => {
        this.#check(answer.response, url, start + filled, end);
        for (let chunk = await answer.read(); chunk; chunk = await answer.read()) {
          if (filled + chunk.length > bytes.length) this.#wrongBytes();
          bytes.set(chunk, filled);
          filled += chunk.length;
        }
        if (filled < bytes.length) throw new TransientError();
      };
      try {
        await get(url, [start + filled, end], receive, signal);
      } catch (thrown) {
        if (!(thrown instanceof TransientError)) throw thrown;
        this.#direct = this.#file.url;
        if (filled === before) throw thrown;
      }
    };
    try {
      while (filled < bytes.length) await retrying(attempt);
      return bytes;
    } catch (thrown) {
      if (!(thrown instanceof TransientError)) throw thrown;
      return this.#fail(`${thrown.message}. Try again when the server is back.`);
    }
  }

  #check(response: Response, asked: string, start: number, end: number): void {
    const { status } = response;
    const { url, size, version } = this.#file;
    if (!response.ok && asked !== url) throw new TransientError(response);
    if (status === 404 || status === 410 || status === 416) this.#changed();
    if (!response.ok) this.#fail(refusal(status));
    const [range, now] = [contentRange(response), versionOf(response)];
    if ((range && range.size !== size) || (version !== undefined && now !== undefined && now !== version)) {
      this.#changed();
    }
    if (status === 206 ? range && range.start !== start : end - start !== size) this.#wrongBytes();
    this.#direct = response.url || url;
  }

  #changed(): never {
    const message = `${this.#path} was changed or removed on the server after it was opened. Reopen it to read it as it is now.`;
    return fail('file-changed', message, { file: this.#path });
  }

  #wrongBytes(): never {
    return this.#fail('the server sent other bytes than the Range asked for. Download the file, and drop it here.');
  }

  #fail(why: string): never {
    return unreachable(this.#path, this.#file.url, why);
  }
}
