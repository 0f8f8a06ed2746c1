import type { Destination } from '../../convert/save';
import { baseName } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import { refuseExisting } from '../failures';
import type { DroppedFile } from '../file-ref';

type Step = 'writing' | 'closing';

function causeOf(thrown: unknown, step: Step): string {
  if (!(thrown instanceof Error)) return String(thrown);
  const said = thrown.message.replace(/\.$/, '');
  // Chromium reports a full disk in the middle of a large write as an abort. It checks a file for safety as it closes it.
  const aborted = thrown.name === 'AbortError';
  const refused = ['NotAllowedError', 'SecurityError'].includes(thrown.name);
  if (refused || (aborted && (step === 'closing' || /block|polic|safe browsing/i.test(said))))
    return `the browser blocked it (${said}). Try another folder, or download it`;
  return aborted || thrown.name === 'QuotaExceededError' ? 'the disk is full, or was removed' : said;
}

function explain(name: string, step: Step = 'writing'): (thrown: unknown) => never {
  return (thrown) => fail('not-saved', `${name} could not be written: ${causeOf(thrown, step)}. Nothing was saved.`);
}

/** Writes new files into a folder. It never replaces one, so it cannot harm a source. */
export function folderDestination(folder: FileSystemDirectoryHandle): Destination<DroppedFile> {
  const made: { path: string; handle: FileSystemFileHandle }[] = [];
  /** The files and subfolders that are new, outermost first. */
  const added: { parent: FileSystemDirectoryHandle; name: string }[] = [];
  let open: FileSystemWritableFileStream | undefined;
  const fileAt = async (path: string, create = false): Promise<FileSystemFileHandle> => {
    let parent = folder;
    for (const name of path.split('/').slice(0, -1)) {
      const outer = parent;
      parent = await outer.getDirectoryHandle(name).catch((thrown: Error) => {
        if (!create || thrown.name !== 'NotFoundError') throw thrown;
        added.push({ parent: outer, name });
        return outer.getDirectoryHandle(name, { create });
      });
    }
    const handle = await parent.getFileHandle(baseName(path), { create });
    if (create) added.push({ parent, name: handle.name });
    return handle;
  };
  const exists = (name: string): Promise<boolean> =>
    fileAt(name).then(
      () => true,
      (thrown: Error) => thrown.name !== 'NotFoundError',
    );

  return {
    prepare: (files) => refuseExisting('That folder', files, exists),
    async create({ name }) {
      const handle = await fileAt(name, true).catch(explain(name));
      made.push({ path: name, handle });
      // The browser writes to a temporary file, which takes this name only when it is closed.
      const stream = (open = await handle.createWritable().catch(explain(name)));
      return {
        write: (chunk) => stream.write(chunk).catch(explain(name)),
        close: () => stream.close().catch(explain(name, 'closing')),
      };
    },
    commit: () => Promise.all(made.map(async ({ path, handle }) => ({ path, file: await handle.getFile() }))),
    async discard() {
      await open?.abort().catch(() => {});
      for (const { parent, name } of added.toReversed()) await parent.removeEntry(name).catch(() => {});
    },
  };
}
