// Both versions of B-tree, which index the links of a group, attributes and chunks. Each is walked whole.
import { widthFor, NONE, type Fields, type Hdf5File, type OnLoss } from './file';

const MAX_DEPTH = 32;
/** The signature, version, type and checksum of a version 2 node. */
const NODE_OVERHEAD = 10;

interface OldTree {
  type: number;
  keyBytes: number;
  onLoss: OnLoss;
  /** Is given each child of the lowest level, with the key before it. */
  visit(key: Fields, child: number): Promise<void> | void;
}

function onlyOnce(file: Hdf5File): (address: number) => number {
  const seen = new Set<number>();
  return (address) => {
    if (seen.has(address)) file.corrupt('a B-tree leads to one node twice');
    seen.add(address);
    return address;
  };
}

export async function walkOldTree(file: Hdf5File, root: number, tree: OldTree): Promise<void> {
  const { addressBytes } = file.superblock;
  const headBytes = 8 + 2 * addressBytes;
  const once = onlyOnce(file);
  const walk = (address: number, expected?: number): Promise<void> =>
    file.attempt(tree.onLoss, async () => {
      const head = await file.read(once(address), headBytes, 'TREE');
      const [type, level, count] = [head.u8(), head.u8(), head.u16()];
      if (type !== tree.type || level !== (expected ?? level)) file.corrupt('a node of a B-tree is out of place');
      const entries = await file.read(address + headBytes, count * (tree.keyBytes + addressBytes));
      while (entries.remaining > 0) {
        const [key, child] = [entries.part(tree.keyBytes), entries.address()];
        await (level > 0 ? walk(child, level - 1) : tree.visit(key, child));
      }
    });
  await walk(root);
}

/** Records come in no particular order. */
export async function walkNewTree(
  file: Hdf5File,
  address: number,
  onLoss: OnLoss,
  visit: (record: Fields) => Promise<void> | void,
): Promise<void> {
  const { addressBytes, lengthBytes } = file.superblock;
  const head = await file.readChecked(address, 18 + addressBytes + lengthBytes, 'BTHD');
  head.version(0, 0, 'a B-tree');
  head.skip(1);
  const [nodeBytes, recordBytes, depth] = [head.u32(), head.u16(), head.u16()];
  head.skip(2);
  const [root, rootCount] = [head.address(), head.u16()];
  if (recordBytes === 0 || depth > MAX_DEPTH) file.corrupt('a B-tree has an impossible shape');

  // A pointer has its child's count of records, and above the lowest level their total, each as narrow as can be.
  let maxRecords = Math.floor((nodeBytes - NODE_OVERHEAD) / recordBytes);
  const countBytes = widthFor(maxRecords);
  const pointerBytes = [0];
  for (let level = 1; level <= depth; level++) {
    const bytes = addressBytes + countBytes + (level > 1 ? widthFor(maxRecords) : 0);
    const own = Math.floor((nodeBytes - NODE_OVERHEAD - bytes) / (recordBytes + bytes));
    maxRecords = (own + 1) * maxRecords + own;
    pointerBytes.push(bytes);
  }

  const once = onlyOnce(file);
  const walk = (at: number, count: number, level: number): Promise<void> =>
    file.attempt(onLoss, async () => {
      const length = 6 + count * recordBytes + (count + 1) * pointerBytes[level];
      const node = await file.readChecked(once(at), length, level > 0 ? 'BTIN' : 'BTLF');
      node.skip(2);
      for (let index = 0; index < count; index++) await visit(node.part(recordBytes));
      while (node.remaining > 0) {
        const pointer = node.part(pointerBytes[level]);
        await walk(pointer.address(), pointer.uint(countBytes), level - 1);
      }
    });
  if (root !== NONE) await walk(root, rootCount, depth);
}
