import { createReadStream } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { InputFile } from '../../core/io/file-set';
import { Job } from '../../core/io/job';
import { withCompanions } from '../../api/open/companions';
import { etagOf } from './send-file';

export interface SharedFile {
  /** As the page sees it: below the folder that holds all that was given, with forward slashes. */
  path: string;
  /** On disk, with no link in it. */
  place: string;
  size: number;
  etag: string;
}

/** Hears of each thing that is left out, and why. */
type Warn = (message: string) => void;

/** The given files with their siblings, and all that is in the given folders. Nothing else is ever served. */
export async function sharedFiles(paths: string[], warn: Warn): Promise<SharedFile[]> {
  const given = await Promise.all(paths.map(examine));
  const top = commonFolder(given.map(({ folder }) => folder));
  const folders = given.flatMap(({ folder, file }) => (file ? [] : folder));

  /** `bounds` are the folders that a link may lead into. The user's own choice has none. */
  const share = async (name: string, bounds?: string[]): Promise<SharedFile | undefined> => {
    const place = await realpath(name).catch(() => undefined);
    const stats = place === undefined ? undefined : await stat(place, { bigint: true }).catch(() => undefined);
    if (place === undefined || !stats) return undefined;
    if (bounds && ![...bounds, ...cacheBlobs(name)].some((folder) => contains(folder, place))) {
      warn(`${name} is left out: it is a link that leads outside the given paths. Name it too, to serve it.`);
      return undefined;
    }
    const path = relative(top, name).split(sep).join('/');
    return stats.isFile() ? { path, place, size: Number(stats.size), etag: etagOf(stats) } : undefined;
  };
  const walk = async (folder: string): Promise<SharedFile[]> => {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => {
      warn(`${folder} is left out: it cannot be read.`);
      return [];
    });
    const lists = entries.map(async (entry) => {
      const name = join(folder, entry.name);
      // Folders such as .git and .cache hold copies and credentials, and no checkpoint of their own.
      if (entry.isDirectory()) return entry.name.startsWith('.') ? [] : walk(name);
      return (await share(name, folders)) ?? [];
    });
    return (await Promise.all(lists)).flat();
  };
  const withItsCompanions = async (file: string): Promise<SharedFile[]> => {
    const first = await share(file);
    if (!first) return [];
    const lookUp = async (path: string): Promise<SharedFile | undefined> => {
      const name = join(top, path);
      return contains(dirname(file), name) ? share(name, [dirname(file), ...folders]) : undefined;
    };
    return withCompanions([first], { openFile, lookUp }, new Job());
  };

  const shared = new Map<string, SharedFile>();
  const covered = new Set<string>();
  for (const { folder, file } of given) {
    // A shell's `*` names every shard, and the first has already led to the rest.
    if (file && covered.has(file)) continue;
    for (const found of await (file ? withItsCompanions(file) : walk(folder))) {
      shared.set(found.path, found);
      covered.add(join(top, found.path));
    }
  }
  return [...shared.values()];
}

/** A file keeps its own name even if it is a link, as the files of a Hugging Face cache are. */
async function examine(path: string): Promise<{ folder: string; file?: string }> {
  const stats = await stat(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(code === 'ENOENT' ? `${path} does not exist.` : `${path} cannot be read (${code}).`);
  });
  if (stats.isDirectory()) return { folder: await realpath(path) };
  if (!stats.isFile()) throw new Error(`${path} is neither a file nor a folder. Save it to a file first.`);
  const folder = await realpath(dirname(resolve(path)));
  return { folder, file: join(folder, basename(path)) };
}

function contains(folder: string, place: string): boolean {
  const path = relative(folder, place);
  return path.split(sep)[0] !== '..' && !isAbsolute(path);
}

function commonFolder(folders: string[]): string {
  let top = folders[0];
  while (!folders.every((folder) => contains(top, folder))) {
    if (top === dirname(top)) throw new Error('The paths are on different drives. Serve one drive at a time.');
    top = dirname(top);
  }
  return top;
}

/** In a Hugging Face cache, `<repository>/snapshots/<revision>/…` are links into `<repository>/blobs`. */
function cacheBlobs(name: string): string[] {
  const parts = name.split(sep);
  const at = parts.lastIndexOf('snapshots', -3);
  return at < 0 ? [] : [[...parts.slice(0, at), 'blobs'].join(sep)];
}

function openFile({ path, place, size }: SharedFile): InputFile {
  return {
    path,
    size,
    async *stream(start, length) {
      if (length > 0) yield* createReadStream(place, { start, end: start + length - 1 });
    },
    // Only names are learned here. The page reads the files for itself.
    confirmUnchanged: () => Promise.resolve(),
  };
}
