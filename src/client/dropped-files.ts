import { baseName, looseName } from '../core/paths';
import type { DroppedFile } from './types';

/** Files from an `<input>`, with or without `webkitdirectory`. */
export function chosenFiles(files: Iterable<File>): DroppedFile[] {
  return withoutTopFolder(Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, file })));
}

/** Call this during the drop event itself: the items are gone once it returns. */
export async function droppedFiles(transfer: DataTransfer): Promise<DroppedFile[]> {
  const items = Array.from(transfer.items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const lists = items.map(({ entry, file }) =>
    entry?.isDirectory ? filesUnder(entry) : Promise.resolve(file ? [{ path: file.name, file }] : []),
  );
  return withoutTopFolder((await Promise.all(lists)).flat());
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
