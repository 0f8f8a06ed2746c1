import { groupBy } from '../../core/collections';
import { looseName } from '../../core/io/paths';
import { counted, listed } from '../../core/text/humanize';
import { error, type Problem, type ProblemCode } from '../../core/model/problem';
import type { Probe } from '../../formats/format';
import { FORMAT_NAMES } from '../../formats/registry';
import { isAccessory, isModelName } from '../../models/file-names';
import { finishedName, diagnoseZip } from './diagnosis';
import type { Discovery, Detected } from './discovery';

const CHECKPOINT_NAME =
  /(\.(safetensors(\.index\.json)?|gguf|onnx(_data|\.data)?|pt|pth(\.tar)?|bin|ckpt(-\d+)?|index|distcp|params|np[yz]|h5|hdf5|keras|rec|pbr|tfrecords?|tflite|msgpack)|-\d{5}-of-\d{5})$/;
const DAMAGE = new Set<ProblemCode>(['bad-checksum', 'corrupt', 'limit', 'not-a-checkpoint', 'truncated']);
/** A dataset can have thousands of files of one kind. */
const MAX_NAMED = 20;

/**
 * What to say of files that belong to no checkpoint. Beside one, only those with a checkpoint's name are
 * worth a word. `told` has the loose names of files that other problems speak of.
 */
export function unrecognizedProblems(
  { found, unrecognized, diagnoses, problems }: Discovery,
  told: ReadonlySet<string>,
): Problem[] {
  const suspects = unrecognized.flatMap((stray) => {
    const diagnosis = diagnoses.get(stray.path) ?? diagnoseZip(stray);
    return diagnosis ? [{ ...diagnosis, name: looseName(finishedName(stray.path) ?? stray.path) }] : [];
  });
  const telltales = suspects.filter(({ name, isSave }) => isSave || CHECKPOINT_NAME.test(name));
  // All the files of an unfinished save have one message, which names their folder.
  const expected = [...groupBy(telltales, ({ problem }) => problem.message).values()].map(([first]) => first);
  if (found.length + problems.length > 0) {
    const untold = expected.filter(({ name }) => !told.has(name));
    const held = new Set(found.flatMap(({ roots, parts }) => [...roots, ...parts]).map(({ path }) => looseName(path)));
    const diagnosed = new Set(suspects.map(({ name }) => name));
    const unknown = unrecognized.filter(({ path }) => {
      const name = looseName(path);
      return isSurelyCheckpoint(name) && !told.has(name) && !diagnosed.has(name);
    });
    return abridged([
      ...unknown.map(({ path, size }) => {
        const message = `${path} has a checkpoint's name, but its ${counted(size, 'byte is', 'bytes are')} in no known format. It may be cut short or damaged, or lack the file that describes it.`;
        return error('not-a-checkpoint', message, { file: path });
      }),
      ...untold.map(({ kind, name, isSave, problem }): Problem => {
        // What a failed save left does no harm to the good steps, and neither does a second download of a whole file.
        const isUnfinished = kind === 'unfinished' && !isSave && !held.has(name);
        const isLost = kind === 'stand-in' || ((kind === 'blank' || isUnfinished) && isSurelyCheckpoint(name));
        return { ...problem, severity: isLost ? 'error' : 'warning' };
      }),
    ]);
  }
  // A web page or an empty file among others does not explain why there is no checkpoint.
  const telling = suspects.filter(
    ({ kind, name }) => unrecognized.length === 1 || (kind !== 'blank' && !/\.x?html?$/.test(name)),
  );
  const named = expected.length > 0 ? expected : telling;
  return named.length > 0 ? abridged(named.map(({ problem }) => problem)) : [nothingFound(unrecognized)];
}

/** Token ids and search indexes have such names too, and a failed save may leave its data without an index. */
function isSurelyCheckpoint(name: string): boolean {
  const isVague = /\.(bin|index|params|onnx[._]data|data-\d+-of-\d+)$/.test(name);
  return CHECKPOINT_NAME.test(name) && (!isVague || isModelName(name) || isAccessory(name));
}

function abridged(problems: Problem[]): Problem[] {
  const rest = problems.slice(MAX_NAMED);
  if (rest.length === 0) return problems;
  const paths = rest.map(({ file = '' }) => file);
  const message = `${listed(paths, 4)} cannot be read either. Open one alone to see why.`;
  return [...problems.slice(0, MAX_NAMED), { severity: rest[0].severity, code: 'not-a-checkpoint', message }];
}

function nothingFound(unrecognized: Probe[]): Problem {
  const supported = `Tensorglass reads ${listed(FORMAT_NAMES, Infinity)}.`;
  const paths = unrecognized.map(({ path }) => path);
  if (paths.length === 0) return error('not-a-checkpoint', `There are no files in what was dropped. ${supported}`);
  if (paths.length > 1) {
    const message = `None of these ${counted(paths.length, 'file')} is a checkpoint: ${listed(paths, 4)}. ${supported}`;
    return error('not-a-checkpoint', message);
  }
  const message = `${paths[0]} is not in a known format. If it is a data blob, add the file that describes it. ${supported}`;
  return error('not-a-checkpoint', message, { file: paths[0] });
}

/** A reader knows only that a file is not as it should be. What the file is instead, such as an archive, says more. */
export function causeOf(
  { severity, code, file }: Problem,
  { roots }: Detected,
  { diagnoses }: Discovery,
): Problem | undefined {
  if (diagnoses.size === 0 || severity !== 'error' || !DAMAGE.has(code)) return undefined;
  const diagnosis = diagnoses.get(file ?? roots[0].path);
  // A stand-in was never read, so a problem that names it is already its own.
  return diagnosis?.kind === 'stand-in' ? undefined : diagnosis?.problem;
}
