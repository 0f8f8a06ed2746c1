import type { Hasher } from '../../codecs/sha256';
import { entryOf } from '../../core/collections';
import type { InputFile } from '../../core/io/file-set';
import type { Job } from '../../core/io/job';

interface Progress {
  file: InputFile;
  hasher?: Promise<Hasher>;
  /** All bytes before this have been hashed. */
  offset: number;
  digest?: string;
}

/** The SHA-256 of whole files, by path. */
export class FileDigests {
  readonly #files = new Map<string, Progress>();

  /** Registers a file. If `whileRead`, other reads feed the hash as they pass, so that a download is not made twice. */
  add(file: InputFile, whileRead: boolean): InputFile {
    const progress = entryOf(this.#files, file.path, () => ({ file, offset: 0 }));
    return whileRead ? { ...file, stream: (offset, length) => hashing(progress, offset, length) } : file;
  }

  has(path: string): boolean {
    return this.#files.get(path)?.digest !== undefined;
  }

  unreadBytes(path: string): number {
    const progress = this.#files.get(path);
    return progress ? progress.file.size - progress.offset : 0;
  }

  /** Reads whatever has not been hashed yet. */
  async of(path: string, job: Job): Promise<string | undefined> {
    const progress = this.#files.get(path);
    if (!progress || progress.digest !== undefined) return progress?.digest;
    const unread = this.unreadBytes(path);
    if (unread > 0) for await (const { length } of hashing(progress, progress.offset, unread)) await job.step(length);
    const hasher = await hasherOf(progress);
    return (progress.digest ??= hasher.digest());
  }
}

function hasherOf(progress: Progress): Promise<Hasher> {
  return (progress.hasher ??= import('#sha256').then(({ createHasher }) => createHasher()));
}

async function* hashing(progress: Progress, offset: number, length: number): AsyncGenerator<Uint8Array> {
  const hasher = await hasherOf(progress);
  for await (const chunk of progress.file.stream(offset, length)) {
    if (offset <= progress.offset && progress.offset < offset + chunk.length) {
      hasher.update(chunk.subarray(progress.offset - offset));
      progress.offset = offset + chunk.length;
    }
    offset += chunk.length;
    yield chunk;
  }
}
