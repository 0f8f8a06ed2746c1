// Where a newer file keeps the links or the attributes of an object that has many.
import { entryOf } from '../../../core/collections';
import { uint32At } from '../../../core/io/bytes';
import { fail, ProblemError } from '../../../core/model/problem';
import { walkNewTree } from './b-trees';
import { widthFor, type Fields, type Hdf5File } from './file';

const ID_KINDS = { managed: 0, huge: 1, tiny: 2 };

/** Gives the object that a heap ID names. */
export type FractalHeap = (id: Fields) => Promise<Fields>;

export async function openFractalHeap(file: Hdf5File, address: number): Promise<FractalHeap> {
  const { addressBytes, lengthBytes } = file.superblock;
  const head = await file.read(address, 26 + 12 * lengthBytes + 3 * addressBytes, 'FRHP');
  head.version(0, 0, 'a heap');
  head.skip(2);
  if (head.u16() > 0) fail('unsupported', `${head.subject} has a compressed list of links, which is not read.`);
  const [flags, maxManaged] = [head.u8(), head.u32()];
  head.length();
  const hugeTree = head.address();
  head.skip(9 * lengthBytes + addressBytes);
  const [width, firstSize, maxDirect] = [head.u16(), head.length(), head.length()];
  const offsetBytes = Math.ceil(head.u16() / 8);
  head.skip(2);
  const [root, rootRows] = [head.address(), head.u16()];
  head.verify();
  if (![width, firstSize, maxDirect].every((size) => Number.isInteger(Math.log2(size))) || offsetBytes > 8)
    file.corrupt('a heap has an impossible shape');
  const sizeBytes = Math.min(Math.ceil(Math.log2(maxDirect) / 8), widthFor(maxManaged));
  const prefixBytes = 5 + addressBytes + offsetBytes;

  const blocks = new Map<number, Promise<Fields>>();
  const directBlock = async (at: number, size: number): Promise<Fields> => {
    const block = await file.read(at, size, 'FHDB');
    if (flags & 2) {
      // The checksum covers the whole block, with zeros in its own place.
      const checksum = uint32At(block.bytes, prefixBytes);
      block.verifyAgainst(block.bytes.fill(0, prefixBytes, prefixBytes + 4), checksum);
    }
    return block;
  };

  /** Rows of blocks that double in size cover the offsets in order. Those past `maxDirect` are such tables themselves. */
  const managed = async (offset: number, length: number): Promise<Fields> => {
    let [at, rows, size] = [root, rootRows, firstSize];
    while (rows > 0) {
      const tableBytes = prefixBytes + rows * width * addressBytes;
      const table = (await entryOf(blocks, at, () => file.readChecked(at, tableBytes, 'FHIB'))).again();
      let row = 0;
      for (size = firstSize; offset >= width * size; size *= row++ > 0 ? 2 : 1) offset -= width * size;
      if (row >= rows) file.corrupt('an object lies outside its heap');
      table.skip(prefixBytes + (row * width + Math.floor(offset / size)) * addressBytes);
      at = table.address();
      offset %= size;
      rows = size > maxDirect ? row - Math.log2(width) : 0;
    }
    const block = (await entryOf(blocks, at, () => directBlock(at, size))).again();
    block.skip(offset);
    file.spend(Math.min(length, size));
    return block.part(length);
  };

  let hugePlaces: Promise<Map<number, [number, number]>> | undefined;
  const huge = async (id: Fields): Promise<Fields> => {
    if (id.remaining >= addressBytes + lengthBytes) return file.read(id.address(), id.length());
    const place = (await (hugePlaces ??= readHugePlaces(file, hugeTree))).get(id.uint(Math.min(id.remaining, 8)));
    return place ? file.read(...place) : file.corrupt('a heap lacks one of its objects');
  };

  return async (id) => {
    const first = id.u8();
    if (first >> 4 === ID_KINDS.managed) return managed(id.uint(offsetBytes), id.uint(sizeBytes));
    if (first >> 4 === ID_KINDS.huge) return huge(id);
    return first >> 4 === ID_KINDS.tiny ? id.part((first & 15) + 1) : file.corrupt('a heap ID is of no known kind');
  };
}

async function readHugePlaces(file: Hdf5File, tree: number): Promise<Map<number, [number, number]>> {
  const places = new Map<number, [number, number]>();
  await walkNewTree(
    file,
    tree,
    (problem) => {
      throw new ProblemError(problem);
    },
    (record) => {
      const place: [number, number] = [record.address(), record.length()];
      places.set(record.length(), place);
    },
  );
  return places;
}
