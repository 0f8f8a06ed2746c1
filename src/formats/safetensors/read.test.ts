import { describe, expect, test } from 'vitest';
import { TEXT_ENCODINGS } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { checkpointsIn } from '../../testing/written-files';
import { concatBytes, decodeText, encodeText } from '../../core/io/bytes';
import { bytesOfView } from '../../core/tensor/elements';

describe('shards', () => {
  const sharded = madeCase('safetensors-sharded');
  const INDEX = 'model.safetensors.index.json';
  const { [INDEX]: index, ...shards } = contentsOf(sharded);
  const shard = (number: number): string => `model-0000${number}-of-00003.safetensors`;
  const count = sharded.expected.tensors.length;

  test.each(Object.entries(TEXT_ENCODINGS))('open by an index in %s', async (_, encode) => {
    const [checkpoint, ...others] = await checkpointsIn({ ...shards, [INDEX]: encode(decodeText(index)) });
    expect([checkpoint.files.length, checkpoint.tensors.length, checkpoint.problems, others]).toEqual([
      4,
      count,
      [],
      [],
    ]);
  });

  test('are all named by an index that comes alone', async () => {
    const [{ problems }] = await checkpointsIn({ [INDEX]: index });
    expect(problems.map(({ code, file }) => [code, file])).toEqual([1, 2, 3].map((n) => ['missing-file', shard(n)]));
  });

  test('open as one without their index, and name the absent', async () => {
    const found = await checkpointsIn({ [shard(1)]: shards[shard(1)], [shard(3)]: shards[shard(3)] });
    expect(found).toMatchObject([{ problems: [{ code: 'missing-file', file: shard(2) }] }]);
  });

  test('open when one is a pointer, or is from another save', async () => {
    const [pointer] = await checkpointsIn({ ...shards, [INDEX]: index, [shard(2)]: 'version https://git-lfs' });
    expect(pointer.problems).toMatchObject([{ severity: 'error', file: shard(2) }]);
    expect(pointer.tensors).not.toEqual([]);
    const [other] = await checkpointsIn({ ...shards, [INDEX]: index, [shard(2)]: shards[shard(1)] });
    expect(other.problems[0]).toMatchObject({ severity: 'error', code: 'index-mismatch' });
  });
});

describe('a header', () => {
  const entry = (name: string, begin: number, dtype = 'U8'): string =>
    `"${name}":{"dtype":"${dtype}","shape":[4],"data_offsets":[${begin},${begin + 4}]}`;
  const open = async (entries: string[], dataBytes: number, length = 0) => {
    const json = encodeText(`{${entries.join(',')}}`.padEnd(length));
    const parts = [bytesOfView(Uint32Array.of(json.length, 0)), json, new Uint8Array(dataBytes)];
    return (await checkpointsIn({ file: concatBytes(parts) }))[0];
  };

  test('may have a length that reads as the start of JSON', async () => {
    expect((await open([entry('a', 0)], 4, 0x227b)).tensors).toMatchObject([{ name: 'a' }]);
  });

  test('may not list a name twice', async () => {
    await expect(open([entry('a', 0), entry('a', 4)], 8)).rejects.toThrow('lists "a" twice');
  });

  test('that does not tile the data is reported', async () => {
    expect((await open([entry('a', 0), entry('b', 2)], 6)).problems).toMatchObject([{ code: 'overlap' }]);
    expect((await open([entry('a', 2)], 9)).problems[0].message).toContain('5 bytes outside');
  });

  test('with a wrong length or an unknown type costs only that tensor', async () => {
    const { tensors } = await open([entry('a', 0, 'F32'), entry('b', 4, 'F6_E2M3'), entry('c', 8)], 12);
    expect(tensors.map(({ slices }) => slices[0].fault?.code)).toEqual(['corrupt', 'unsupported', undefined]);
  });
});
