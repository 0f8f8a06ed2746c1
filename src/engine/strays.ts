import { FORMAT_NAMES } from '../core/format-names';
import { counted, listed } from '../core/phrases';
import { error, type Problem } from '../core/problem';
import type { Probe } from '../formats/format';

/** What to say of files that belong to no checkpoint. Beside one that opened, they are no error. */
export function strayProblems(strays: Probe[], anythingFound: boolean): Problem[] {
  if (anythingFound) return [];
  const supported = `Tensorglass reads ${listed(Object.values(FORMAT_NAMES), Infinity)}.`;
  const [first] = strays;
  if (strays.length === 0) return [error('not-a-checkpoint', `There are no files in what was dropped. ${supported}`)];
  if (strays.length > 1) {
    const names = listed(
      strays.map(({ path }) => path),
      4,
    );
    return [
      error(
        'not-a-checkpoint',
        `None of these ${counted(strays.length, 'file')} is a checkpoint: ${names}. ${supported}`,
      ),
    ];
  }
  const what =
    first.size === 0 ? 'is empty' : 'is not in a known format. If it is a data blob, add the file that describes it';
  return [error('not-a-checkpoint', `${first.path} ${what}. ${supported}`, { file: first.path })];
}
