import { LRUCache } from 'lru-cache';
import { identify } from '../../platform/node/scan-folder';
import { fail } from '../../core/model/problem';
import type { NodeFile } from '../../platform/node/platform';
import type { ScanStore } from '../../platform/scan-store';

/** About 100,000 tensors take a tenth of this. The oldest go first. */
const MAX_CACHED_BYTES = 512 * 2 ** 20;

/** The scans that the launcher's tabs have finished, in front of those in the `--scans` folder. It writes nothing to disk. */
export function memoryScans(folder: ScanStore<NodeFile> | undefined): ScanStore<NodeFile> {
  const cache = new LRUCache<string, Uint8Array>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ length }) => length,
  });
  return {
    identify,
    async list(prefix) {
      return [...[...cache.keys()].filter((name) => name.startsWith(prefix)), ...((await folder?.list(prefix)) ?? [])];
    },
    read: async (name) => cache.get(name) ?? (await folder?.read(name)) ?? fail('missing-file', `${name} is gone.`),
    write: async (name, bytes) => void cache.set(name, bytes),
    async reject(name, why, keep) {
      if (!cache.delete(name)) await folder?.reject(name, why, keep);
    },
    noteAbsent: (what) => folder?.noteAbsent(what),
  };
}
