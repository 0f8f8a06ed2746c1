import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readBytes } from '../../core/io/byte-source';
import { join, repeated, u32, u64 } from '../../testing/oversized-files';
import { inputFile } from '../../testing/sessions';
import { described } from '../../testing/written-files';
import { arrayTensor } from './array-tensor';
import { LongBytes } from './long-bytes';
import { numpyArray } from './numpy';
import { unpickleFrom } from './read-pickle';
import { unpickle } from './unpickle';

const sourceOf = (content, chunkBytes = 4099) => inputFile({ path: 'a.pkl', content }, chunkBytes);
const noise = (length) => Buffer.from(new Uint8Array(length).map((_, at) => Math.imul(at + 1, 2654435761) >>> 24));
const counted = (opcode, bytes) => join(opcode, u32(bytes.length), bytes);
const spelled = (bytes) => Buffer.from(bytes.toString('latin1'), 'utf8');

/** As `pickletools.dis` shows each Python to write bytes. */
const SPELLINGS = {
  'protocol 2': (bytes) => join('c_codecs\nencode\n', counted('X', spelled(bytes)), counted('X', 'latin1'), '\x86R'),
  'protocol 3': (bytes) => counted('B', bytes),
  'Python 2': (bytes) => counted('T', bytes),
};

const vector = (length, data) =>
  join(
    'cnumpy.core.multiarray\n_reconstruct\n)R(K\x01J',
    u32(length),
    '\x85cnumpy\ndtype\nU\x02u1\x85R\x89',
    data,
    'tb',
  );

async function tensorIn(pickle) {
  const array = numpyArray((await unpickleFrom(sourceOf(join(pickle, '.')), 'It')).value);
  return { array, tensor: arrayTensor('a', array, { file: 'a.pkl', offset: 0 }) };
}

test.each(Object.keys(SPELLINGS))('an array of %s is read whether it is held or left in the file', async (spelling) => {
  for (const bytes of [noise(100), noise(100_000), noise(300_000)]) {
    const { array, tensor } = await tensorIn(vector(bytes.length, SPELLINGS[spelling](bytes)));
    expect(array.data instanceof LongBytes).toBe(bytes.length > 262_144);
    expect(Buffer.from((await described([tensor]))[0].values).equals(bytes)).toBe(true);
  }
});

test.each(Object.keys(SPELLINGS))('an array of %s with a byte too few or too many is damaged', async (spelling) => {
  for (const length of [299_999, 300_001]) {
    const { tensor } = await tensorIn(vector(length, SPELLINGS[spelling](noise(300_000))));
    await expect(described([tensor])).rejects.toThrow('do not fit its shape');
  }
});

test('spelled bytes can be read by any range, in any order', async () => {
  const bytes = noise(2_500_000);
  const stored = sourceOf(spelled(bytes));
  const contents = new LongBytes(stored, { offset: 0, length: stored.size }, true).contents(bytes.length);
  const property = fc.asyncProperty(fc.nat(bytes.length), fc.nat(9000), async (offset, wanted) => {
    const length = Math.min(wanted, bytes.length - offset);
    expect(bytes.subarray(offset, offset + length).equals(await readBytes(contents, offset, length))).toBe(true);
  });
  await fc.assert(property, {
    numRuns: 40,
    seed: 1,
    examples: [
      [0, 0],
      [bytes.length - 1, 1],
      [bytes.length, 0],
    ],
  });
});

test('five GiB of bytes are jumped over, unread', async () => {
  const length = 5 * 2 ** 30;
  const [head, tail] = [join('\x8e', u64(length)), join('K\x07\x86.')];
  let read = 0;
  async function* stream(offset, count) {
    read += count;
    yield offset === 0 ? Buffer.concat([head], count) : tail.subarray(offset - head.length - length);
  }
  const { value } = await unpickleFrom({ path: 'a.pkl', size: head.length + length + tail.length, stream }, 'It');
  expect(value).toMatchObject([{ range: { offset: 9, length } }, 7]);
  expect(read).toBeLessThan(100_000);
});

test('no more than a few MiB of middling arrays are held', async () => {
  const { value } = await unpickleFrom(
    sourceOf(join('(', repeated(counted('B', noise(100_000)), 120), 'l.'), 2 ** 20),
    'It',
  );
  expect(value.filter((bytes) => !(bytes instanceof LongBytes))).toHaveLength(83);
});

test('wherever a window ends, the value is the same, and a long text stays text', async () => {
  const items = join('J', u32(7), 'I42\ncm\nf\n', counted('X', 'abc'), '\x85Rq\x00h\x00\x8a\x02\x01\x02C\x02hi');
  for (let shift = 0; shift < items.length; shift++) {
    const pickle = join('(', counted('X', 'a'.repeat(65_530 - shift)), items, counted('X', 'b'.repeat(300_000)), 'l.');
    const [found, right] = [await unpickleFrom(sourceOf(pickle), 'It'), unpickle(new Uint8Array(pickle), 'It')];
    expect([found.value, found.end]).toEqual([right.value, right.end]);
  }
});

test('a pickle that is cut inside long bytes says so', async () => {
  await expect(unpickleFrom(sourceOf(counted('B', noise(300_000)).subarray(0, -1)), 'It')).rejects.toThrow('cut short');
});

test('a text past the limit is refused before it is read', async () => {
  const source = { ...sourceOf(Buffer.concat([join('X', u32(2 ** 29))], 65_536)), size: 2 ** 30 };
  await expect(unpickleFrom(source, 'It')).rejects.toThrow('268,435,456 bytes of header or index');
});
