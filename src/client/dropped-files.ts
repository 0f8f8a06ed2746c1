import { numberedText } from '../core/io/file-kinds';
import { mapConcurrently } from '../core/io/concurrently';
import type { DroppedFile } from './types';

export { isLoose, zoneOfFiles } from '../api/drops/placing';

/** Files from an `<input>`, with or without `webkitdirectory`. */
export function chosenFiles(files: Iterable<File>): DroppedFile[] {
  return withoutTopFolder(Array.from(files, (file) => droppedFile(file.webkitRelativePath || file.name, file)));
}

function droppedFile(path: string, file: File): DroppedFile {
  return { path, file, modified: file.lastModified, namedFolder: /^[^/]*\//.exec(path)?.[0] };
}

/** A browser takes half a millisecond to hand over each file, so the numbered text files of a large folder are listed only if needed. */
export interface Listing {
  likely: DroppedFile[];
  /** How many `likely` leaves out. */
  unlisted: number;
  all(): Promise<DroppedFile[]>;
}

/**
 * Call this during the drop event itself: the items are gone once it returns. The function that it gives lists the
 * files as they are at each call, so a folder that training still writes to can be opened again.
 */
export function droppedFiles(transfer: DataTransfer): () => Promise<Listing> {
  const items = Array.from(transfer.items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const folders = items.flatMap(({ entry }) => (entry?.isDirectory ? entry : []));
  return async () => {
    const lone = await mapConcurrently(items, async ({ entry, file }) => {
      if (entry?.isDirectory) return [];
      const found = entry ? await filesOf([entry]) : [];
      // What a script drops has no entry.
      return found.length > 0 || !file ? found : [droppedFile(file.name, file)];
    });
    const entries = await entriesUnder(folders);
    const bulk = numberedText(entries.map(({ fullPath }) => fullPath));
    const likely = [...lone.flat(), ...(await filesOf(entries.filter(({ fullPath }) => !bulk.has(fullPath))))];
    const rest = entries.filter(({ fullPath }) => bulk.has(fullPath));
    return {
      likely: withoutTopFolder(likely),
      unlisted: rest.length,
      all: async () => withoutTopFolder([...likely, ...(await filesOf(rest))]),
    };
  };
}

async function entriesUnder(folders: FileSystemEntry[]): Promise<FileSystemEntry[]> {
  if (folders.length === 0) return [];
  const entries = (await mapConcurrently(folders, entriesIn)).flat();
  const deeper = await entriesUnder(entries.filter(({ isDirectory }) => isDirectory));
  return [...entries.filter(({ isFile }) => isFile), ...deeper];
}

async function entriesIn(folder: FileSystemEntry): Promise<FileSystemEntry[]> {
  const reader = (folder as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  // They come a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

/** A file that cannot be had, such as a dead link, is left out. A checkpoint that needs it will name it. */
async function filesOf(entries: FileSystemEntry[]): Promise<DroppedFile[]> {
  const lists = await mapConcurrently(entries, async (entry) => {
    const file = await new Promise<File | undefined>((resolve) =>
      (entry as FileSystemFileEntry).file(resolve, () => resolve(undefined)),
    );
    return file ? [droppedFile(entry.fullPath.replace(/^\//, ''), file)] : [];
  });
  return lists.flat();
}

/** The dropped folder's own name would only lengthen every path. */
function withoutTopFolder(files: DroppedFile[]): DroppedFile[] {
  const folder = /^[^/]*(?=\/)/.exec(files.at(0)?.path ?? '')?.[0];
  if (!folder || !files.every(({ path }) => path.startsWith(`${folder}/`))) return files;
  return files.map((file) => ({ ...file, folder, namedFolder: '', path: file.path.slice(folder.length + 1) }));
}
