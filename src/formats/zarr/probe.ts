// Zarr and Orbax are known by their files' names, as their own libraries know them.
import { foldersAbove, folderOf } from '../../core/io/paths';

export const ZARR_HEADER = /(^|\/)(\.zarray|zarr\.json)$/;
/** Any file that describes an array or a group. */
export const ZARR_JSON = /(^|\/)(\.z(array|group|attrs|metadata)|zarr\.json)$/;
export const UNFINISHED_SAVE = /\.orbax-checkpoint-tmp[^/]*\//;

export const CHUNK_KEY = /^(c|\d+)([./]\d+)*$/;

const OCDBT_DATA = /(^|\/)d\/[\da-f]{32}$/;

/** The chunks of arrays, and OCDBT's data files. */
export function dataAmong(paths: string[]): (path: string) => boolean {
  const arrays = new Set(paths.filter((path) => ZARR_HEADER.test(path)).map(folderOf));
  const isChunk = (path: string): boolean =>
    foldersAbove(path).some((folder) => arrays.has(folder) && CHUNK_KEY.test(path.slice(folder.length)));
  return (path) => OCDBT_DATA.test(path) || (arrays.size > 0 && isChunk(path));
}
