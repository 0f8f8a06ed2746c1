// The members of a group, in each of the three ways that they are stored.
import { decodeText } from '../../../core/io/bytes';
import { walkNewTree, walkOldTree } from './b-trees';
import { NONE, type Fields, type Hdf5File, type OnLoss } from './file';
import { openFractalHeap } from './fractal-heap';
import type { ObjectHeader } from './object-header';

const KINDS = { hard: 0, soft: 1, external: 64 };
const CACHED_SOFT_LINK = 2;

export type Link = { name: string } & ({ address: number } | { target: string; isExternal: boolean });

export function isGroup(header: ObjectHeader): boolean {
  return header.has('symbolTable') || header.has('linkInfo');
}

export async function readLinks(file: Hdf5File, header: ObjectHeader, onLoss: OnLoss): Promise<Link[]> {
  const links: Link[] = [];
  const add = (read: () => Promise<Fields> | Fields): Promise<void> =>
    file.attempt(onLoss, async () => void links.push(parseLink(await read())));
  for (const { body } of header.all('link')) await add(() => body);
  await file.attempt(onLoss, async () => {
    const table = await header.find('symbolTable');
    if (table) return readSymbolTable(file, table, onLoss, links);
    const info = await header.get('linkInfo');
    info.version(0, 0, 'a group');
    info.skip(info.u8() & 1 ? 8 : 0);
    const [heapAddress, tree] = [info.address(), info.address()];
    if (heapAddress === NONE) return;
    const heap = await openFractalHeap(file, heapAddress);
    await walkNewTree(file, tree, onLoss, (record) => {
      record.skip(4); // the name's hash
      return add(() => heap(record));
    });
  });
  return links;
}

function parseLink(fields: Fields): Link {
  fields.version(1, 1, 'a link');
  const flags = fields.u8();
  const kind = flags & 8 ? fields.u8() : KINDS.hard;
  fields.skip((flags & 4 ? 8 : 0) + (flags & 16 ? 1 : 0));
  const name = fields.text(fields.uint(1 << (flags & 3)));
  if (kind === KINDS.hard) return { name, address: fields.address() };
  const value = fields.text(fields.u16());
  if (kind === KINDS.soft) return { name, target: value, isExternal: false };
  const target = kind === KINDS.external ? value.slice(1).split('\0', 2).join(':') : `a link of kind ${kind}`;
  return { name, target, isExternal: true };
}

async function readSymbolTable(file: Hdf5File, table: Fields, onLoss: OnLoss, links: Link[]): Promise<void> {
  const { addressBytes, lengthBytes } = file.superblock;
  const [tree, heapAddress] = [table.address(), table.address()];
  const heap = await file.read(heapAddress, 8 + 2 * lengthBytes + addressBytes, 'HEAP');
  heap.skip(4);
  const [size] = [heap.length(), heap.length()];
  const { bytes: names } = await file.read(heap.address(), size);
  const textAt = (offset: number): string => {
    const end = names.indexOf(0, offset);
    file.spend(Math.max(0, (end < 0 ? size : end) - offset));
    return end > offset ? decodeText(names.subarray(offset, end)) : file.corrupt('a link has no name');
  };
  const entryBytes = lengthBytes + addressBytes + 24;
  const readNode = async (address: number): Promise<void> => {
    const head = await file.read(address, 8, 'SNOD');
    head.skip(2);
    const entries = await file.read(address + 8, head.u16() * entryBytes);
    while (entries.remaining > 0) {
      const entry = entries.part(entryBytes);
      const [name, object, cached] = [textAt(entry.length()), entry.address(), entry.u32()];
      entry.skip(4);
      links.push(
        cached === CACHED_SOFT_LINK
          ? { name, target: textAt(entry.u32()), isExternal: false }
          : { name, address: object },
      );
    }
  };
  await walkOldTree(file, tree, {
    type: 0,
    keyBytes: lengthBytes,
    onLoss,
    visit: (_, node) => file.attempt(onLoss, () => readNode(node)),
  });
}
