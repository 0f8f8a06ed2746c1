import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputFile } from '../testing/sessions';
import { readBytes, readUpTo } from '../core/io/byte-source';
import { ReadAhead } from '../core/io/read-ahead';
import { Window } from './window';

const content = new Uint8Array(400_000).map((_, i) => Math.imul(i, 0x9e3779b1) >>> 24);
const SEEDED = { seed: 7, numRuns: 60 };
const offsets = fc.oneof(fc.nat(content.length), fc.nat(40_000));
const reads = fc.array(fc.tuple(offsets, fc.nat(40_000)), { maxLength: 40, size: 'max' });
const isRight = (bytes, offset, length) => Buffer.from(bytes).equals(content.subarray(offset, offset + length));
const readingAhead = (file = inputFile({ path: 'f', content }, 4099)) => new ReadAhead().wrap(file, () => {});

test('reading ahead gives the right bytes, in turn and all at once', async () => {
  const property = fc.asyncProperty(reads, async (ranges) => {
    const source = readingAhead();
    const check = async (range) => expect(isRight(await readUpTo(source, ...range), ...range)).toBe(true);
    for (const range of ranges) await check(range);
    await Promise.all(ranges.map(check));
  });
  await fc.assert(property, SEEDED);
});

test('thousands of small forward reads share a few streams', async () => {
  const file = inputFile({ path: 'f', content });
  let streams = 0;
  const source = readingAhead({ ...file, stream: (offset, length) => (streams++, file.stream(offset, length)) });
  for (let offset = 0; offset < content.length; offset += 100) await readBytes(source, offset, 100);
  expect(streams).toBeLessThan(10);
});

test('a window holds what was asked for, wherever it was before', async () => {
  const property = fc.asyncProperty(reads, fc.integer({ min: 1, max: 50_000 }), async (ranges, step) => {
    const window = new Window(readingAhead(), step);
    for (const [offset, length] of ranges) {
      const at = await window.load(offset, length);
      expect(isRight(window.bytes.subarray(at, at + length), offset, length)).toBe(true);
    }
  });
  await fc.assert(property, SEEDED);
});
