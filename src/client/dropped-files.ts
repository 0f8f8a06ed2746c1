import type { DroppedFile } from './types';

/** Files from an `<input>`, with or without `webkitdirectory`. */
export function chosenFiles(files: Iterable<File>): DroppedFile[] {
  return withoutTopFolder(Array.from(files, (file) => droppedFile(file.webkitRelativePath || file.name, file)));
}

function droppedFile(path: string, file: File): DroppedFile {
  return { path, file, modified: file.lastModified };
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
    return found.length > 0 || entry?.isDirectory || !file ? found : [droppedFile(file.name, file)];
  };
  return async () => withoutTopFolder((await Promise.all(items.map(filesOf))).flat());
}

async function filesUnder(entry: FileSystemEntry): Promise<DroppedFile[]> {
  if (entry.isFile) {
    // A file that cannot be had, such as a dead link, is left out. A checkpoint that needs it will name it.
    const file = await new Promise<File | undefined>((resolve) =>
      (entry as FileSystemFileEntry).file(resolve, () => resolve(undefined)),
    );
    return file ? [droppedFile(entry.fullPath.replace(/^\//, ''), file)] : [];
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
  const folder = /^[^/]*(?=\/)/.exec(files.at(0)?.path ?? '')?.[0];
  if (!folder || !files.every(({ path }) => path.startsWith(`${folder}/`))) return files;
  return files.map((file) => ({ ...file, folder, path: file.path.slice(folder.length + 1) }));
}
