import { readdir, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { mapConcurrently } from '../../core/io/concurrently';
import { fail, type Problem } from '../../core/model/problem';
import { sideFileKind } from '../../models/file-names';
import type { FileLocation } from '../file-ref';
import { factsOfStats, type DiskFile } from './file';
import { causeOf } from './system-error';

/** What follows the prefix by which TensorFlow names a checkpoint, in the name of its first file. */
const AFTER_PREFIX = /^(\.index|-0+-of-\d+)$/;

const DATA_NAME =
  /\.(safetensors|bin|pth?|ckpt|gguf|distcp|rec|tfrecords?|h5|keras|np[yz]|onnx|index|data|model|optimizer)(-[\d-]+(of-\d+)?)?$/i;

export interface DiskPolicy {
  /** Links are followed only within the given paths, as the files are to be served. */
  confined: boolean;
  /** Hears of each thing that is left out, and why. */
  warn: (message: string, severity?: Problem['severity'], file?: string) => void;
}

/** The user's own paths, whose links may lead anywhere. What cannot be listed is added to `leftOut`. */
export function ownPaths(leftOut: Problem[]): DiskPolicy {
  return {
    confined: false,
    warn: (message, severity = 'warning', file) =>
      void leftOut.push({ severity, code: 'unreachable', message, ...(file && { file }) }),
  };
}

/** All that is in the given folders, and the given files. Paths are below the folder that holds all that was given. */
export async function locatePaths(paths: string[], { confined, warn }: DiskPolicy): Promise<FileLocation<DiskFile>[]> {
  const given = await Promise.all(paths.map(examine));
  const top = commonFolder(given.map(({ folder }) => folder));
  const folders = given.flatMap(({ folder, file }) => (file ? [] : folder));

  /** `bounds` are the folders that a link may lead into. The user's own choice has none. */
  const fileAt = async (name: string, bounds?: string[]): Promise<DiskFile | undefined> => {
    const place = await realpath(name).catch(() => undefined);
    const stats = place === undefined ? undefined : await stat(place, { bigint: true }).catch(() => undefined);
    if (place === undefined || !stats) return undefined;
    if (confined && bounds && isPrivate(name)) return undefined;
    const outside = bounds && ![...bounds, ...cacheBlobs(name)].some((folder) => contains(folder, place));
    if (outside && (confined || stats.isDirectory())) {
      warn(`${name} is left out: it is a link that leads outside the given paths. Name it too, to include it.`);
      return undefined;
    }
    const path = relative(top, name).split(sep).join('/');
    return stats.isFile()
      ? {
          path,
          folder: top.split(sep).join('/'),
          address: name,
          place,
          sha256: await cachedDigest(name, place),
          modified: Number(stats.mtimeMs),
          ...factsOfStats(stats),
        }
      : undefined;
  };
  const walk = async (folder: string): Promise<DiskFile[]> => {
    const entries = await readdir(folder, { withFileTypes: true }).catch((thrown: unknown) => {
      warn(`${folder} is left out: ${causeOf(thrown)}.`, 'error');
      return [];
    });
    const lists = await mapConcurrently(entries, async (entry) => {
      const name = join(folder, entry.name);
      // Folders such as .git and .cache hold copies and credentials, and no checkpoint of their own.
      if (entry.isDirectory()) return entry.name.startsWith('.') ? [] : walk(name);
      if (entry.isSymbolicLink() && isNeeded(entry.name) && !(await stat(name).catch(() => undefined))) {
        const path = relative(top, name).split(sep).join('/');
        warn(`${path} is a link that leads to no file. Restore what it led to, or remove it.`, 'error', path);
      }
      return (await fileAt(name, folders)) ?? [];
    });
    return lists.flat();
  };

  return mapConcurrently(given, async ({ folder, file }) => {
    if (!file) {
      const files = await walk(folder);
      if (files.length === 0 && given.length > 1) warn(`${folder} was named, but is empty.`, 'error');
      const namedFolder = folder === top ? '' : `${relative(top, folder).split(sep).join('/')}/`;
      return { files: files.map((one) => ({ ...one, namedFolder })) };
    }
    const first = await fileAt(file);
    const lookUp = async (path: string): Promise<DiskFile | undefined> => {
      const name = join(top, path);
      return contains(folder, name) ? fileAt(name, [folder, ...folders]) : undefined;
    };
    return { files: first ? [first] : [], lookUp };
  });
}

/** Trackers and editors leave dead links in many a run's folder, and those are no loss. */
function isNeeded(name: string): boolean {
  return !name.startsWith('.') && (DATA_NAME.test(name) || sideFileKind(name) !== undefined);
}

/** A file keeps its own name even if it is a link, as the files of a Hugging Face cache are. */
async function examine(path: string): Promise<{ folder: string; file?: string }> {
  const stats = await stat(path).catch((thrown: NodeJS.ErrnoException) =>
    thrown.code === 'ENOENT' ? undefined : fail('unreachable', `${path} cannot be read: ${causeOf(thrown)}.`),
  );
  if (!stats) return examine((await fileWithPrefix(path)) ?? fail('missing-file', `${path} does not exist.`));
  if (stats.isDirectory()) return { folder: await realpath(path) };
  if (!stats.isFile()) fail('unsupported', `${path} is neither a file nor a folder. Save it to a file first.`);
  const folder = await realpath(dirname(resolve(path)));
  return { folder, file: join(folder, basename(path)) };
}

async function fileWithPrefix(path: string): Promise<string | undefined> {
  const prefix = basename(path);
  const entries = await readdir(dirname(path), { withFileTypes: true }).catch(() => []);
  const first = entries.find(({ name }) => name.startsWith(prefix) && AFTER_PREFIX.test(name.slice(prefix.length)));
  return first && join(dirname(path), first.name);
}

/** A hidden file, such as `.env`, unless a checkpoint format has one of that name. */
function isPrivate(name: string): boolean {
  return basename(name).startsWith('.') && !/^\.(metadata|z(array|attrs|group|metadata))$/.test(basename(name));
}

function contains(folder: string, place: string): boolean {
  const path = relative(folder, place);
  return path.split(sep)[0] !== '..' && !isAbsolute(path);
}

function commonFolder(folders: string[]): string {
  let top = folders[0];
  while (!folders.every((folder) => contains(top, folder))) {
    if (top === dirname(top)) fail('unsupported', 'The paths are on different drives. Open one drive at a time.');
    top = dirname(top);
  }
  return top;
}

/** In a Hugging Face cache, `<repository>/snapshots/<revision>/…` are links into `<repository>/blobs`, and those may link on to `<cache>/blobs`. */
function cacheBlobs(name: string): string[] {
  const parts = name.split(sep);
  const at = parts.lastIndexOf('snapshots', -3);
  if (at < 0) return [];
  const repository = parts.slice(0, at).join(sep);
  const isCached = /^(models|datasets|spaces)--/.test(basename(repository));
  return [repository, ...(isCached ? [dirname(repository)] : [])].map((folder) => join(folder, 'blobs'));
}

/** The Hub's cache names a large file's blob by its SHA-256. A blob that this one links on to has another hash. */
async function cachedDigest(name: string, place: string): Promise<string | undefined> {
  const blob = name !== place && cacheBlobs(name).length > 0 ? await readlink(name).catch(() => name) : name;
  return /(?<=(models|datasets|spaces)--[^/\\]+[/\\]blobs[/\\])[\da-f]{64}$/.exec(resolve(dirname(name), blob))?.[0];
}
