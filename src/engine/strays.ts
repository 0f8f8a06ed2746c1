import { FORMAT_NAMES } from '../core/format-names';
import { looseName } from '../core/paths';
import { counted, listed } from '../core/phrases';
import { error, type Problem } from '../core/problem';
import type { Probe } from '../formats/format';
import type { Discovery } from './discover';
import { finishedName, zipImpostorOf, type Impostor } from './impostors';

const CHECKPOINT_NAME =
  /(\.(safetensors(\.index\.json)?|gguf|onnx(_data|\.data)?|pt|pth(\.tar)?|bin|ckpt(-\d+)?|index|distcp|params|np[yz]|rec|pbr)|-\d{5}-of-\d{5})$/;
/** A dataset can have thousands of files of one kind. */
const MOST_NAMED = 20;

/**
 * What to say of files that belong to no checkpoint. Beside one they are no error, and only an impostor with a
 * checkpoint's name is worth a word. `told` has the loose names of files that other problems speak of.
 */
export function strayProblems({ found, strays, impostors, problems }: Discovery, told: ReadonlySet<string>): Problem[] {
  const besideCheckpoint = found.length + problems.length > 0;
  const named = strays.flatMap((stray): Problem[] => {
    const impostor = impostors.get(stray.path) ?? zipImpostorOf(stray);
    if (!impostor) return [];
    const name = looseName(finishedName(stray.path) ?? stray.path);
    const expected = CHECKPOINT_NAME.test(name);
    if (besideCheckpoint) return expected && !told.has(name) ? [{ ...impostor.problem, severity: 'warning' }] : [];
    return expected || strays.length === 1 || isTelling(impostor) ? [impostor.problem] : [];
  });
  if (named.length > MOST_NAMED) {
    const rest = named.splice(MOST_NAMED);
    const names = listed(
      rest.map(({ file = '' }) => file),
      4,
    );
    named.push({ ...rest[0], file: undefined, message: `Nor can ${names} be read. Open one alone to see why.` });
  }
  return besideCheckpoint || named.length > 0 ? named : [nothingFound(strays)];
}

/** Whether it explains a folder without checkpoints, whatever its name. A web page or an empty file does not. */
function isTelling({ kind, problem }: Impostor): boolean {
  return kind !== 'blank' && !/\.x?html?$/i.test(problem.file ?? '');
}

function nothingFound(strays: Probe[]): Problem {
  const supported = `Tensorglass reads ${listed(Object.values(FORMAT_NAMES), Infinity)}.`;
  const paths = strays.map(({ path }) => path);
  if (paths.length === 0) return error('not-a-checkpoint', `There are no files in what was dropped. ${supported}`);
  if (paths.length > 1) {
    const message = `None of these ${counted(paths.length, 'file')} is a checkpoint: ${listed(paths, 4)}. ${supported}`;
    return error('not-a-checkpoint', message);
  }
  const message = `${paths[0]} is not in a known format. If it is a data blob, add the file that describes it. ${supported}`;
  return error('not-a-checkpoint', message, { file: paths[0] });
}
