// A ZeRO checkpoint as the float32 model that its ranks make up.
import { findShard, firstThatOpens, isProblem, openShards, sourcesOf, type Shard } from '../../../codecs/shards/shard';
import { groupBy, indices } from '../../../core/collections';
import { readUpTo, type ByteSource } from '../../../core/io/byte-source';
import { decodeText } from '../../../core/io/bytes';
import type { FileFinder } from '../../../core/io/file-set';
import { baseName, folderOf } from '../../../core/io/paths';
import { volume } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { DeferredChecksum } from '../../../core/model/deferred-checksum';
import type { CheckpointFile } from '../../../core/model/file-layout';
import { checkLimit } from '../../../core/model/limits';
import { failWith, error, warning, type Problem } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import { quotedList } from '../../../core/text/humanize';
import type { Candidate } from '../../format';
import { otherCrcsOf } from '../archive';
import { contentsOf } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import { metadataOf } from '../../../codecs/pickle/contents';
import { tensorsOf } from '../save/listing';
import { findRanks, listingOf, readRankFile, type RankFile } from '../save/ranks';
import { slicesIn } from '../save/zipped';
import { firstOptimizerPaths, parseName, pathOf, type ZeroName } from './names';
import { cutByGroup, cutByParameter, frozenTensors, widened } from './parameters';
import { field, modelState, optimizerState, type ModelState } from './states';

const MAX_TAG_BYTES = 256;
const FLAT_PARAMETERS = /\.(fp32_flat_groups|single_partition_of_fp32_groups)\.\d+$/;

type Member = ZeroName & { source: ByteSource };

interface ZeroSet {
  name: string;
  isStage3: boolean;
  optimizers: Shard[];
  models: Shard[];
  /** The first optimizer file of a model-parallel part. */
  firstOfPart: (part: number) => Shard;
}

export async function find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]> {
  const members = matches.flatMap((source) => {
    const name = parseName(source.path);
    return name ? { ...name, source } : [];
  });
  const sets = [...groupBy(members, ({ folder, part }) => folder + part).values()];
  const found: Candidate[] = [];
  for (const own of sets) {
    const { folder, part } = own[0];
    const set = await setOf(own, files);
    if (!set) {
      // The one model file of stages 1 and 2 is a whole model by itself, and those of stage 3 are not.
      if (own.some(({ holds, rank }) => holds === 'model' && rank !== undefined))
        for (const path of firstOptimizerPaths(folder, part)) files.find(path);
      continue;
    }
    const above = folderOf(folder.slice(0, -1));
    const latest = folder === '' ? undefined : files.find(`${above}latest`);
    const tag = latest && decodeText(await readUpTo(latest, 0, MAX_TAG_BYTES)).trim();
    const hasOtherSaves = sets.some(
      ([other]) => other.folder !== folder && folderOf(other.folder.slice(0, -1)) === above,
    );
    found.push({
      name: set.name,
      roots: sourcesOf([...set.optimizers, ...set.models]),
      parts: latest ? [latest] : [],
      joins: true,
      showsPartOf: {
        files: sourcesOf([...set.optimizers, ...(set.isStage3 ? [] : set.models)]),
        tensors: FLAT_PARAMETERS,
      },
      current: hasOtherSaves && tag === baseName(folder.slice(0, -1)),
      open: () => open(set),
    });
  }
  return found;
}

/** The first optimizer file that can be read tells the stage and the number of ranks. */
async function setOf(members: Member[], files: FileFinder): Promise<ZeroSet | undefined> {
  const candidates = members.filter(({ holds, rank }) => holds === 'optim' && rank !== undefined);
  if (candidates.length === 0) return undefined;
  const model = members.find(({ holds }) => holds === 'model');
  const stage3ByName = model && model.rank !== undefined;
  const state = await firstThatOpens(
    candidates.map(({ source }) => source),
    async (source) => {
      const own = optimizerState(await readRankFile(source));
      return own.isStage3 === (stage3ByName ?? own.isStage3) ? own : undefined;
    },
  );
  const [first] = candidates;
  const name = `${first.folder}mp_rank_${first.part}`;
  const isStage3 = state?.isStage3 ?? stage3ByName ?? false;
  const ranksOf = (holds: ZeroName['holds']): Shard[] => {
    const paths = indices(state?.ranks ?? candidates.length).map((rank) => pathOf({ ...first, holds, rank }));
    return findRanks(name, paths, files);
  };
  const wholeModel = pathOf({ ...first, holds: 'model', rank: undefined });
  return {
    name,
    isStage3,
    firstOfPart(number) {
      const part = String(number).padStart(first.part.length, '0');
      return findRanks(`${first.folder}mp_rank_${part}`, [pathOf({ ...first, part, rank: 0 })], files)[0];
    },
    optimizers: ranksOf('optim'),
    models: isStage3 ? ranksOf('model') : [findShard(files, wholeModel, name)],
  };
}

async function open({ name, isStage3, ...set }: ZeroSet): Promise<Checkpoint> {
  const count = set.optimizers.length;
  const listings = new Map<string, CheckpointFile>();
  const globals = new Set<string>();
  const read = async (source: ByteSource, holds: string): Promise<RankFile> => {
    const [file, rank] = [await readRankFile(source), parseName(source.path)?.rank];
    listings.set(source.path, listingOf(file, rank === undefined ? holds : `${holds}, rank ${rank} of ${count}`));
    for (const global of file.pickle.globals) globals.add(global);
    return file;
  };
  const optimizers = await openShards(set.optimizers, async (source) => {
    const state = optimizerState(await read(source, 'float32 parameters'));
    return state.ranks === count && state.isStage3 === isStage3 ? state : fromAnotherSave(source.path, name);
  });
  const models = await openShards(set.models, async (source) => modelState(await read(source, 'names and buffers')));
  const absent = [...optimizers, ...models].filter(isProblem);
  const present = models.flatMap((state) => (isProblem(state) ? [] : state));
  const model = present.at(0);
  if (!model || optimizers.every(isProblem)) failWith(absent);
  const otherSteps = present.filter(({ step }) => step !== model.step);

  const trained = (isStage3 ? cutByParameter : cutByGroup)(model, optimizers);
  const parameters = [...frozenTensors(model, models), ...trained];
  const rankOf = new Map(
    [...listings.keys(), ...absent.flatMap(({ file }) => file ?? [])].map((path) => [path, parseName(path)?.rank]),
  );
  for (const { slices } of parameters) for (const slice of slices) slice.rank = rankOf.get(slice.file);
  // The pickles were not kept, as only this one is needed whole.
  const main = await readRankFile(sourcesOf(set.models).find(({ path }) => path === model.archive.file) as ByteSource);
  const { others, problems } = restOfModule(main, model, parameters);
  const stored = [...others, ...parameters].map(widened);
  const byName = new Map(stored.map((tensor) => [tensor.name, tensor]));
  const aliases = model.shared.flatMap(([alias, tiedTo]) => {
    const source = byName.get(tiedTo);
    return source && !byName.has(alias) ? { ...source, name: alias, tiedTo } : [];
  });
  checkLimit('tensors', stored.length + aliases.length, name);
  const report = globalsReport(globals, name);
  return {
    files: sourcesOf([...set.optimizers, ...set.models]).flatMap(({ path }) => listings.get(path) ?? []),
    tensors: [...stored, ...aliases],
    // The model files of stage 3 are no models by themselves, so nothing else would check the rest of them.
    checksums: isStage3 ? present.flatMap(crcsBesideFragments) : [],
    metadata: { ...metadataOf(contentsOf(main.pickle.value, main.source.path)), ...report.metadata },
    problems: [
      ...absent,
      ...otherSteps.map(({ archive }) => fromAnotherSave(archive.file, name)),
      ...problems,
      ...partOfModel(main, name, set.firstOfPart).filter(({ file }) => !file || !rankOf.has(file)),
      ...report.problems,
    ],
  };
}

function crcsBesideFragments({ archive, fragments }: ModelState): DeferredChecksum[] {
  return otherCrcsOf(archive, [['data', Array.from(fragments, ([name, saved]) => ({ name, saved }))]]);
}

function fromAnotherSave(file: string, set: string): Problem {
  return error('index-mismatch', `${file} is from another save than the other files of ${set}.`, { file });
}

/** The buffers, and whatever else of the module the optimizer does not have. */
function restOfModule(
  { archive, pickle }: RankFile,
  { shared }: ModelState,
  parameters: Tensor[],
): { others: Tensor[]; problems: Problem[] } {
  const { file } = archive;
  const known = new Set([...parameters.map(({ name }) => name), ...shared.map(([alias]) => alias)]);
  const contents = contentsOf(field(pickle.value, 'module') ?? null, file);
  const tensors = contents.tensors.filter(({ name }) => !known.has(name));
  const rest = tensorsOf({ ...contents, tensors }, pickle.place, slicesIn(archive, 'data'));
  const buffers = field(pickle.value, 'buffer_names');
  const isPlaceholder = ({ name, shape }: Tensor): boolean =>
    volume(shape) === 0 && !(Array.isArray(buffers) && buffers.includes(name));
  const lost = rest.filter(isPlaceholder).map(({ name }) => name);
  const message = `${file} has only placeholders for ${quotedList(lost)}, and no rank has their values. They are left out.`;
  return {
    others: rest.filter((tensor) => !isPlaceholder(tensor)),
    problems: lost.length > 0 ? [warning('gap', message, { file })] : [],
  };
}

function partOfModel({ pickle }: RankFile, set: string, firstOfPart: ZeroSet['firstOfPart']): Problem[] {
  const parts = field(pickle.value, 'mp_world_size');
  if (typeof parts !== 'number' || parts <= 1) return [];
  const message = `${set} is one of ${parts} model-parallel parts, which are not joined. Its tensors may be pieces of larger ones.`;
  checkLimit('shards', parts, set);
  const absent = indices(parts)
    .map((part) => firstOfPart(part).file)
    .filter(isProblem);
  return [...absent, warning('unsupported', message)];
}
