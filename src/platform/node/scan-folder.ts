import { readFileSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../core/collections';
import { hexDigest } from '../../codecs/hex-digest';
import { fail } from '../../core/model/problem';
import { urlOf } from '../file-ref';
import type { FileIdentity, ScanStore } from '../scan-store';
import type { NodeFile } from './platform';
import { causeOf } from './system-error';

/** A long run asks once for each step. A listing is used again for so long that listing takes this share of the time. */
const MAX_LISTING_SHARE = 0.02;

export async function identify(ref: NodeFile): Promise<FileIdentity | undefined> {
  if ('place' in ref) return { address: ref.place, version: ref.version };
  // A query may be a secret, and a signed one is new each time.
  const address = urlOf(ref)?.split('?')[0];
  const { file } = ref;
  // A file that came whole is small.
  const version = 'url' in file ? file.version : await hexDigest(new Uint8Array(await file.arrayBuffer()));
  return address && version ? { address, version: `${file.size} ${version}` } : undefined;
}

/** Reads the saved scans in a folder, and says which it cannot use. */
export function scanFolder(folder: string, warn: (message: string) => void): ScanStore<NodeFile> {
  let listing: { byPrefix: Map<string, string[]>; until: number } | undefined;
  return {
    identify,
    async list(prefix, fresh) {
      const began = performance.now();
      if (fresh || !listing || began > listing.until) {
        const names = await readdir(folder).catch((thrown: NodeJS.ErrnoException) => {
          if (thrown.code !== 'ENOENT') warn(`The saved scans in ${folder} cannot be read: ${causeOf(thrown)}.`);
          return [];
        });
        const byPrefix = groupBy(names, (name) => name.slice(0, prefix.length));
        listing = { byPrefix, until: began + (performance.now() - began) / MAX_LISTING_SHARE };
      }
      return listing.byPrefix.get(prefix) ?? [];
    },
    // A long run has thousands of small ones, and the thread pool would take four turns for each.
    read: async (name) => readFileSync(join(folder, name)),
    reject: async (name, why) => warn(`The saved scan ${join(folder, name)} ${why}. It is not used.`),
    noteAbsent: (what) => warn(`${folder} has no saved scan of ${what}. Scanning that now.`),
  };
}

/** The same, for the command that fills it. Many tasks may do so at once, on many machines. */
export function writableScanFolder(folder: string, warn: (message: string) => void): ScanStore<NodeFile> {
  return {
    ...scanFolder(folder, warn),
    async write(name, bytes) {
      const draft = join(folder, `.${crypto.randomUUID()}.partial`);
      try {
        await mkdir(folder, { recursive: true });
        const handle = await open(draft, 'wx');
        await handle
          .writeFile(bytes)
          .then(() => handle.sync())
          .finally(() => handle.close());
        await rename(draft, join(folder, name));
      } catch (thrown) {
        await rm(draft, { force: true }).catch(() => {});
        fail('not-saved', `The scan could not be saved in ${folder}: ${causeOf(thrown)}.`);
      }
    },
    async reject(name, why, keep) {
      warn(`The saved scan ${join(folder, name)} ${why}. It is scanned anew.`);
      if (!keep) await rm(join(folder, name), { force: true }).catch(() => {});
    },
    noteAbsent() {},
  };
}
