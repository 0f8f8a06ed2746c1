// A checkpoint as the Hugging Face model that it holds. What follows need not know that it had another layout.
import { editJson, isJsonObject } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import { Notes } from '../../convert/notes';
import { memorySource, type ByteSource } from '../../core/io/byte-source';
import { encodeText } from '../../core/io/bytes';
import type { Metadata } from '../../core/model/metadata';
import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { quotedList, listed } from '../../core/text/humanize';
import { sideFileKind } from '../../models/file-names';
import { ModelFolder } from '../../models/folder';
import { layoutConfig, LIKE_ADVICE, refuseGuesses } from '../../models/layouts/config';
import type { TrainingLayout } from '../../models/layouts/layout';
import { isSentencePiece } from '../../models/tokenizers/sentencepiece';
import type { Entry } from '../open/entry';
import { componentsOf } from '../open/models';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import type { Like } from './like';
import { sideFileFolder, isVerl, layoutOf, layoutWeights, firstMismatch, storedTiedHead } from './weights';

type Files = Map<string, ByteSource>;

/** Gives the checkpoint itself where nothing has to change. Throws rather than guess a figure. */
export async function huggingFaceModel(
  checkpoint: OpenCheckpoint,
  like?: Like,
): Promise<{ model: OpenCheckpoint; notes: Note[] }> {
  const notes = new Notes();
  const layout = await layoutOf(checkpoint);
  if (!layout && !like && !isVerl(checkpoint)) return { model: checkpoint, notes: [] };
  const files = await withFiles([checkpoint.origin], () => sideFiles(checkpoint, layout, like, notes));
  const given = checkpoint.folder.config ?? like?.config;
  let { config, weights } = layout
    ? await fromLayout(checkpoint, layout, given, files, notes)
    : { config: given, weights: undefined };
  if (!config) return { model: checkpoint, notes: [] };

  const tied =
    (layout ?? isVerl(checkpoint)) && (await storedTiedHead(checkpoint, weights ?? checkpoint.weights, config));
  if (tied && tied.isCopy) {
    notes.add('change', 'Left out, as it is tied to the embedding and has the same values.', tied.head.tensor.name);
    weights = (weights ?? checkpoint.weights).filter((entry) => entry !== tied.head);
  } else if (tied) {
    notes.add('change', 'The head has values of its own, so config.json no longer ties it.', tied.head.tensor.name);
    config = { ...config, tie_word_embeddings: false };
  }
  if (config !== given) {
    const source = files.get('config.json');
    const before = source
      ? await withFiles([(like ?? checkpoint).origin, checkpoint.origin], () => readTextFile(source))
      : '{}';
    const after = config;
    const text = editJson(before, 'config.json', (edited) => applyChanges(edited, given ?? {}, after));
    files.set('config.json', memorySource(`${sideFileFolder(checkpoint)}config.json`, encodeText(text)));
  }
  return { model: await withFolder(checkpoint, ModelFolder.of(files, config), weights), notes: notes.with([]) };
}

/** Only what differs is set, so the other numbers keep their spelling. To Transformers, 0 is no float. */
function applyChanges(edited: Metadata, before: Metadata, after: Metadata): void {
  for (const key of Object.keys(before)) if (!(key in after)) delete edited[key];
  for (const [key, value] of Object.entries(after)) {
    const [old, target] = [before[key], edited[key]];
    if (isJsonObject(value) && isJsonObject(old) && isJsonObject(target)) applyChanges(target, old, value);
    else if (JSON.stringify(value) !== JSON.stringify(old)) edited[key] = value;
  }
}

export async function withFolder(
  checkpoint: OpenCheckpoint,
  folder: ModelFolder,
  weights?: Entry[],
): Promise<OpenCheckpoint> {
  const tensors = (weights ?? checkpoint.entries).map(({ tensor }) => tensor);
  const components = await componentsOf({ ...checkpoint.contents, tensors }, folder);
  return checkpoint.seenAs(folder, components, weights);
}

async function fromLayout(
  checkpoint: OpenCheckpoint,
  layout: TrainingLayout,
  given: Metadata | undefined,
  files: Files,
  notes: Notes,
): Promise<{ config: Metadata; weights: Entry[] }> {
  const { name } = checkpoint.found;
  refuseGuesses(layout, name, given);
  const { config, changes } = layoutConfig(layout, given);
  const type = config.model_type as string;
  const { weights, dropped, unplaced } = layoutWeights(checkpoint, layout, config);
  const mismatch = await firstMismatch(weights, config);
  if (mismatch)
    fail('bad-option', `${name} does not fit ${given ? 'the config that was given' : 'its own settings'}. ${mismatch}`);
  if (unplaced.length > 0) {
    const names = unplaced.map(({ tensor }) => tensor.name);
    fail('unsupported', `${name} has tensors that have no place in a ${type} model: ${quotedList(names, 3)}.`);
  }

  notes.add('change', `Converted from the ${layout.title} layout to Transformers' ${type} layout.`);
  for (const { tensor } of dropped) notes.add('change', 'Left out, as only training needs it.', tensor.name);
  for (const change of changes) notes.add('change', change);
  if (layout.unknown.length > 0)
    notes.add(
      'warning',
      `These settings are not known, so the config that was given stands: ${listed(layout.unknown)}.`,
    );
  config['dtype' in config ? 'dtype' : 'torch_dtype'] = weights[0].tensor.dtype;
  if (!('max_position_embeddings' in config))
    notes.add('warning', `The context length is not recorded, so Transformers will take its default. ${LIKE_ADVICE}`);
  // The class's defaults are the ids of Llama 2's SentencePiece vocabulary, and would stop another at a random word.
  if (!('eos_token_id' in config) && !files.has('tokenizer.model')) {
    Object.assign(config, { bos_token_id: config.bos_token_id ?? null, eos_token_id: null });
    notes.add('warning', `No stop token is recorded, so config.json names none. ${LIKE_ADVICE}`);
  }
  return { config, weights };
}

function filesIn({ files, nested }: ModelFolder): Files {
  return new Map([...files, ...nested]);
}

function isTokenizer([name]: [string, ByteSource]): boolean {
  return sideFileKind(name) === 'tokenizer' || name.startsWith('additional_chat_templates/');
}

/** The checkpoint's own, and from `like` the config or the tokenizer where it has none. */
async function sideFiles(
  checkpoint: OpenCheckpoint,
  layout: TrainingLayout | undefined,
  like: Like | undefined,
  notes: Notes,
): Promise<Files> {
  const files = filesIn(checkpoint.folder);
  const [finder, home] = [checkpoint.origin.fileSet.finder(), sideFileFolder(checkpoint)];
  for (const source of layout ? finder.under(`${home}tokenizer/`) : [])
    if (sideFileKind(source.path) === 'tokenizer') files.set(source.path.slice(`${home}tokenizer/`.length), source);
  const hasTokenizer = (): boolean => [...files].some(isTokenizer);

  const [hasOwn, offered] = [hasTokenizer(), like ? [...filesIn(like.folder)] : []];
  const isSetting = ([name]: [string, ByteSource]): boolean =>
    name === 'config.json' || name === 'generation_config.json';
  const taken = offered.filter((file) => (isTokenizer(file) ? !hasOwn : isSetting(file) && !checkpoint.folder.config));
  for (const [name, source] of taken) files.set(name, source);
  const names = taken.map(([name]) => name);
  if (names.length > 0) notes.add('change', `Taken from the other model: ${listed(names, 20)}.`);
  else if (like)
    notes.add('warning', 'Nothing is taken from the other model: the source has its own config and tokenizer.');

  const shipped = layout && !hasTokenizer() ? finder.find(`${home}tokenizer.model`) : undefined;
  // Transformers cannot read Llama 3's file of that name.
  if (shipped && (await isSentencePiece(shipped))) files.set('tokenizer.model', shipped);
  if (layout && !hasTokenizer())
    notes.add('warning', `There is no tokenizer that Transformers can read. ${LIKE_ADVICE}`);
  return files;
}
