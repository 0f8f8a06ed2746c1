// A browser does not say which folder a lone file is from, so it is put where the checkpoint looks for it.
import { groupBy } from '../../core/collections';
import { baseName, looseName } from '../../core/io/paths';
import type { FileRef } from '../../platform/file-ref';
import type { Survey } from './survey';

export function nameOf(path: string): string {
  return looseName(baseName(path));
}

/** Whether the files came by themselves, and not in a folder or from an address. */
export function isLoose(files: FileRef[]): boolean {
  return files.every(({ path, folder, namedFolder }) => (folder ?? namedFolder) === undefined && !path.includes('/'));
}

/** Each file goes where one of its name is missing, and otherwise into the checkpoint's own folder. */
export function placed(files: FileRef[], { missing, home }: Pick<Survey, 'missing' | 'home'>): FileRef[] {
  const wanted = groupBy(new Set(missing), nameOf);
  return files.map((file) => {
    const paths = wanted.get(nameOf(file.path)) ?? [];
    return { ...file, path: paths.length === 1 ? paths[0] : home + file.path };
  });
}

/** Where a drop lands: on the open checkpoint, or on the one that it is compared with. */
export type Zone = 'open' | 'compare';

/** Lone files that only the other zone's checkpoint lacks go to that zone. */
export function zoneOfFiles(files: FileRef[], zone: Zone, missing: Record<Zone, string[]>): Zone {
  const areMissingIn = (one: Zone): boolean => {
    const names = new Set(missing[one].map(nameOf));
    return files.every(({ path }) => names.has(nameOf(path)));
  };
  const other = zone === 'open' ? 'compare' : 'open';
  return isLoose(files) && areMissingIn(other) && !areMissingIn(zone) ? other : zone;
}
