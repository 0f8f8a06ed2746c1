import { crc32 } from 'node:zlib';
import { crc32 as crcWith } from 'hash-wasm';
import { describe, expect, test } from 'vitest';
import { FileSet } from '../core/io/file-set';
import { plainDecoder } from '../core/tensor/plain-slice';
import { inputFile } from '../testing/sessions';
import { checkedValues } from './checksum';
import { joinCrcs } from './join-crcs';

const [BEFORE, HEAD, COUNT, TAIL] = [11, 7, 5000, 3];
const LENGTH = HEAD + 4 * COUNT + TAIL;
const file = new Uint8Array(BEFORE + LENGTH + 9).map((_, at) => (at * at) >> 3);
const covered = file.subarray(BEFORE, BEFORE + LENGTH);
const EXPECTED = { crc32: crc32(covered), crc32c: Number.parseInt(await crcWith(covered, 0x82f63b78), 16) };

/** The checksum covers some bytes on both sides of the values, as that of a V1 block does. */
async function confirmed(kind, ranges, content = file) {
  const [source] = new FileSet([inputFile({ path: 'data', content }, 1021)]).all;
  const stored = { kind, offset: BEFORE, length: LENGTH, matches: (crc) => crc === EXPECTED[kind] };
  const values = checkedValues(source, plainDecoder('float32', BEFORE + HEAD), COUNT, stored);
  const sums = [];
  for (const range of ranges.split(' ')) for await (const _ of values.read(...range.split(':').map(Number), sums));
  return values.confirms(sums);
}

describe.each(['crc32', 'crc32c'])('a %s summed in parts', (kind) => {
  test.each(['0:5000', '0:1 1:5000', '3000:5000 0:17 17:3000'])('holds for %s', async (ranges) => {
    expect(await confirmed(kind, ranges)).toBe(true);
  });

  test.each(['0:4999', '1:5000', '0:10 11:5000', '0:10 9:5000', '0:10 0:10 10:5000'])(
    'is not confirmed by %s',
    async (ranges) => expect(await confirmed(kind, ranges)).toBe(false),
  );

  test.each([0, HEAD, HEAD + 4 * 17, LENGTH - 1])('fails for a bit changed in byte %i', async (at) => {
    const damaged = file.slice();
    damaged[BEFORE + at] ^= 4;
    expect(await confirmed(kind, '0:17 17:3000 3000:5000', damaged)).toBe(false);
  });
});

test('CRCs are joined past 4 GiB', () => {
  const zeros = new Uint8Array(2 ** 24);
  let [whole, second] = [crc32('start'), 0];
  for (let done = 0; done < 257; done++) [whole, second] = [crc32(zeros, whole), crc32(zeros, second)];
  expect(joinCrcs(crc32('start'), second, 257 * zeros.length, 0xedb88320)).toBe(whole);
});
