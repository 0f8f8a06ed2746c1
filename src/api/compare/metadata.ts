// Compares all that is not a tensor: the config, the tokenizer, the chat template and the file's own metadata.
import { settingChanges, type SettingChange } from '../../analysis/comparison/settings';
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import type { ByteSource } from '../../core/io/byte-source';
import type { Job } from '../../core/io/job';
import { baseName, folderOf } from '../../core/io/paths';
import type { Metadata, MetadataValue } from '../../core/model/metadata';
import { isAbort, ProblemError, toProblem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { isAccessory, isModelName, sideFileKind } from '../../models/file-names';
import { plainConfig, sharedWithGguf } from '../../models/settings/config';
import { templatesOf, tokenizerOfFiles, tokenizerOfGguf, type PlainTokenizer } from '../../models/settings/tokenizer';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { sha256Of } from '../report/digest';
import type { MetadataComparison } from '../report/schema';

const MAX_CHANGES = 100;

/** They say which program saved it, when, and where the bytes lie. */
const STAMPS =
  /^(pickle globals|saved with|format|framing|total_(size|parameters)|num_shards|endianness|versions|producer(_name)?|date_saved|shared_object_id|.*_timestamp_nsecs|.*[_-]version|split\..*|general\.(file_type|alignment)|quantize\..*)$/;
const LAMP_LAYOUT = /^(tensors|location|byteOffset|byteLength)$/;
const GGUF_TEMPLATE = /^tokenizer\.chat_template/;
/** llama.cpp fills the rows that have no token with these. */
const GGUF_PADDING = /^\[PAD\d+\]$/;
/** Of a run, and not of the model, so a copy without it is the same. */
const TRAINER_STATE = 'trainer_state.json';

export interface MetadataSide {
  format: string;
  metadata: Metadata;
  /** The side files by name: JSON as values, other text as it is, and the rest as its SHA-256. */
  files: Map<string, MetadataValue>;
}

type Source = [name: string, changes: Iterable<SettingChange>];

export async function compareMetadata(a: OpenCheckpoint, b: OpenCheckpoint, job: Job): Promise<MetadataComparison> {
  const [hasA, hasB] = [a, b].map(({ folder, found }) => folder.files.size > 0 || found.format.id === 'gguf');
  const unreadable = new Map<string, string>();
  const sides: MetadataSide[] = [];
  for (const { found, metadata, folder } of [a, b]) {
    const files = new Map<string, MetadataValue>();
    for (const [name, source] of hasA && hasB ? [...folder.files, ...folder.nested] : []) {
      try {
        files.set(name, await contentsOf(name, source, job));
      } catch (thrown) {
        if (isAbort(thrown) || (thrown instanceof ProblemError && thrown.problem.code === 'unreachable')) throw thrown;
        const { code, message } = toProblem(thrown, source.path);
        // A long run's log can pass the size limit without being damaged.
        if (code !== 'limit' || name !== TRAINER_STATE) unreadable.set(name, `${message} It was not compared.`);
      }
    }
    sides.push({ format: found.format.id, metadata, files });
  }
  const skipsTokenizer = [...unreadable.keys()].some((name) => sideFileKind(name) === 'tokenizer');
  for (const { files } of sides)
    for (const name of files.keys())
      if (unreadable.has(name) || (skipsTokenizer && sideFileKind(name) === 'tokenizer')) files.delete(name);
  const saved = [...new Set([a, b].flatMap(savedBeside))];
  const compared = compareSides(sides[0], sides[1]);
  const [inA, inB] = sides.map(hasTokenizer);
  const isLone =
    hasA && hasB && inA !== inB && !skipsTokenizer && !compared.sources.some(({ name }) => name === 'tokenizer');
  return {
    ...compared,
    notCompared: [
      ...unreadable.values(),
      ...(hasA === hasB ? [] : [`Only ${hasA ? 'A' : 'B'} has a config, so no config or tokenizer was compared.`]),
      ...(isLone ? [`Only ${inA ? 'A' : 'B'} has a tokenizer, so none was compared.`] : []),
      ...(saved.length > 0 ? [`Not compared: ${listed(saved, 4)}.`] : []),
    ],
    damaged: unreadable.size > 0,
  };
}

/** What a trainer saved with the model, each of which is a checkpoint of its own. */
function savedBeside({ found: { name }, origin }: OpenCheckpoint): string[] {
  const paths = isModelName(name) ? origin.fileSet.inFolder(folderOf(name)).map(({ path }) => path) : [];
  return paths.filter(isAccessory).map(baseName);
}

async function contentsOf(name: string, source: ByteSource, job: Job): Promise<MetadataValue> {
  job.expect(source.size);
  if (!/\.(json|jinja|txt)$/.test(name)) return `SHA-256 ${await sha256Of(source.stream(0, source.size), job)}`;
  const text = await readTextFile(source);
  await job.step(source.size);
  return name.endsWith('.json') ? parsePythonJson(text, source.path) : text;
}

export function compareSides(a: MetadataSide, b: MetadataSide): Pick<MetadataComparison, 'sources' | 'changes'> {
  const found: ReturnType<typeof compareSides> = { sources: [], changes: [] };
  for (const [source, changes] of [...configs(a, b), ...tokenizers(a, b), ...ownMetadata(a, b)]) {
    let differences = 0;
    for (const change of changes) if (differences++ < MAX_CHANGES) found.changes.push({ source, ...change });
    found.sources.push({ name: source, differences });
  }
  return found;
}

function presence(key: string, inA: boolean): SettingChange[] {
  return [{ key, [inA ? 'a' : 'b']: '(present)' }];
}

function configs(a: MetadataSide, b: MetadataSide): Source[] {
  if (a.format === 'gguf' || b.format === 'gguf') {
    const [folder, gguf] = a.format === 'gguf' ? [b, a] : [a, b];
    const config = folder.files.get('config.json');
    if (!isJsonObject(config)) return [];
    const shared = sharedWithGguf(config, gguf.metadata);
    const [left, right] = folder === a ? shared : shared.toReversed();
    return [['config', settingChanges(left, right)]];
  }
  const names = [...new Set([...a.files.keys(), ...b.files.keys()])].filter((name) =>
    name.includes('/') ? !name.startsWith('additional_chat_templates/') : sideFileKind(name) !== 'tokenizer',
  );
  return names.flatMap((name): Source[] => {
    const [left, right] = [a, b].map(({ files }) => {
      const value = files.get(name);
      return isJsonObject(value) && sideFileKind(name) === 'config' ? plainConfig(value) : value;
    });
    const title = name.replace(/\.json$/, '').replace(/^[^/]*$/, (own) => own.replaceAll('_', ' '));
    if (left !== undefined && right !== undefined) return [[title, settingChanges(left, right)]];
    return name === TRAINER_STATE ? [] : [[title, presence(name, left !== undefined)]];
  });
}

function hasTokenizer({ files, format, metadata }: MetadataSide): boolean {
  if (format === 'gguf') return 'tokenizer.ggml.tokens' in metadata;
  return [...files.keys()].some((name) => !name.includes('/') && sideFileKind(name) === 'tokenizer');
}

function tokenizers(a: MetadataSide, b: MetadataSide): Source[] {
  const [inA, inB] = [a, b].map(hasTokenizer);
  const ggufs = [a, b].filter(({ format }) => format === 'gguf').length;
  // A lone file of another format can hold none.
  if ((!inA && !inB) || [a, b].some(({ format, files }) => format !== 'gguf' && files.size === 0)) return [];
  if (inA !== inB) return ggufs === 1 ? [] : [['tokenizer', presence('tokenizer', inA)]];
  const [ofA, ofB] = [a, b].map(({ files, metadata }) => templatesOf(files, metadata));
  const templates: Source[] =
    Object.keys({ ...ofA, ...ofB }).length > 0 ? [['chat template', settingChanges(ofA, ofB)]] : [];
  // Two GGUFs' vocabularies are compared with their other keys.
  return ggufs === 2 ? templates : [['tokenizer', tokenizerChanges(a, b, ggufs === 1)], ...templates];
}

function* tokenizerChanges(a: MetadataSide, b: MetadataSide, withGguf: boolean): Generator<SettingChange> {
  const [left, right] = [a, b].map(({ format, files, metadata }) =>
    format === 'gguf' ? tokenizerOfGguf(metadata) : tokenizerOfFiles(files),
  );
  yield* withGguf ? sharedChanges(left.settings, right.settings) : settingChanges(left.settings, right.settings);
  for (const key of Object.keys(left.optional))
    if (key in right.optional) yield* settingChanges(left.optional[key], right.optional[key], undefined, key);
  for (const [name, own] of a.files)
    if (/^[^/]*\.(model|tiktoken)$/.test(name) && b.files.has(name))
      yield* settingChanges(own, b.files.get(name), undefined, name);
  // SentencePiece's own file is not parsed, so such a side lists only its added tokens.
  const isListed = ({ format, files }: MetadataSide): boolean =>
    format === 'gguf' || ['tokenizer.json', 'vocab.json', 'vocab.txt'].some((name) => files.has(name));
  yield* tokenChanges(left, right, [isListed(a) || !isListed(b), isListed(b) || !isListed(a)], withGguf);
  if (left.merges && right.merges) yield* settingChanges(left.merges, right.merges, undefined, 'merges');
}

/** A token that a side lacks is a change only if that side lists its `whole` vocabulary. */
function* tokenChanges(
  a: PlainTokenizer,
  b: PlainTokenizer,
  whole: boolean[],
  withGguf: boolean,
): Generator<SettingChange> {
  // llama.cpp writes a space for SentencePiece's mark in the added tokens.
  const spelled = (text: string): string => (withGguf ? text.replaceAll('▁', ' ') : text);
  const byId = [a, b].map(({ tokens }) => new Map(Array.from(tokens, ([text, id]) => [id, spelled(text)])));
  for (const text of new Set([...a.tokens.keys(), ...b.tokens.keys()])) {
    const ids = [a.tokens.get(text), b.tokens.get(text)];
    const isKept = ids.every((id, side) => id === undefined || byId[1 - side].get(id) === spelled(text));
    if (isKept || ids.some((id, side) => id === undefined && !whole[side]) || (withGguf && GGUF_PADDING.test(text)))
      continue;
    yield { key: `id of ${JSON.stringify(text)}`, a: ids[0], b: ids[1] };
  }
}

/** Only the keys that both state. */
function* sharedChanges(a: Metadata, b: Metadata): Generator<SettingChange> {
  for (const key of Object.keys(a))
    if (Object.hasOwn(b, key) && a[key] !== null && b[key] !== null)
      yield* settingChanges(a[key], b[key], undefined, key);
}

function ownMetadata(a: MetadataSide, b: MetadataSide): Source[] {
  const ignores = (key: string): boolean =>
    STAMPS.test(key) || GGUF_TEMPLATE.test(key) || (a.format === 'lamp' && LAMP_LAYOUT.test(key));
  const keys = Object.keys({ ...a.metadata, ...b.metadata }).filter((key) => !ignores(key));
  if (a.format === b.format)
    return keys.length > 0 ? [['metadata', settingChanges(a.metadata, b.metadata, ignores)]] : [];
  const shared = keys.filter((key) => [a, b].every(({ metadata }) => Object.hasOwn(metadata, key)));
  const [left, right] = [a, b].map(({ metadata }) =>
    Object.fromEntries(shared.map((key) => [key, parsedIfJson(metadata[key])])),
  );
  return shared.length > 0 ? [['metadata', settingChanges(left, right, ignores)]] : [];
}

/** safetensors holds every value as text. */
function parsedIfJson(value: MetadataValue): MetadataValue {
  try {
    return typeof value === 'string' ? parsePythonJson(value, '') : value;
  } catch {
    return value;
  }
}
