// What makes written weights a folder that Hugging Face's libraries load.
import { readTextFile } from '../../codecs/text/text-file';
import { rewriteConfig, type ConfigChanges } from '../../convert/config';
import { Notes } from '../../convert/notes';
import type { ByteSource } from '../../core/io/byte-source';
import { encodeText } from '../../core/io/bytes';
import { baseName, folderOf } from '../../core/io/paths';
import { memoryFile, type OutputFile, type OutputPlan } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { narrowedTo, withFiles, type FileOrigin } from '../open/origin';

const CONFIG = 'config.json';
const LICENCE = /^(licen[cs]e|notice)/i;
const TOKENIZER = /token|^vocab\.|^merges\.txt$|^chat_template\.|\.model$/;

export interface SideFilePlan extends OutputPlan {
  /** Narrowed to the files that are copied. */
  origins: FileOrigin[];
}

/** What the library that loads this kind of folder calls the weights. */
export function weightsStem({ folder }: OpenCheckpoint): string {
  if (folder.files.has('adapter_config.json')) return 'adapter_model';
  return folder.config?.['_diffusers_version'] === undefined ? 'model' : 'diffusion_pytorch_model';
}

/** An adapter that is merged brings its tokenizer, to which training may have added tokens. */
export async function planSideFiles(
  checkpoint: OpenCheckpoint,
  adapter: OpenCheckpoint | undefined,
  stem: string,
  changes: ConfigChanges,
): Promise<SideFilePlan> {
  const { folder, found, origin } = checkpoint;
  if (folder.components.size > 0) {
    const components = listed([...folder.components.keys()]);
    fail('unsupported', `A pipeline is written one component at a time. Choose the checkpoint of ${components}.`);
  }
  const notes = new Notes();
  const wanted = weightsStem(checkpoint);
  if (stem !== wanted) notes.add('warning', `from_pretrained looks for weights named "${wanted}", and not "${stem}".`);

  const copied = ownFiles(checkpoint, changes, notes);
  const brought = [...(adapter?.folder.files ?? [])].filter(([name]) => TOKENIZER.test(name));
  for (const [name, source] of brought) copied.set(name, source);
  if (brought.length > 0) notes.add('change', `Taken from the adapter: ${listed(brought.map(([name]) => name))}.`);

  const config = copied.get(CONFIG);
  if (!config && !copied.has('adapter_config.json'))
    notes.add('warning', `There is no ${CONFIG} beside ${found.name}, and none is made up. Add one to the folder.`);
  const files = [...copied].map(([name, source]): OutputFile => {
    return { name, size: source.size, bytes: () => source.stream(0, source.size) };
  });
  if (config) {
    const text = await withFiles([origin], () => readTextFile(config));
    const rewritten = encodeText(rewriteConfig(text, config.path, changes, notes));
    files[files.findIndex(({ name }) => name === CONFIG)] = memoryFile(CONFIG, rewritten);
  }
  const pathsOf = (sources: [string, ByteSource][]): string[] => sources.map(([, { path }]) => path);
  const origins = [
    narrowedTo(origin, pathsOf([...copied].filter(([name]) => !brought.some(([other]) => other === name)))),
    ...(adapter ? [narrowedTo(adapter.origin, pathsOf(brought))] : []),
  ];
  return { files, notes: notes.with([]), origins };
}

function ownFiles(checkpoint: OpenCheckpoint, { dequantized }: ConfigChanges, notes: Notes): Map<string, ByteSource> {
  const { folder, found, origin } = checkpoint;
  const copied = new Map(folder.files);
  if (copied.size === 0) return copied;
  copied.delete('trainer_state.json');
  if (dequantized) for (const name of ['quantize_config.json', 'quant_config.json']) copied.delete(name);
  const own = new Set([...checkpoint.files, ...found.roots].map(({ path }) => path));
  const left: string[] = [];
  for (const source of origin.fileSet.all) {
    const name = baseName(source.path);
    if (folderOf(source.path) !== folderOf(found.name) || own.has(source.path) || copied.has(name)) continue;
    // With `auto_map`, the model's code lies beside it.
    if (LICENCE.test(name) || (folder.config?.auto_map && name.endsWith('.py'))) copied.set(name, source);
    else left.push(name);
  }
  if (left.length > 0) notes.add('info', `Not copied from the source's folder: ${listed(left)}.`);
  if (folder.config?.auto_map && ![...copied.keys()].some((name) => name.endsWith('.py')))
    notes.add('warning', `${CONFIG} names code in "auto_map", and no .py file was among those given.`);
  return copied;
}
