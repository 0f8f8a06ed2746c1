import { expect, test } from 'vitest';
import { checkedSource, memorySource } from '../core/io/byte-source';
import { limit } from '../core/model/limits';
import { repeated, u64 } from '../testing/oversized-files';
import { entryTensor, readHeader } from './safetensors-header';

const ENTRY = '"t":{"dtype":"F32","shape":[0],"data_offsets":[0,0]},';

test('a header with too many tensors is refused before its end is read', async () => {
  const length = 2 * limit('tensors') * ENTRY.length;
  // Chunks end inside the entries.
  const [entries, step] = [repeated(ENTRY, 2000), 65_521];
  let read = 0;
  const source = checkedSource('m.safetensors', 8 + length, async function* (offset, count) {
    if (offset === 0) return yield u64(length);
    for (; read < count; read += step)
      yield entries.subarray(read % ENTRY.length).subarray(0, Math.min(step, count - read));
  });
  await expect(readHeader(source)).rejects.toThrow('past the limit of 2,000,000 tensors');
  expect(Math.abs(read - length / 2)).toBeLessThan(step);
});

test('an odd number of 4-bit values is damage, as the library refuses it', () => {
  const entry = { name: 'a', code: 'F4', shape: [3], begin: 0, end: 2 };
  const { slices } = entryTensor(memorySource('a.safetensors', new Uint8Array(2)), 0, entry);
  expect(slices[0].fault).toMatchObject({ code: 'corrupt' });
});
