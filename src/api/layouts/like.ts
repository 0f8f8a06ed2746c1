// The Hugging Face folder that `--like` names. Only its config and its tokenizer are read.
import { baseName, folderOf } from '../../core/io/paths';
import type { Metadata } from '../../core/model/metadata';
import { fail, ProblemError } from '../../core/model/problem';
import { ModelFolder } from '../../models/folder';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { narrowedTo, originOf, withFiles, type FileOrigin } from '../open/origin';

export interface Like {
  folder: ModelFolder;
  config: Metadata;
  origin: FileOrigin;
}

export async function openLike(platform: Platform, refs: FileRef[]): Promise<Like> {
  const origin = originOf(platform, refs);
  const depthOf = (path: string): number => path.split('/').length;
  const configs = refs
    .map(({ path }) => path)
    .filter((path) => baseName(path) === 'config.json')
    .sort((a, b) => depthOf(a) - depthOf(b));
  if (configs.length === 0) fail('bad-option', 'The folder to take a config from has no config.json.');
  if (configs.length > 1 && depthOf(configs[0]) === depthOf(configs[1]))
    fail('bad-option', `There are several configs, such as ${configs[0]} and ${configs[1]}. Name the folder of one.`);
  const name = `${folderOf(configs[0])}model.safetensors`;
  const folder = await withFiles([origin], () => ModelFolder.open({ name }, origin.fileSet));
  if (!folder.config) throw new ProblemError(folder.problems[0]);
  const paths = [...folder.files.values(), ...folder.nested.values()].map(({ path }) => path);
  return { folder, config: folder.config, origin: narrowedTo(origin, paths) };
}
