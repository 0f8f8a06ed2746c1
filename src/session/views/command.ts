// What the page shows, as a command to run beside the files.
import type { Comparison } from '../../api/compare/comparison';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { shellLine } from '../../core/text/shell';
import { renameText } from '../../core/text/typed';

/** The PATH by which the command finds a checkpoint: its URL, or one of its files from the folder that was opened. */
export function commandPath({ found, origin }: OpenCheckpoint): string {
  const path = origin.fileSet.holderOf(found.roots[0].path);
  const ref = origin.refs.find((candidate) => candidate.path === path);
  return unlikeFlag((ref && origin.platform.addressOf(ref)) ?? path);
}

/** An archive's path does not say which of its checkpoints is meant. With two sides, both are named. */
export function choices(...sides: OpenCheckpoint[]): string[] {
  const isPacked = ({ found: { roots }, origin }: OpenCheckpoint): boolean =>
    origin.fileSet.holderOf(roots[0].path) !== roots[0].path;
  return sides.some(isPacked) ? sides.flatMap(({ found }) => ['--checkpoint', found.name]) : [];
}

export function unlikeFlag(path: string): string {
  return path.startsWith('-') ? `./${path}` : path;
}

export function diffCommand({ a, b, alignment: { by, rules = [], without = [] } }: Comparison): string {
  const paths = [a, b].map(commandPath);
  // A page is not told where dropped files lie.
  const placed =
    paths[0] === paths[1] && a.origin !== b.origin ? [`FOLDER_A/${paths[0]}`, `FOLDER_B/${paths[1]}`] : paths;
  const renames = rules.flatMap((rule) => ['--rename', renameText(rule)]);
  if (without.length > 0) renames.push('--without', without.join());
  return shellLine([
    'tensorglass',
    'diff',
    ...placed,
    ...choices(a, b),
    ...(by === 'position' ? ['--by-position'] : renames),
  ]);
}
