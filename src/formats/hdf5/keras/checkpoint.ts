import { objectOf, parsePythonJson } from '../../../codecs/text/json';
import { readTextFile } from '../../../codecs/text/text-file';
import type { ByteSource } from '../../../core/io/byte-source';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { CheckpointFile } from '../../../core/model/file-layout';
import type { Metadata, MetadataValue } from '../../../core/model/metadata';
import { warning, type Problem } from '../../../core/model/problem';
import { isDamage } from '../structures/file';
import type { Hdf5Contents } from '../walk';
import { withKerasNames } from './names';

export const SIDE_FILES = ['config.json', 'metadata.json'];
/** By those names. */
export type SideFiles = Map<string, ByteSource>;

/** The older format keeps these as JSON in attributes. */
const JSON_ATTRIBUTES = ['model_config', 'training_config'];

/** Adds what Keras means by a file's contents. Those of any other file only have their attributes arranged. */
export async function kerasCheckpoint(contents: Hdf5Contents, sides: SideFiles): Promise<Checkpoint> {
  const { attributes, links } = contents;
  const [{ path }] = contents.files;
  const problems: Problem[] = [...contents.problems];
  const metadata: Metadata = { ...attributes.get('') };
  const addJson = async (key: string, file: string, read: () => Promise<string> | string): Promise<void> => {
    try {
      metadata[key] = parsePythonJson(await read(), `The ${key} of ${path}`);
    } catch (thrown) {
      if (!isDamage(thrown)) throw thrown;
      problems.push(warning(thrown.problem.code, `${thrown.message} What it says of the model is not used.`, { file }));
    }
  };
  for (const key of JSON_ATTRIBUTES) {
    const text = metadata[key];
    if (typeof text === 'string' && text.startsWith('{')) await addJson(key, path, () => text);
  }
  for (const [name, source] of sides) await addJson(name, source.path, () => readTextFile(source));
  const addTable = (key: string, rows: [string, MetadataValue][]): void => {
    if (rows.length > 0) metadata[key] = Object.fromEntries(rows);
  };
  addTable(
    'attributes by path',
    [...attributes].filter(([owner]) => owner !== ''),
  );
  addTable('links that are not followed', [...links]);

  const config = metadata['config.json'];
  const beside = [...sides.values()].filter((source) => source.path !== path);
  return {
    files: [
      ...contents.files,
      ...beside.map((source): CheckpointFile => ({
        path: source.path,
        size: source.size,
        role: 'settings',
        rest: 'header',
      })),
    ],
    tensors: withKerasNames(contents.tensors, attributes, objectOf(config)),
    metadata,
    problems,
  };
}
