// The keys and the tensors of a GGUF file, before their types are chosen.
import { isJsonObject } from '../../codecs/text/json';
import { hyperparameters, WRITTEN_FAMILIES } from '../../convert/gguf/hyperparameters';
import { ggufWeights, type GgufWeight, type SourceWeight } from '../../convert/gguf/tensors';
import { tokenizerKeys } from '../../convert/gguf/tokenizer';
import { readTokenizerFiles } from '../../models/tokenizers/tokenizer-files';
import { Notes } from '../../convert/notes';
import type { Weight } from '../../convert/weight';
import type { ByteSource } from '../../core/io/byte-source';
import { wholeBox } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import type { SliceData, Tensor } from '../../core/model/tensor';
import { listed } from '../../core/text/humanize';
import { numberBytes, valuesOf, type Keys } from '../../formats/gguf/keys';
import { describeFamily, familyOf, type FullArchitecture } from '../../models/architectures/hugging-face';
import { FAMILIES } from '../../models/architectures/registry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles, type FileOrigin } from '../open/origin';
import type { Scheduler } from '../scheduler/scheduler';
import type { Sources } from '../scheduler/sources';
import { judged } from './listing';
import { folderBeside, planSideFiles, weightsStem, type SideFilePlan } from './side-files';

export interface GgufSource {
  checkpoint: OpenCheckpoint;
  adapter?: OpenCheckpoint;
  /** After every step. */
  weights: Weight[];
  /** What the steps change in the config. */
  settings: Metadata;
  scheduler: Scheduler;
  /** `weights` are to be written without their blocks. */
  dequantize?: boolean;
}

export interface GgufModel {
  keys: Keys;
  weights: GgufWeight[];
  /** Of the side files that were read. */
  origins: FileOrigin[];
}

/** The dialog plans anew at every keystroke, and a vocabulary takes long to parse. */
const tokenizers = new WeakMap<OpenCheckpoint, { files: ByteSource[]; model: string; keys: Keys; notes: Note[] }>();

export async function modelOfFolder(source: GgufSource, weights: SourceWeight[], notes: Notes): Promise<GgufModel> {
  const { checkpoint, adapter, settings, scheduler } = source;
  const { sources } = scheduler;
  const sideFiles = await planSideFiles(
    checkpoint,
    adapter,
    weightsStem(checkpoint),
    { dequantized: false, settings },
    folderBeside,
  );
  const architecture = architectureOf(checkpoint, sideFiles, weights);
  const { keys, tables } = hyperparameters(architecture, notes);
  const own = ggufWeights(weights, architecture, valuesOf(keys), (recipe) => sources.build(recipe), notes);
  const tokenizer = await tokenizerOf(checkpoint, sideFiles, architecture);
  for (const { kind, message } of [...sideFiles.tokenizerNotes, ...tokenizer.notes]) notes.add(kind, message);
  return {
    keys: new Map([...keys, ...tokenizer.keys]),
    weights: [...Object.entries(tables).map(([name, values]) => tableOf(`${name}.weight`, values, sources)), ...own],
    origins: sideFiles.origins,
  };
}

function architectureOf(
  { found }: OpenCheckpoint,
  { config, copied }: SideFilePlan,
  weights: SourceWeight[],
): FullArchitecture {
  const titles = listed(FAMILIES.filter(({ type }) => WRITTEN_FAMILIES[type]).map(({ title }) => title));
  if (copied.has('adapter_config.json'))
    fail('unsupported', `${found.name} is an adapter. Convert its base model, and name the adapter with --merge.`);
  if (!config)
    fail(
      'unsupported',
      `${found.name} is no known model, as no config.json was opened with it. GGUF is written for ${titles}. If it is one of them, put its config.json and tokenizer beside it, and open the whole folder.`,
    );
  const family = familyOf(config);
  if (!family || !WRITTEN_FAMILIES[family.type])
    fail(
      'unsupported',
      `GGUF is written for ${titles}, and this model's type is ${JSON.stringify(config.model_type ?? null)}.`,
    );
  const architecture = describeFamily(
    family,
    config,
    weights.map(({ name }) => name),
  );
  return architecture.depth === 'none'
    ? fail('unsupported', `No GGUF is written. ${architecture.reason}`)
    : architecture;
}

async function tokenizerOf(
  checkpoint: OpenCheckpoint,
  { copied, origins, config = {} }: SideFilePlan,
  { title, settings }: FullArchitecture,
): Promise<{ keys: Keys; notes: Note[] }> {
  const [files, model] = [[...copied.values()], JSON.stringify(config)];
  const known = tokenizers.get(checkpoint);
  if (
    known?.model === model &&
    known.files.length === files.length &&
    known.files.every((file, at) => file === files[at])
  )
    return known;
  const notes = new Notes();
  const configs = [config, config.text_config].filter(isJsonObject);
  const contents = await withFiles(origins, () => readTokenizerFiles(copied, 'GGUF holds the tokenizer too'));
  const keys = tokenizerKeys(contents, { title, rows: settings.size('vocab_size'), configs }, notes);
  const result = { files, model, keys, notes: notes.with([]) };
  tokenizers.set(checkpoint, result);
  return result;
}

function tableOf(name: string, values: number[], sources: Sources): GgufWeight {
  const [bytes, shape] = [numberBytes('float32', values), [values.length]];
  const open = async (): Promise<SliceData> => ({
    offset: 0,
    length: bytes.length,
    async *read(start, end) {
      yield bytes.subarray(4 * start, 4 * end);
    },
  });
  const slice = { ...wholeBox(shape), file: 'config.json', offset: 0, bytes: bytes.length, open };
  const source: Tensor = { name, dtype: 'float32', shape, slices: [slice] };
  return { name, parts: [{ name, source, recipe: sources.recipeOfUnlisted(source) }] };
}

/** Its keys keep their bytes, so that nothing is lost of a token that is no valid text. */
export async function modelOfGguf(
  { checkpoint, scheduler }: GgufSource,
  weights: SourceWeight[],
  notes: Notes,
): Promise<GgufModel> {
  const { metadata, storedMetadata, files } = checkpoint.contents;
  if (!storedMetadata)
    fail('unsupported', `${checkpoint.found.name} is big-endian or of version 1, and such a GGUF is not written anew.`);
  const keys: Keys = new Map();
  for (const [name, stored] of storedMetadata)
    if (!name.startsWith('split.')) keys.set(name, { ...stored, value: metadata[name] });
  if (files.length > 1) notes.add('change', `The ${files.length} parts are joined into one file.`);

  const tensors = weights.map(({ name, recipe }) => {
    const { shape, dtype } = scheduler.sources.build(recipe);
    return { name, shape, dtype };
  });
  const { findings } = await judged({ tensors, config: undefined, isAdapter: false, hasUsualName: true }, metadata);
  for (const { severity, tensor } of findings)
    if (severity === 'fault')
      notes.add('loss', 'llama.cpp will not load the output, in which these are missing or have other shapes.', tensor);
  return { keys, weights: weights.map((weight) => ({ name: weight.name, parts: [weight] })), origins: [] };
}
