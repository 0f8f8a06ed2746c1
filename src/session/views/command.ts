// What the page shows, as a command to run beside the files.
import type { Comparison } from '../../api/compare/comparison';
import type { Inspection } from '../../api/open/inspection';
import { shellLine } from '../../core/text/shell';

/** The PATH by which the command finds a checkpoint: its URL, or one of its files from the folder that was opened. */
export function commandPath({ found, origin }: Inspection): string {
  const { path } = found.roots[0];
  const ref = origin.refs.find((candidate) => candidate.path === path);
  const address = (ref && origin.platform.addressOf(ref)) ?? path;
  return address.startsWith('-') ? `./${address}` : address;
}

export function diffCommand({ a, b, alignment: { by, rules = [] } }: Comparison): string {
  const paths = [a, b].map(commandPath);
  // A page is not told where dropped files lie.
  const placed =
    paths[0] === paths[1] && a.origin !== b.origin ? [`FOLDER_A/${paths[0]}`, `FOLDER_B/${paths[1]}`] : paths;
  const renames = rules.flatMap(({ pattern, replacement }) => ['--rename', `${pattern}=${replacement}`]);
  return shellLine(['tensorglass', 'diff', ...placed, ...(by === 'position' ? ['--by-position'] : renames)]);
}
