// What makes written weights a folder that Hugging Face's libraries load.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import { rewriteConfig, type ConfigChanges } from '../../convert/config';
import { Notes } from '../../convert/notes';
import type { ByteSource } from '../../core/io/byte-source';
import { encodeText } from '../../core/io/bytes';
import { folderOf } from '../../core/io/paths';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { memoryFile, type Note, type OutputFile, type OutputPlan } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { ModelFolder } from '../../models/folder';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { narrowedTo, withFiles, type FileOrigin } from '../open/origin';

const CONFIG = 'config.json';
const LICENCE = /^(licen[cs]e|notice)[^/]*$/i;
const VOCABULARY = /^(tokenizer\.json|vocab\.\w+|[^/]*\.(model|spm|tiktoken))$/;
const TOKENIZER_SETTINGS =
  /^(tokenizer_config|special_tokens_map|added_tokens)\.json$|^merges\.txt$|^chat_template\.|^additional_chat_templates\//;
/** A Trainer saves the config and the tokenizer one folder above DeepSpeed's step. */
const ZERO_STEP = /(?<=^|\/)global_step\d+\/[^/]*mp_rank_\d+(_model_states\.pt)?$/;

type Files = Map<string, ByteSource>;

export interface SideFilePlan extends OutputPlan {
  /** Narrowed to the files that are copied. */
  origins: FileOrigin[];
  /** By their names in the output. */
  copied: Files;
  /** As it is written. */
  config?: Metadata;
  /** Those of the notes that say where the tokenizer is from. */
  tokenizerNotes: Note[];
}

/** What the library that loads this kind of folder calls the weights. */
export function weightsStem({ folder }: OpenCheckpoint): string {
  if (folder.files.has('adapter_config.json')) return 'adapter_model';
  return folder.config?.['_diffusers_version'] === undefined ? 'model' : 'diffusion_pytorch_model';
}

/** The side files that describe the model which a conversion makes of this checkpoint. */
export async function sourceFolder({ folder, found, origin }: OpenCheckpoint): Promise<ModelFolder> {
  if (!ZERO_STEP.test(found.name)) return folder;
  const name = found.name.replace(ZERO_STEP, 'model.safetensors');
  return withFiles([origin], () => ModelFolder.open({ name }, origin.fileSet));
}

/** As `sourceFolder`, but a config also counts for weights in a format that Transformers does not load. */
export async function folderBeside(checkpoint: OpenCheckpoint): Promise<ModelFolder> {
  const { found, origin } = checkpoint;
  const own = await sourceFolder(checkpoint);
  if (own.files.size > 0) return own;
  const name = `${folderOf(found.name.replace(/\/$/, ''))}model.safetensors`;
  return withFiles([origin], () => ModelFolder.open({ name }, origin.fileSet));
}

export async function planSideFiles(
  checkpoint: OpenCheckpoint,
  adapter: OpenCheckpoint | undefined,
  stem: string,
  changes: ConfigChanges,
  findFolder = sourceFolder,
): Promise<SideFilePlan> {
  const { found, origin } = checkpoint;
  const folder = await findFolder(checkpoint);
  if (folder.components.size > 0) {
    const components = listed([...folder.components.keys()]);
    fail('unsupported', `A pipeline is written one component at a time. Choose the checkpoint of ${components}.`);
  }
  const notes = new Notes();
  const wanted = weightsStem(checkpoint);
  if (stem !== wanted) notes.add('warning', `from_pretrained looks for weights named "${wanted}", and not "${stem}".`);

  const own = ownFiles(checkpoint, folder, changes, notes);
  const ofTokenizer = new Notes();
  const brought: Files = adapter ? replaceTokenizer(own, adapter.folder, ofTokenizer) : new Map();
  const tokenizerNotes = ofTokenizer.with([]);
  const copied = new Map([...own, ...brought]);
  const pathsOf = (files: Files): string[] => Array.from(files.values(), ({ path }) => path);
  const origins = [
    narrowedTo(origin, pathsOf(own)),
    ...(adapter ? [narrowedTo(adapter.origin, pathsOf(brought))] : []),
  ];

  const config = copied.get(CONFIG);
  if (!config && !copied.has('adapter_config.json')) {
    const advice = ZERO_STEP.test(found.name)
      ? 'A Trainer saves one in the folder above the step: open that folder.'
      : 'Add one to the folder.';
    notes.add('warning', `There is no ${CONFIG} beside ${found.name}, and none is made up. ${advice}`);
  }
  const files = [...copied].map(([name, source]): OutputFile => {
    return { name, size: source.size, bytes: () => source.stream(0, source.size) };
  });
  let written: MetadataValue | undefined;
  if (config) {
    const text = await withFiles([origin], () => readTextFile(config));
    const rewritten = rewriteConfig(text, config.path, changes, notes);
    written = parsePythonJson(rewritten, config.path);
    files[files.findIndex(({ name }) => name === CONFIG)] = memoryFile(CONFIG, encodeText(rewritten));
  }
  return {
    files,
    notes: notes.with(tokenizerNotes),
    tokenizerNotes,
    origins,
    copied,
    config: isJsonObject(written) ? written : undefined,
  };
}

/**
 * Gives the adapter's tokenizer, to which training may have added tokens, and takes the base's out of `own`. A file
 * that was left of the base's would override the adapter's stop token or chat template.
 */
function replaceTokenizer(own: Files, { files, nested }: ModelFolder, notes: Notes): Files {
  const isTokenizer = (name: string): boolean => VOCABULARY.test(name) || TOKENIZER_SETTINGS.test(name);
  const brought = new Map([...files, ...nested].filter(([name]) => isTokenizer(name)));
  const names = [...brought.keys()];
  if (names.length === 0) return brought;
  if (!names.some((name) => VOCABULARY.test(name))) {
    notes.add('warning', `Not taken from the adapter, as it has no vocabulary to go with them: ${listed(names)}.`);
    return new Map();
  }
  const replaced = [...own.keys()].filter(isTokenizer);
  for (const name of replaced) own.delete(name);
  const left = replaced.filter((name) => !brought.has(name));
  notes.add('change', `The tokenizer is taken from the adapter: ${listed(names)}.`);
  if (left.length > 0) notes.add('change', `Left out, as a part of the base's tokenizer: ${listed(left)}.`);
  return brought;
}

function ownFiles(
  checkpoint: OpenCheckpoint,
  folder: ModelFolder,
  { dequantized }: ConfigChanges,
  notes: Notes,
): Files {
  const { found, origin } = checkpoint;
  const copied = new Map([...folder.files, ...folder.nested]);
  const [main] = copied.values();
  if (copied.size === 0) return copied;
  copied.delete('trainer_state.json');
  if (dequantized) for (const name of ['quantize_config.json', 'quant_config.json']) copied.delete(name);
  const own = new Set([...checkpoint.files, ...found.roots, ...found.parts].map(({ path }) => path));
  const top = folderOf(main.path);
  const left = new Set<string>();
  for (const source of origin.fileSet.finder().under(top)) {
    const name = source.path.slice(top.length);
    if (own.has(source.path) || copied.has(name)) continue;
    // With `auto_map`, the model's code lies beside it.
    if (LICENCE.test(name) || (folder.config?.auto_map && /^[^/]*\.py$/.test(name))) copied.set(name, source);
    else left.add(name.replace(/\/.*/s, '/'));
  }
  if (left.size > 0) notes.add('info', `Not copied from the source's folder: ${listed([...left], 20)}.`);
  if (folder.config?.auto_map && ![...copied.keys()].some((name) => name.endsWith('.py')))
    notes.add('warning', `${CONFIG} names code in "auto_map", and no .py file was among those given.`);
  if (origin.refOf(main.path)?.folder !== undefined && !origin.isInNamedFolder(main.path))
    notes.add('info', 'A file was named, so only side files of the usual names were sought. Name the folder for all.');
  return copied;
}
