import { createHash, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { memorySource } from '../../core/io/byte-source';
import { ProblemError } from '../../core/model/problem';
import { madeCase } from '../../testing/corpus';
import { blosc } from './blosc';
import { decoded, joined, type Codec } from './codec';
import { inflate } from './zlib';
import { zstd } from './zstd';

const BLOCK = 2 ** 17;
const hash = (bytes) => createHash('sha256').update(bytes).digest('hex');

function decode(codec: Codec, bytes: Uint8Array, maxBytes = 2 ** 20) {
  const decoding = { subject: 'Chunk', file: 'f', maxBytes };
  return joined(decoded(memorySource('f', bytes), [codec], decoding), decoding);
}

/** Blocks that are stored as they are, in a frame that does not state its size. */
function zstdFrame(blocks: Buffer[], windowLog = 17) {
  const parts = blocks.flatMap((block, at) => {
    const head = Buffer.alloc(3);
    head.writeUIntLE(block.length * 8 + Number(at === blocks.length - 1), 0, 3);
    return [head, block];
  });
  return Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) * 8), ...parts]);
}

test.each([
  ['zstd', zstd, zstdFrame],
  ['gzip', inflate, (blocks: Buffer[]) => gzipSync(Buffer.concat(blocks))],
])('%s goes on across pieces and frames, and stops at a cut or at its bound', async (_, codec, encode) => {
  const blocks = [BLOCK, BLOCK, 5, BLOCK].map((length) => randomBytes(length));
  const stored = Buffer.concat([encode(blocks.slice(0, 2)), encode(blocks.slice(2))]);
  const both = await Promise.all([decode(codec, stored), decode(codec, stored)]);
  expect(both.map(hash)).toEqual(Array(2).fill(hash(Buffer.concat(blocks))));
  await expect(decode(codec, stored.subarray(0, -1))).rejects.toThrow('cut short');
  await expect(decode(codec, stored, BLOCK)).rejects.toThrow('more than it should hold');
});

test('zstd refuses a window of 1 GiB', async () => {
  await expect(decode(zstd, zstdFrame([Buffer.of(1)], 30))).rejects.toThrow('a zstd window of 128 MiB');
});

test.each(['blosclz-0', 'lz4hc-1', 'zlib-1', 'zstd-2'])('damaged Blosc is a problem at worst: %s', async (name) => {
  const clean = readFileSync(`${madeCase('zarr-v2-rare-codecs').dropped[0]}/${name}/0`);
  const place = fc.oneof(fc.nat(40), fc.nat(clean.length - 1));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(place, fc.nat(255)), { minLength: 1, maxLength: 3 }), async (changes) => {
      const bytes = Uint8Array.from(clean);
      for (const [at, value] of changes) bytes[at] = value;
      const outcome = await decode(blosc, bytes, 90_000).catch((thrown) => thrown);
      expect(outcome instanceof ProblemError || outcome.length === Buffer.from(bytes).readUInt32LE(4)).toBe(true);
    }),
    { numRuns: 150 },
  );
});
