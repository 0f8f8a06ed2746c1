import { randomBytes } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { memorySource, readBytes, type ByteSource } from '../core/io/byte-source';
import { encodeText } from '../core/io/bytes';
import { join, u32 } from '../testing/oversized-files';
import { Deflated } from './deflated';
import { ZIP_SIGNATURES } from './zip/probe';
import { readZip } from './zip/read';

const MIB = 2 ** 20;

/** A zip of one deflated member, whose CRC is not looked at. */
function zipOf(plain: Uint8Array): Uint8Array {
  const packed = deflateRawSync(plain, { level: 1 });
  const facts = join('\0\0\x08\0', u32(0), u32(0), u32(packed.length), u32(plain.length), u32(1));
  const local = join(u32(ZIP_SIGNATURES.local), '\0\0', facts, 'a', packed);
  const entry = join(u32(ZIP_SIGNATURES.entry), u32(0), facts, new Uint8Array(14), 'a');
  return join(local, entry, u32(ZIP_SIGNATURES.end), new Uint8Array(8), u32(entry.length), u32(local.length), '\0\0');
}

test('a deflated member of a zip is read backwards from its restart points', async () => {
  const plain = randomBytes(8 * MIB).map((byte) => byte & 0x3f);
  const file = memorySource('a.npz', zipOf(plain));
  let read = 0;
  const stream: ByteSource['stream'] = (offset, length) => {
    read += length;
    return file.stream(offset, length);
  };
  const { source } = await (await readZip({ ...file, stream })).members[0].open();
  const costOf = async (offset: number): Promise<number> => {
    read = 0;
    expect(plain.subarray(offset, offset + 100).join()).toBe((await readBytes(source, offset, 100)).join());
    return read;
  };
  expect(await costOf(0)).toBeLessThanOrEqual(4096);
  expect(await costOf(8 * MIB - 100)).toBeLessThan(file.size);
  for (let offset = 7.5 * MIB; offset > 0; offset -= MIB) expect(await costOf(offset)).toBeLessThan(0.8 * MIB);
  expect(await costOf(0.5 * MIB + 100)).toBe(0);
});

test('deflated data that is damaged or too short is named', async () => {
  const read = (bytes: Uint8Array) =>
    readBytes(new Deflated(0).stream(memorySource('z', bytes), 'raw', 'It').source(9), 0, 9);
  await expect(read(deflateRawSync(encodeText('short')))).rejects.toThrow('fewer bytes than it declares');
  await expect(read(Uint8Array.of(0xff, 0xff))).rejects.toThrow('It is damaged: it cannot be inflated');
});
