import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { TrainingLayout } from './layout';
import { isMegatronLayout, megatronLayout } from './megatron';
import { isMetaLayout, metaLayout } from './meta';

/** Undefined for names of no layout. `beside` finds a file in the checkpoint's folder. */
export async function trainingLayoutOf(
  { tensors, metadata: { args } }: Pick<Checkpoint, 'tensors' | 'metadata'>,
  beside: (name: string) => ByteSource | undefined,
): Promise<TrainingLayout | undefined> {
  if (isMegatronLayout(tensors)) {
    const run = isJsonObject(args) ? undefined : beside('run_config.yaml');
    return megatronLayout(
      run ? await bridgeSettings(run) : isJsonObject(args) ? args : undefined,
      run !== undefined,
      tensors,
    );
  }
  if (!isMetaLayout(tensors)) return undefined;
  const file = beside('params.json');
  return metaLayout(file && objectIn(parsePythonJson(await readTextFile(file), file.path), file), tensors);
}

function objectIn(value: MetadataValue | undefined, { path }: ByteSource): Metadata {
  return isJsonObject(value)
    ? value
    : fail('corrupt', `${path} is damaged: it does not describe a model.`, { file: path });
}

async function bridgeSettings(file: ByteSource): Promise<Metadata> {
  const { parseDocument } = await import('yaml');
  // Python writes YAML 1.1.
  const document = parseDocument(await readTextFile(file), { version: '1.1' });
  if (document.errors.length > 0)
    fail('corrupt', `${file.path} is damaged: ${document.errors[0].message.split('\n')[0]}`, { file: file.path });
  const { transformer, ...model } = objectIn(objectIn(document.toJS() as MetadataValue, file).model, file);
  return isJsonObject(transformer) ? { ...transformer, ...model } : model;
}
