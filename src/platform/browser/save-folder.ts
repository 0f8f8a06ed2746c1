import type { Destination } from '../../convert/save';
import { listed } from '../../core/text/humanize';
import { error, fail, ProblemError } from '../../core/model/problem';
import type { DroppedFile } from '../file-ref';

function explain(name: string): (thrown: unknown) => never {
  return (thrown) => {
    // Chromium reports a full disk in the middle of a large write as an abort.
    const full = thrown instanceof Error && ['QuotaExceededError', 'AbortError'].includes(thrown.name);
    const cause = full
      ? 'the disk is full, or was removed'
      : thrown instanceof Error
        ? thrown.message.replace(/\.$/, '')
        : String(thrown);
    throw new ProblemError(error('not-saved', `${name} could not be written: ${cause}. Nothing was kept.`));
  };
}

/** Writes new files into a folder. It never replaces one, so it cannot harm a source. */
export function folderDestination(folder: FileSystemDirectoryHandle): Destination<DroppedFile> {
  const made: FileSystemFileHandle[] = [];
  let open: FileSystemWritableFileStream | undefined;
  const exists = (name: string): Promise<boolean> =>
    folder.getFileHandle(name).then(
      () => true,
      (thrown: Error) => thrown.name !== 'NotFoundError',
    );

  return {
    async prepare(files) {
      const taken: string[] = [];
      for (const { name } of files) if (await exists(name)) taken.push(name);
      if (taken.length > 0)
        fail(
          'not-saved',
          `That folder already has ${listed(taken, 3)}, and no file is ever written over. Choose another name or folder.`,
        );
    },
    async create({ name }) {
      const handle = await folder.getFileHandle(name, { create: true }).catch(explain(name));
      made.push(handle);
      // The browser writes to a temporary file, which takes this name only when it is closed.
      const stream = (open = await handle.createWritable().catch(explain(name)));
      return {
        write: (chunk) => stream.write(chunk).catch(explain(name)),
        close: () => stream.close().catch(explain(name)),
      };
    },
    commit: () => Promise.all(made.map(async (handle) => ({ path: handle.name, file: await handle.getFile() }))),
    async discard() {
      await open?.abort().catch(() => {});
      await Promise.allSettled(made.map(({ name }) => folder.removeEntry(name)));
    },
  };
}
