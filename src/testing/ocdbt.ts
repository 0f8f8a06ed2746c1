// OCDBT stores of any size and shape, without compression.
import { startCrc } from '../codecs/checksum';
import { varints } from './built-files';
import { join, u32, u64 } from './oversized-files';

export type Alter = (body: Buffer) => Buffer;

async function sealed(magic: number, body: Buffer): Promise<Buffer> {
  const bytes = join(Uint8Array.of(0x0c, 0xdb, magic >> 8, magic), u64(body.length + 18), varints([0, 0]), body);
  const crc = await startCrc('crc32c');
  crc.update(bytes);
  return join(bytes, u32(crc.finish()));
}

/** No key shares anything with the one before it. */
function keyLengths(keys: string[]): Buffer {
  return join(varints([keys.length]), new Uint8Array(keys.length - 1), varints(keys.map(({ length }) => length)));
}

/**
 * A root in `d/root` over a leaf in `d/<n>` for each list of entries. Keys are ASCII and ascend, and values are
 * inline. `alter` may change a body before its checksum is taken.
 */
export async function ocdbtFiles(
  leaves: [key: string, value: string][][],
  alter: Alter = (body) => body,
): Promise<Record<string, Uint8Array>> {
  const table = (paths: string[]): Buffer => join(keyLengths(paths), new Uint8Array(paths.length), paths.join(''));
  const files: Record<string, Uint8Array> = {};
  for (const [at, entries] of leaves.entries()) {
    const [keys, values] = [entries.map(([key]) => key), entries.map(([, value]) => value)];
    const lengths = varints(values.map(({ length }) => length));
    const body = join('\0\0', keyLengths(keys), keys.join(''), lengths, new Uint8Array(keys.length), values.join(''));
    files[`d/${at}`] = await sealed(0x20de, alter(body));
  }
  const [paths, firsts] = [Object.keys(files), leaves.map(([[key]]) => key)];
  const zeros = new Uint8Array(paths.length);
  const places = join(varints(paths.keys()), zeros, varints(paths.map((path) => files[path].length)));
  const root = join('\x01', table(paths), keyLengths(firsts), zeros, firsts.join(''), places, zeros, zeros, zeros);
  files['d/root'] = await sealed(0x20de, alter(root));
  const version = varints([1, 1, 1, 0, 0, files['d/root'].length, 0, 0, 0]);
  const manifest = join(new Uint8Array(16), varints([0, 1024, 1e8, 4, 0]), table(['d/root']), version, u64(0), '\0');
  return { ...files, 'manifest.ocdbt': await sealed(0x3a2a, alter(manifest)) };
}
