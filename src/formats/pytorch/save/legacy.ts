// The container from before PyTorch 1.6: five pickles, and then each storage as a count of elements and its bytes.
import { damagedSlice, failDamaged } from '../../../codecs/damage';
import { trailingBytes } from '../../../codecs/unclaimed';
import { Cursor } from '../../../codecs/cursor';
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import type { Pickle } from '../../../codecs/pickle/unpickle';
import { contentsOf, unlistedProblems } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import type { View } from '../saved-tensor';
import { storageOf, type Storage } from '../storage';
import { viewDecoder } from '../view-data';
import { wholeBox } from '../../../core/model/box';
import { readBytes, readUpTo, type ByteSource } from '../../../core/io/byte-source';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { Region } from '../../../core/model/file-layout';
import type { Slice, SliceData } from '../../../core/model/tensor';
import { plainSlice } from '../../../core/tensor/plain-slice';
import { checkLimit } from '../../../core/model/limits';
import { toProblem, warning, type Problem } from '../../../core/model/problem';
import { counted } from '../../../core/text/humanize';
import { metadataOf } from '../../../codecs/pickle/contents';
import { tensorsOf } from './listing';
import { isLegacy } from './probe';

const COUNT_BYTES = 8;
const MAGIC_BYTES = 32;

/** `offset` is that of its bytes, which follow the count. */
type PlacedStorage = Storage & { offset: number };

/** What one call of torch.save wrote. */
interface Save extends Pick<Checkpoint, 'tensors' | 'metadata' | 'problems'> {
  pickles: Region;
  globals: string[];
  /** Unknown if some storage cannot be placed. */
  end: number | undefined;
}

/** torch.save may be called several times on one open file, and as many calls of torch.load then read it. */
export async function openLegacy(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const saves = [await readSave(source, 0)];
  const problems: Problem[] = [];
  let { end } = saves[0];
  try {
    while (end !== undefined && end < size && isLegacy(await readUpTo(source, end, MAGIC_BYTES))) {
      checkLimit('shards', saves.length + 1, path);
      const save = await readSave(source, end);
      saves.push(underKey(save, `save ${saves.length + 1}`));
      end = save.end;
    }
    problems.push(...(await trailingBytes(source, end ?? size)));
  } catch (thrown) {
    const problem = toProblem(thrown, path);
    problems.push({ ...problem, message: `${problem.message} Save ${saves.length + 1} of this file is not listed.` });
  }
  if (saves.length > 1) {
    const message = `${path} holds ${counted(saves.length, 'save')} in a row, and one call of torch.load reads only the first. The later ones are listed under "save 2" and so on.`;
    problems.push(warning('unclaimed-bytes', message, { file: path }));
  }
  const report = globalsReport(
    saves.flatMap(({ globals }) => globals),
    path,
  );
  return {
    files: [{ path, size, role: 'legacy checkpoint', rest: 'padding', regions: saves.map(({ pickles }) => pickles) }],
    tensors: saves.flatMap(({ tensors }) => tensors),
    metadata: { ...Object.fromEntries(saves.flatMap(({ metadata }) => Object.entries(metadata))), ...report.metadata },
    problems: [...saves.flatMap((save) => save.problems), ...problems, ...report.problems],
  };
}

async function readSave(source: ByteSource, offset: number): Promise<Save> {
  const { path } = source;
  const pickles = await readPickles(source, offset);
  const [object, keys] = pickles.slice(-2);
  const { placed, end } = placeStorages(object, keys);
  const contents = contentsOf(object.value, path);
  return {
    tensors: tensorsOf(contents, { file: path, offset: 0 }, (view) =>
      sliceOf(source, view, placed.get(view.storage.key)),
    ),
    metadata: metadataOf(contents),
    problems: unlistedProblems(object, contents, path),
    pickles: { kind: 'header', label: 'pickles', offset, length: keys.end - offset },
    globals: pickles.flatMap(({ globals }) => globals),
    end,
  };
}

function underKey(save: Save, key: string): Save {
  const tensors = save.tensors.map((tensor) => ({
    ...tensor,
    name: `${key}.${tensor.name}`,
    tiedTo: tensor.tiedTo && `${key}.${tensor.tiedTo}`,
  }));
  return { ...save, tensors, metadata: Object.keys(save.metadata).length > 0 ? { [key]: save.metadata } : {} };
}

/** The magic number, a version, facts about the machine, the object, and the keys of its storages. */
async function readPickles(source: ByteSource, offset: number): Promise<Pickle[]> {
  const subject = `The pickle in ${source.path}`;
  const pickles: Pickle[] = [];
  while (pickles.length < 5) pickles.push(await unpickleFrom(source, subject, pickles.at(-1)?.end ?? offset));
  return pickles;
}

/** Past a key that the object does not describe, nothing can be placed. */
function placeStorages(object: Pickle, keys: Pickle): { placed: Map<string, PlacedStorage>; end?: number } {
  const described = new Map<string, Storage>();
  for (const storage of object.references.map(storageOf)) {
    if (storage && !described.has(storage.key)) described.set(storage.key, storage);
  }
  const placed = new Map<string, PlacedStorage>();
  let offset = keys.end;
  for (const key of Array.isArray(keys.value) ? keys.value : []) {
    const storage = typeof key === 'string' && described.get(key);
    if (!storage) return { placed };
    placed.set(storage.key, { ...storage, offset: offset + COUNT_BYTES });
    offset += COUNT_BYTES + storage.bytes;
  }
  return { placed, end: offset };
}

function sliceOf(source: ByteSource, view: View, storage: PlacedStorage | undefined): Slice {
  const file = source.path;
  const misplaced = 'its storages are not where its pickle says';
  if (!storage || storage.bytes !== view.storage.bytes) return damagedSlice(file, view.shape, view.length, misplaced);
  const offset = storage.offset + (view.length === 0 ? 0 : view.offset);
  const slice = plainSlice(source, offset, view.dtype, wholeBox(view.shape), view.strides);
  const open = async (): Promise<SliceData> => {
    // There is no checksum, so the stored count is the only sign that these are the right bytes.
    if (storage.offset <= source.size) {
      const count = new Cursor(await readBytes(source, storage.offset - COUNT_BYTES, COUNT_BYTES), file).bigU64();
      if (Number(count) * storage.unit !== storage.bytes) failDamaged(file, misplaced);
    }
    const decode = viewDecoder(view, Math.min(offset, source.size));
    return { ...(await slice.open()), read: (start, end) => decode(source, start, end) };
  };
  return { ...slice, open };
}
