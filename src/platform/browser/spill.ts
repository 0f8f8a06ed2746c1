// Spills lie in the browser's private storage for this origin. Only a worker can use them.
import type { Spill } from '../../core/io/spill';

const FOLDER = 'tensorglass-spills';

/** TypeScript's worker types cannot be loaded beside the DOM's. */
interface SyncFile {
  createSyncAccessHandle(): Promise<{
    read(into: Uint8Array, options: { at: number }): number;
    write(bytes: Uint8Array, options: { at: number }): number;
    close(): void;
  }>;
}

async function spillFolder(create: boolean): Promise<FileSystemDirectoryHandle> {
  return (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER, { create });
}

/** A worker that is ended cannot remove its own. Those that are in use are locked, and stay. */
export async function removeAbandonedSpills(): Promise<void> {
  try {
    const folder = await spillFolder(false);
    for await (const name of folder.keys()) await folder.removeEntry(name).catch(() => {});
  } catch {
    // There are none, or the browser gives no storage.
  }
}

export async function openStorageSpill(): Promise<Spill | undefined> {
  try {
    const folder = await spillFolder(true);
    const name = crypto.randomUUID();
    const handle = await (
      (await folder.getFileHandle(name, { create: true })) as unknown as SyncFile
    ).createSyncAccessHandle();
    let size = 0;
    return {
      append(bytes) {
        const at = size;
        size += bytes.length;
        try {
          // Chromium can tell of a failure by the count alone.
          return handle.write(bytes, { at }) === bytes.length ? at : undefined;
        } catch {
          return undefined;
        }
      },
      read(at, into) {
        if (handle.read(into, { at }) !== into.length)
          throw new Error("The browser's storage gave back less than was written to it");
      },
      async close() {
        handle.close();
        await folder.removeEntry(name).catch(() => {});
      },
    };
  } catch {
    return undefined;
  }
}
