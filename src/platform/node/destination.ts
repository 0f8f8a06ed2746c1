import { rmSync } from 'node:fs';
import { link, lstat, mkdir, open, realpath, rename, rm, rmdir, stat, type FileHandle } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Destination } from '../../convert/save';
import { mapConcurrently } from '../../core/io/concurrently';
import { fail } from '../../core/model/problem';
import { refuseExisting } from '../failures';
import { factsOfStats, type DiskFile } from './file';
import { causeOf } from './system-error';

function explain(subject: string): (thrown: unknown) => never {
  return (thrown) => {
    const full = ['ENOSPC', 'EDQUOT'].includes((thrown as NodeJS.ErrnoException).code ?? '');
    return fail(
      'not-saved',
      `${subject} could not be written: ${full ? 'the disk is full' : causeOf(thrown)}. Nothing was saved.`,
    );
  };
}

function exists(place: string): Promise<boolean> {
  return lstat(place).then(
    () => true,
    () => false,
  );
}

/** A link, unlike a rename, fails if the name was taken meanwhile. Some file systems have no links. */
function publish(draft: string, place: string): Promise<void> {
  return link(draft, place).catch(async (thrown: unknown) => {
    if (await exists(place)) throw thrown;
    await rename(draft, place);
  });
}

/** Windows and some network file systems cannot sync a folder. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r').catch(() => undefined);
  await handle?.sync().catch(() => {});
  await handle?.close();
}

async function removeEmpty(innermost: string, outermost: string): Promise<void> {
  for (let place = innermost; place.length >= outermost.length; place = dirname(place))
    await rmdir(place).catch(() => {});
}

/** `writeFile` would go in small pieces, each of which waits for this thread while it prepares the next chunk. */
async function writeAll(handle: FileHandle, chunk: Uint8Array): Promise<void> {
  for (let at = 0; at < chunk.length;) at += (await handle.write(chunk, at)).bytesWritten;
}

/**
 * Writes new files into a folder, which it makes if need be. They are hidden drafts until all are complete, so even a
 * killed process leaves nothing that looks like output. It never replaces a file.
 */
export function diskDestination(given: string): Destination<DiskFile> {
  const folder = resolve(given);
  const drafts: { name: string; draft: string; handle: FileHandle }[] = [];
  const published: string[] = [];
  const subfolders: [innermost: string, outermost: string][] = [];
  /** The outermost folder that was made for the output. */
  let made: string | undefined;
  const remove = (places: string[]): Promise<unknown> => Promise.allSettled(places.map((place) => rm(place)));
  // For a command that is told to end, and cannot wait for its work to unwind.
  const removeDrafts = (): void => {
    for (const place of [...drafts.map(({ draft }) => draft), ...published]) rmSync(place, { force: true });
  };

  return {
    prepare: (files) => refuseExisting(given, files, (name) => exists(join(folder, name))),
    async create({ name }) {
      made ??= await mkdir(folder, { recursive: true }).catch(explain(given));
      const draft = join(folder, `.tensorglass-${crypto.randomUUID()}.partial`);
      const handle = await open(draft, 'wx').catch(explain(join(given, name)));
      if (drafts.length === 0) process.once('exit', removeDrafts);
      drafts.push({ name, draft, handle });
      return {
        write: (chunk) => writeAll(handle, chunk).catch(explain(join(given, name))),
        // After a power cut, a file that has its final name must have its bytes too.
        close: () =>
          handle
            .sync()
            .then(() => handle.close())
            .catch(explain(join(given, name))),
      };
    },
    async commit() {
      for (const { name, draft } of drafts) {
        const inner = await mkdir(dirname(join(folder, name)), { recursive: true }).catch(explain(join(given, name)));
        if (inner !== undefined) subfolders.push([dirname(join(folder, name)), inner]);
        await publish(draft, join(folder, name)).catch(explain(join(given, name)));
        published.push(join(folder, name));
      }
      await remove(drafts.map(({ draft }) => draft));
      for (const place of new Set([...published.map((file) => dirname(file)), folder])) await syncFolder(place);
      process.off('exit', removeDrafts);
      return mapConcurrently(drafts, async ({ name }) => {
        const place = await realpath(join(folder, name));
        const stats = await stat(place, { bigint: true });
        return { path: name, address: place, place, ...factsOfStats(stats) };
      });
    },
    async discard() {
      process.off('exit', removeDrafts);
      await Promise.allSettled(drafts.map(({ handle }) => handle.close()));
      await remove([...drafts.map(({ draft }) => draft), ...published]);
      for (const [innermost, outermost] of subfolders.toReversed()) await removeEmpty(innermost, outermost);
      if (made !== undefined) await removeEmpty(folder, made);
    },
  };
}
