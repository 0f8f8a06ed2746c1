// The folders of saves that failed or are still running. What is in them may look whole, and is not.
import { decodeText } from '../../core/io/bytes';
import { foldersAbove, baseName, folderOf } from '../../core/io/paths';
import { error } from '../../core/model/problem';
import type { Probe } from '../../formats/format';
import type { Diagnosis } from './diagnosis';

/** Each matches a path up to the end of the folder that its writer removes or renames once all is saved. */
const TEMPORARY_FOLDERS: [writer: string, folder: RegExp][] = [
  ['a TensorFlow', /^.*_temp(_[\da-f]{32})?\/(?=part-\d{5}-of-\d{5}\.(index|data-\d{5}-of-\d{5})[^/]*$)/s],
  ['an Orbax', /^.*?\.orbax-checkpoint-tmp[^/]*\//s],
];
/** In a bucket Orbax cannot rename a folder, so it writes in place and notes the time when it has finished. */
const NO_COMMIT_TIME = /"commit_timestamp_nsecs":\s*null/;

/** By path, for each file of an unfinished save. `top` is the folder that paths are relative to, which may be one itself. */
export function unfinishedSaves(probes: Probe[], top = ''): Map<string, Diagnosis> {
  const lead = top.replace(/(?<=[^/])$/, '/');
  const uncommitted = uncommittedSteps(probes);
  const diagnoses = new Map<string, Diagnosis>();
  const add = (file: string, folder: string, writer: string): void => {
    const name = folder.slice(lead.length) || `${baseName(folder.slice(0, -1)) || '.'}/`;
    const message = `${name} is what ${writer} save leaves if it fails or is still running. It is not read. Once no job is writing, delete it and use an earlier step.`;
    diagnoses.set(file, { kind: 'unfinished', isSave: true, problem: error('truncated', message, { file }) });
  };
  for (const { path } of probes) {
    const step = uncommitted.size > 0 ? foldersAbove(path).find((folder) => uncommitted.has(folder)) : undefined;
    if (step !== undefined) add(path, lead + step, 'an Orbax');
    for (const [writer, pattern] of TEMPORARY_FOLDERS) {
      const folder = pattern.exec(lead + path)?.[0];
      if (folder) add(path, folder, writer);
    }
  }
  return diagnoses;
}

function uncommittedSteps(probes: Probe[]): Set<string> {
  const steps = new Set<string>();
  for (const { path, head } of probes)
    if (baseName(path) === '_CHECKPOINT_METADATA' && NO_COMMIT_TIME.test(decodeText(head))) steps.add(folderOf(path));
  for (const { path } of probes) if (baseName(path) === 'commit_success.txt') steps.delete(folderOf(path));
  return steps;
}
