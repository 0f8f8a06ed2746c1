import { expect, test } from 'vitest';
import { joined } from '../../testing/written-files';
import { memorySource, readBytes, type ByteSource } from '../../core/io/byte-source';
import { concatBytes, decodeText, encodeText } from '../../core/io/bytes';
import { indices } from '../../core/collections';
import { verifyChecksum } from '../../codecs/checksum';
import { readZip } from './read';
import { zipBytes, zipFile } from './write';

function member(name: string, text: string, estimated = false): ZipInput {
  const source = memorySource(name, encodeText(text));
  return { name, size: estimated ? 1 : source.size, estimated, bytes: () => source.stream(0, source.size) };
}

test('a zip inside a larger file gives its contents, their place and their CRC', async () => {
  const zip = await joined(
    zipBytes([member('a/猫', '123456789'), member('guess', 'longer', true), member('none', '')]),
  );
  const file = concatBytes([new Uint8Array(70), zip, new Uint8Array(9)]);
  const { members } = await readZip(memorySource('f', file), { offset: 70, length: zip.length });
  expect(members.map(({ name, size }) => `${name} ${size}`)).toEqual(['a/猫 9', 'guess 6', 'none 0']);
  expect(members[0].crc).toBe(0xcbf43926);
  const { source, range, checksum } = await members[1].open();
  expect(decodeText(file.subarray(range.offset, range.offset + range.length))).toBe('longer');
  file[range.offset]++;
  await verifyChecksum(source, checksum);
  expect(checksum.valid).toBe(false);
});

test('more members than a 16-bit count holds make the size that was planned', async () => {
  const planned = zipFile(
    'many.zip',
    indices(65_540).map((i) => member(String(i), 'x')),
  );
  const bytes = await joined(planned.bytes());
  expect(bytes.length).toBe(planned.size);
  expect((await readZip(memorySource('many.zip', bytes))).members.at(-1)?.name).toBe('65539');
}, 60_000);

test('a cut zip is called incomplete', async () => {
  const zip = await joined(zipBytes([member('a', 'text')]));
  await expect(readZip(memorySource('cut.zip', zip.subarray(0, -5)))).rejects.toThrow('cut.zip is incomplete');
});

test.each(['/etc/x', '../x', 'a/../../x', 'a\\..\\x', 'C:\\x'])('the name %s is refused', async (name) => {
  await expect(joined(zipBytes([member(name, '')]))).rejects.toThrow('outside its folder');
});

test('a member past 4 GiB, and one after it, are found', async () => {
  const zeros = new Uint8Array(2 ** 20);
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for (let left = 4096; left > 0; left--) yield zeros;
  }
  const planned = zipFile('big.zip', [{ name: 'big', size: 2 ** 32, bytes }, member('after', 'text')]);
  const kept: Uint8Array[] = [];
  for await (const chunk of planned.bytes()) if (chunk !== zeros) kept.push(chunk.slice());
  // The file without most of its zeros: what follows them lies 4 GiB less 4 KiB earlier.
  const squeezed = memorySource('big.zip', concatBytes(kept.toSpliced(1, 0, zeros.subarray(0, 4096))));
  const stream: ByteSource['stream'] = (at, length) => squeezed.stream(at < 4096 ? at : at - 2 ** 32 + 4096, length);
  const [big, after] = (await readZip({ path: 'big.zip', size: planned.size, stream })).members;
  expect((await big.open()).source.size).toBe(2 ** 32);
  expect(decodeText(await readBytes((await after.open()).source, 0, 4))).toBe('text');
}, 120_000);
