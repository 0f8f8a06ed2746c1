// The container from before PyTorch 1.6: five pickles, and then each storage as a count of elements and its bytes.
import { Cursor } from '../../../codecs/cursor';
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import type { Pickle } from '../../../codecs/pickle/unpickle';
import { contentsOf, unlistedProblems } from '../contents';
import { globalsReport } from '../../../codecs/pickle/globals';
import type { View } from '../saved-tensor';
import { storageOf, type Storage } from '../storage';
import { viewDecoder } from '../view-data';
import { wholeBox } from '../../../core/model/box';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { Region } from '../../../core/model/file-layout';
import type { Slice, SliceData } from '../../../core/model/tensor';
import { plainSlice, unreadableSlice } from '../../../core/tensor/plain-slice';
import { error, fail } from '../../../core/model/problem';
import { metadataOf } from '../../../codecs/pickle/contents';
import { tensorsOf } from './listing';

const COUNT_BYTES = 8;

/** `offset` is that of its bytes, which follow the count. */
type Placed = Storage & { offset: number };

export async function openLegacy(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const pickles = await readPickles(source);
  const [object, keys] = pickles.slice(-2);
  const placed = placeStorages(object, keys);
  const contents = contentsOf(object.value, path);
  const { metadata, problems } = globalsReport(
    pickles.flatMap(({ globals }) => globals),
    path,
  );
  const regions: Region[] = [{ kind: 'header', label: 'pickles', offset: 0, length: keys.end }];
  return {
    files: [{ path, size, role: 'legacy checkpoint', rest: 'padding', regions }],
    tensors: tensorsOf(contents, { file: path, offset: 0 }, (view) =>
      sliceOf(source, view, placed.get(view.storage.key)),
    ),
    metadata: { ...metadataOf(contents), ...metadata },
    problems: [...unlistedProblems(object, contents, path), ...problems],
  };
}

/** The magic number, a version, facts about the machine, the object, and the keys of its storages. */
async function readPickles(source: ByteSource): Promise<Pickle[]> {
  const subject = `The pickle in ${source.path}`;
  const pickles: Pickle[] = [];
  while (pickles.length < 5) pickles.push(await unpickleFrom(source, subject, pickles.at(-1)?.end));
  return pickles;
}

/** Past a key that the object does not describe, nothing can be placed. */
function placeStorages(object: Pickle, keys: Pickle): Map<string, Placed> {
  const described = new Map<string, Storage>();
  for (const storage of object.references.map(storageOf)) {
    if (storage && !described.has(storage.key)) described.set(storage.key, storage);
  }
  const placed = new Map<string, Placed>();
  let offset = keys.end;
  for (const key of Array.isArray(keys.value) ? keys.value : []) {
    const storage = typeof key === 'string' && described.get(key);
    if (!storage) break;
    placed.set(storage.key, { ...storage, offset: offset + COUNT_BYTES });
    offset += COUNT_BYTES + storage.bytes;
  }
  return placed;
}

function sliceOf(source: ByteSource, view: View, storage: Placed | undefined): Slice {
  const file = source.path;
  const box = wholeBox(view.shape);
  const misplaced = `${file} is damaged: its storages are not where its pickle says.`;
  if (!storage || storage.bytes !== view.storage.bytes) {
    return unreadableSlice(box, file, view.length, error('corrupt', misplaced, { file }));
  }
  const offset = storage.offset + (view.length === 0 ? 0 : view.offset);
  const slice = plainSlice(source, offset, view.dtype, box, view.strides);
  const open = async (): Promise<SliceData> => {
    // There is no checksum, so the stored count is the only sign that these are the right bytes.
    if (storage.offset <= source.size) {
      const count = new Cursor(await readBytes(source, storage.offset - COUNT_BYTES, COUNT_BYTES), file).bigU64();
      if (Number(count) * storage.unit !== storage.bytes) fail('corrupt', misplaced, { file });
    }
    const decode = viewDecoder(view, Math.min(offset, source.size));
    return { ...(await slice.open()), read: (start, end) => decode(source, start, end) };
  };
  return { ...slice, open };
}
