// The fixed and the extensible array, which list a dataset's chunks in order. Parts that were never written are absent.
import { indices } from '../../../core/collections';
import { NONE, type Fields, type Hdf5File, type OnLoss } from './file';

const CHECKSUM_BYTES = 4;

type Visit = (entry: Fields, number: number) => void;

/** Reads runs of entries, each of which has a checksum. */
class Blocks {
  readonly #file: Hdf5File;
  readonly #entryBytes: number;
  readonly #pageEntries: number;
  readonly #onLoss: OnLoss;
  readonly #visit: Visit;

  constructor(file: Hdf5File, entryBytes: number, pageBits: number, onLoss: OnLoss, visit: Visit) {
    if (entryBytes < file.superblock.addressBytes) file.corrupt('an index of chunks has entries that are too short');
    this.#file = file;
    this.#entryBytes = entryBytes;
    this.#pageEntries = 2 ** pageBits;
    this.#onLoss = onLoss;
    this.#visit = visit;
  }

  /** 0 for a block that holds its entries itself. */
  pagesFor(count: number): number {
    return count > this.#pageEntries ? Math.ceil(count / this.#pageEntries) : 0;
  }

  visitRun(fields: Fields, first: number, count: number): void {
    for (let at = 0; at < count; at++) this.#visit(fields.part(this.#entryBytes), first + at);
  }

  readRun(address: number, prefixBytes: number, signature: string, first: number, count: number): Promise<void> {
    return this.#file.attempt(this.#onLoss, async () => {
      const run = await this.#file.readChecked(address, prefixBytes + count * this.#entryBytes, signature);
      run.position = prefixBytes;
      this.visitRun(run, first, count);
    });
  }

  /** A bitmap says which pages were written, from `firstBit` on and with the high bit first. */
  async readPages(address: number, first: number, count: number, bitmap: Uint8Array, firstBit = 0): Promise<void> {
    const entries = this.#pageEntries;
    for (let page = 0; page * entries < count; page++) {
      const bit = firstBit + page;
      if (!(bitmap[bit >> 3] & (0x80 >> (bit & 7)))) continue;
      const at = address + page * (entries * this.#entryBytes + CHECKSUM_BYTES);
      await this.readRun(at, 0, '', first + page * entries, Math.min(entries, count - page * entries));
    }
  }
}

export async function walkFixedArray(file: Hdf5File, address: number, onLoss: OnLoss, visit: Visit): Promise<void> {
  const { addressBytes, lengthBytes } = file.superblock;
  const head = await file.readChecked(address, 8 + lengthBytes + addressBytes, 'FAHD');
  head.version(0, 0, 'an index of chunks');
  head.skip(1);
  const blocks = new Blocks(file, head.u8(), head.u8(), onLoss, visit);
  const [count, block] = [head.length(), head.address()];
  if (block === NONE) return;
  const [prefixBytes, bitmapBytes] = [6 + addressBytes, Math.ceil(blocks.pagesFor(count) / 8)];
  if (bitmapBytes === 0) return blocks.readRun(block, prefixBytes, 'FADB', 0, count);
  const { bytes } = await file.readChecked(block, prefixBytes + bitmapBytes, 'FADB');
  await blocks.readPages(block + bytes.length + CHECKSUM_BYTES, 0, count, bytes.subarray(prefixBytes));
}

/**
 * The first entries are in the index block. The rest are in groups of blocks, whose number and size double in turn. The
 * index block lists the blocks of the first groups itself, and for each later group has a block that does.
 */
export async function walkExtensibleArray(
  file: Hdf5File,
  address: number,
  onLoss: OnLoss,
  visit: Visit,
): Promise<void> {
  const { addressBytes, lengthBytes } = file.superblock;
  const head = await file.readChecked(address, 12 + 6 * lengthBytes + addressBytes, 'EAHD');
  head.version(0, 0, 'an index of chunks');
  const [, entryBytes, maxBits, ownEntries, minEntries, minBlocks, pageBits] = head.take(7);
  head.skip(6 * lengthBytes);
  const indexAddress = head.address();
  if (indexAddress === NONE) return;
  const [groups, nearGroups] = [1 + maxBits - Math.log2(minEntries), 2 * Math.log2(minBlocks)];
  if (!Number.isInteger(groups) || !Number.isInteger(nearGroups / 2) || groups < nearGroups)
    file.corrupt('an index of chunks has an impossible shape');

  const blocks = new Blocks(file, entryBytes, pageBits, onLoss, visit);
  const addresses = 2 * (minBlocks - 1) + groups - nearGroups;
  const indexBytes = 6 + ownEntries * entryBytes + (1 + addresses) * addressBytes;
  const index = await file.readChecked(indexAddress, indexBytes, 'EAIB');
  index.skip(2 + addressBytes);
  blocks.visitRun(index, 0, ownEntries);

  const prefixBytes = 6 + addressBytes + Math.ceil(maxBits / 8);
  let first = ownEntries;
  for (const group of indices(groups)) {
    const [count, entries] = [2 ** (group >> 1), minEntries * 2 ** ((group + 1) >> 1)];
    const pages = blocks.pagesFor(entries);
    const readBlocks = async (list: Fields, bitmap?: Uint8Array): Promise<void> => {
      for (let block = 0; block < count; block++) {
        const [at, number] = [list.address(), first + block * entries];
        if (at === NONE) continue;
        await (bitmap?.length
          ? blocks.readPages(at + prefixBytes + CHECKSUM_BYTES, number, entries, bitmap, block * pages)
          : blocks.readRun(at, prefixBytes, 'EADB', number, entries));
      }
    };
    const readFarGroup = async (at: number): Promise<void> => {
      if (at === NONE) return;
      const bitmapBytes = count * Math.ceil(pages / 8);
      const list = await file.readChecked(at, prefixBytes + bitmapBytes + count * addressBytes, 'EASB');
      list.position = prefixBytes;
      await readBlocks(list, list.take(bitmapBytes));
    };
    await (group < nearGroups ? readBlocks(index) : file.attempt(onLoss, () => readFarGroup(index.address())));
    first += count * entries;
  }
}
