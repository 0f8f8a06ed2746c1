import { baseName, looseName } from '../core/io/paths';
import type { DroppedFile } from './types';

/** Files from an `<input>`, with or without `webkitdirectory`. */
export function chosenFiles(files: Iterable<File>): DroppedFile[] {
  return withoutTopFolder(Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, file })));
}

/**
 * Call this during the drop event itself: the items are gone once it returns. The function that it gives lists the
 * files as they are at each call, so a folder that training still writes to can be opened again.
 */
export function droppedFiles(transfer: DataTransfer): () => Promise<DroppedFile[]> {
  const items = Array.from(transfer.items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const filesOf = async ({ entry, file }: (typeof items)[number]): Promise<DroppedFile[]> => {
    const found = entry ? await filesUnder(entry) : [];
    // What a script drops has no entry.
    return found.length > 0 || entry?.isDirectory || !file ? found : [{ path: file.name, file }];
  };
  return async () => withoutTopFolder((await Promise.all(items.map(filesOf))).flat());
}

async function filesUnder(entry: FileSystemEntry): Promise<DroppedFile[]> {
  if (entry.isFile) {
    // A file that cannot be had, such as a dead link, is left out. A checkpoint that needs it will name it.
    const file = await new Promise<File | undefined>((resolve) =>
      (entry as FileSystemFileEntry).file(resolve, () => resolve(undefined)),
    );
    return file ? [{ path: entry.fullPath.replace(/^\//, ''), file }] : [];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const lists: DroppedFile[][] = [];
  // Entries come a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return lists.flat();
    lists.push(...(await Promise.all(batch.map(filesUnder))));
  }
}

/** The dropped folder's own name would only lengthen every path. */
function withoutTopFolder(files: DroppedFile[]): DroppedFile[] {
  const top = /^[^/]*\//.exec(files.at(0)?.path ?? '')?.[0];
  if (!top || !files.every(({ path }) => path.startsWith(top))) return files;
  return files.map(({ path, file }) => ({ path: path.slice(top.length), file }));
}

/**
 * `held` together with `added`, if those supply one of its missing files: each goes where it was looked for.
 * Undefined if they do not, or if they bring a file that is held already, which makes them a checkpoint of their own.
 */
export function completedWith(held: DroppedFile[], missing: string[], added: DroppedFile[]): DroppedFile[] | undefined {
  const placed = added.map(({ path, file }) => {
    const wanted = missing.filter((candidate) => looseName(baseName(candidate)) === looseName(baseName(path)));
    return { path: wanted.length === 1 ? wanted[0] : path, file, supplies: wanted.length > 0 };
  });
  const heldPaths = new Set(held.map(({ path }) => path));
  if (!placed.some(({ supplies }) => supplies) || placed.some(({ path }) => heldPaths.has(path))) return undefined;
  return [...held, ...placed.map(({ path, file }) => ({ path, file }))];
}
