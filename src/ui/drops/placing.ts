// A browser tells nothing of where a lone file lies, so it is put where the checkpoint looks for it.
import type { DroppedFile, Survey } from '../../client/types';
import { groupBy } from '../../core/collections';
import { baseName, looseName } from '../../core/io/paths';
import { listed } from '../../core/text/humanize';

export function nameOf(path: string): string {
  return looseName(baseName(path));
}

/** Whether the files came by themselves, and not in a folder or from an address. */
export function isLoose(files: DroppedFile[]): boolean {
  return files.every(({ path, file, folder }) => folder === undefined && !path.includes('/') && !('url' in file));
}

/** Each file goes where one of its name is missing, and otherwise into the checkpoint's own folder. */
export function placed(files: DroppedFile[], { missing, home }: Pick<Survey, 'missing' | 'home'>): DroppedFile[] {
  const wanted = groupBy(new Set(missing), nameOf);
  return files.map((file) => {
    const paths = wanted.get(nameOf(file.path)) ?? [];
    return { ...file, path: paths.length === 1 ? paths[0] : home + file.path };
  });
}

/** Whether every one of the files has the name of one that is missing. */
export function areAllMissing(files: DroppedFile[], missing: string[]): boolean {
  const names = new Set(missing.map(nameOf));
  return files.length > 0 && files.every(({ path }) => names.has(nameOf(path)));
}

/** Pairs of files, one from each list, with the same key. */
export function pairsBy(
  a: DroppedFile[],
  b: DroppedFile[],
  keyOf: (file: DroppedFile) => string,
): [DroppedFile, DroppedFile][] {
  const others = groupBy(b, keyOf);
  return a.flatMap((file) => (others.get(keyOf(file)) ?? []).map((other): [DroppedFile, DroppedFile] => [file, other]));
}

/** Equal for two sightings of one file. Two files can share it too, if they were written in the same instant. */
export function stampOf({ path, file }: DroppedFile): string {
  return `${nameOf(path)} ${file.size} ${'url' in file ? file.url : file.lastModified}`;
}

export function namesOf(files: DroppedFile[]): string {
  const folder = files.at(0)?.folder;
  return folder ?? listed(files.map(({ path }) => baseName(path)));
}

export function additionText(added: DroppedFile[]): string {
  return `Added ${namesOf(added)} to the files that came before.`;
}
