// The `.metadata` pickle. https://github.com/pytorch/pytorch/blob/main/torch/distributed/checkpoint/metadata.py
import { failDamaged } from '../../../codecs/damage';
import { unpickle } from '../../../codecs/pickle/unpickle';
import { attribute, isCount, PyObject, type PyValue } from '../../../codecs/pickle/values';
import { typeNamedBy } from '../dtypes';
import { sizes } from '../saved-tensor';
import { checkedShape, fitsIn, type Box, type Shape } from '../../../core/model/box';
import { readBytes, type ByteRange, type ByteSource } from '../../../core/io/byte-source';
import { entryOf } from '../../../core/collections';
import { checkLimit } from '../../../core/model/limits';

/** Where a chunk or a value lies. The range is a complete torch.save zip. */
export interface StorageInfo extends ByteRange {
  /** Relative to the folder. */
  location: string;
  /** The bytes went through an extension, such as compression. */
  transformed: boolean;
}

export interface Chunk extends Box {
  place: StorageInfo;
  /** The same box, as other ranks saved it. */
  replicas?: Chunk[];
}

export interface TensorItem {
  name: string;
  type: string;
  shape: Shape;
  chunks: Chunk[];
}

export interface ValueItem {
  name: string;
  place: StorageInfo;
}

export interface Catalog {
  tensors: TensorItem[];
  values: ValueItem[];
  /** Of every data file. */
  locations: Set<string>;
  /** Facts about the save itself. */
  about: Map<PyValue, PyValue>;
  globals: string[];
}

/** For a chunk that the file lists but does not place. */
const NOWHERE: StorageInfo = { location: '', offset: 0, length: 0, transformed: false };
const MAX_LOCATION_LENGTH = 4096;

export async function readCatalog(source: ByteSource): Promise<Catalog> {
  const file = source.path;
  checkLimit('headerBytes', source.size, file);
  const { value: root, globals } = unpickle(await readBytes(source, 0, source.size), file);
  const [items, storage] = [attribute(root, 'state_dict_metadata'), attribute(root, 'storage_data')];
  if (!(items instanceof Map && storage instanceof Map))
    failDamaged(file, 'it has no list of tensors and their places');
  checkLimit('tensors', items.size, file);

  /** By name, and then by the chunk's position. */
  const places = new Map<PyValue | undefined, Map<string, StorageInfo>>();
  const locations = new Set<string>();
  for (const [index, info] of storage) {
    const place = placeOf(info) ?? failDamaged(file, 'the place of a chunk makes no sense');
    const position = sizes(attribute(index, 'offset'), file) ?? [];
    entryOf(places, attribute(index, 'fqn'), () => new Map()).set(position.join(), place);
    checkLimit('shards', locations.add(place.location).size, file);
  }

  const about = new Map(['version', 'storage_meta'].map((key) => [key, attribute(root, key) ?? null]));
  const catalog: Catalog = { tensors: [], values: [], locations, about, globals };
  const met = new Set<PyValue>();
  let repeats = 0;
  for (const [name, item] of items) {
    if (typeof name !== 'string' || !(item instanceof PyObject)) failDamaged(file, 'an entry makes no sense');
    if (item.type.endsWith('.BytesStorageMetadata')) {
      catalog.values.push({ name, place: places.get(name)?.get('') ?? NOWHERE });
      continue;
    }
    const [size, boxes] = [sizes(attribute(item, 'size'), file), attribute(item, 'chunks')];
    if (!size || !Array.isArray(boxes)) failDamaged(file, `tensor "${name}" has no shape or no chunks`);
    if (met.has(boxes)) checkLimit('pickleSharing', (repeats += boxes.length), file);
    met.add(boxes);
    const shape = checkedShape(size, `Tensor "${name}" of ${file}`);
    const chunks = boxes.map((box): Chunk => {
      const [start, size] = [sizes(attribute(box, 'offsets'), file), sizes(attribute(box, 'sizes'), file)];
      // An empty chunk can begin past the tensor's edge.
      if (!start || !size || !(size.includes(0) || fitsIn({ start, size }, shape))) {
        failDamaged(file, `a chunk lies outside tensor "${name}"`);
      }
      return { start, size, place: places.get(name)?.get(start.join()) ?? NOWHERE };
    });
    catalog.tensors.push({ name, type: typeOf(attribute(item, 'properties')), shape, chunks });
  }
  return catalog;
}

function placeOf(info: PyValue): StorageInfo | undefined {
  const [location, offset, length] = ['relative_path', 'offset', 'length'].map((name) => attribute(info, name));
  if (typeof location !== 'string' || location === '' || location.length > MAX_LOCATION_LENGTH) return undefined;
  if (!isCount(offset) || !isCount(length)) return undefined;
  const transforms = attribute(info, 'transform_descriptors');
  return { location, offset, length, transformed: Array.isArray(transforms) && transforms.length > 0 };
}

function typeOf(properties: PyValue | undefined): string {
  const state = properties instanceof PyObject ? properties.state : undefined;
  return typeNamedBy(Array.isArray(state) ? state[0] : attribute(properties, 'dtype'));
}
