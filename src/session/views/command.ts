// What the page shows, as a command to run beside the files.
import type { Comparison } from '../../api/compare/comparison';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { shellLine } from '../../core/text/shell';
import { renameText } from '../../core/text/typed';

/**
 * The PATHs by which the command finds these checkpoints: URLs, places on disk, or else paths from the folder that was opened.
 * Undefined if the page knows too little to tell them apart.
 */
export function commandPaths(checkpoints: OpenCheckpoint[]): string[] | undefined {
  // Shards whose names give no total are joined only if all are named.
  if (checkpoints.some(({ contents }) => contents.records && contents.unchecked)) return undefined;
  const places = checkpoints.map(({ found, origin }) => {
    const path = origin.fileSet.holderOf(found.roots[0].path);
    const ref = origin.refOf(path);
    return { path, folder: ref?.folder, address: ref && origin.platform.addressOf(ref), files: origin.fileSet };
  });
  // Of separate drops a page is told only their names, so the command runs in the folder that holds them.
  const isOneDrop = new Set(places.flatMap(({ address, files }) => (address ? [] : files))).size < 2;
  const paths = places.map(({ path, folder, address }) =>
    unlikeFlag(address ?? (isOneDrop || !folder ? path : `${folder}/${path}`)),
  );
  return isOneDrop || new Set(paths).size === paths.length ? paths : undefined;
}

export function isPacked({ found: { roots }, origin }: OpenCheckpoint): boolean {
  return origin.fileSet.holderOf(roots[0].path) !== roots[0].path;
}

/** An archive's path does not say which of its checkpoints is meant. With two sides, both are named. */
export function choices(...sides: OpenCheckpoint[]): string[] {
  return sides.some(isPacked) ? sides.flatMap(({ found }) => ['--checkpoint', found.name]) : [];
}

export function unlikeFlag(path: string): string {
  return path.startsWith('-') ? `./${path}` : path;
}

export function diffCommand({ a, b, alignment }: Comparison): string | undefined {
  const { by, rules = [], without = [], roots = [], filter, tensorsOnly } = alignment;
  const paths = commandPaths([...new Set([a, b])]);
  if (!paths) return undefined;
  const renames = rules.flatMap((rule) => ['--rename', renameText(rule)]);
  if (without.length > 0) renames.push('--without', without.join());
  return shellLine([
    'tensorglass',
    'diff',
    ...paths,
    ...roots.flatMap((root) => ['--root', root]),
    ...(filter ? [`--filter=${filter}`] : []),
    ...(tensorsOnly ? ['--tensors-only'] : []),
    ...choices(a, b),
    ...(by === 'position' ? ['--by-position'] : renames),
  ]);
}
