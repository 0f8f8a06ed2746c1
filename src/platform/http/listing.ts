import { staysInside } from '../../core/io/paths';
import type { DroppedFile } from '../file-ref';
import { companionAddress } from './address';

/** The files that a folder's address lists, as the launcher's does. */
export function listedFiles(folder: URL, files: { path: string; size: number; etag?: string }[]): DroppedFile[] {
  return files
    .filter(({ path }) => staysInside(path))
    .map(({ path, size, etag }) => ({
      path,
      namedFolder: '',
      file: { url: companionAddress(folder, path).href, size, version: etag },
    }));
}
