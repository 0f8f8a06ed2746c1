// The short cuts for plain and small tensors, against the way that every tensor can go.
import { expect, test, vi } from 'vitest';
import { Job } from '../../core/io/job';
import { memorySource } from '../../core/io/byte-source';
import { wholeBox } from '../../core/model/box';
import { plainPlaceOf, plainSlice } from '../../core/tensor/plain-slice';
import { lampList } from '../../testing/built-files';
import { corpusCases } from '../../testing/corpus';
import { scannedByWorker } from '../../testing/workers';
import { filesAt, filesOf, testPlatform } from '../../testing/sessions';
import { isScannable } from '../open/entry';
import { open } from '../open/open';
import { scanTensor } from '../scan/scan-tensor';

const inspect = async (files, platform = testPlatform()) => (await open(platform, files, new Job())).openFirst();

const cases = corpusCases().filter(
  ({ name, expected }) =>
    /^(safetensors|lamp|numpy|npy|gguf|onnx|mxnet|tf-?v1|gptq)/.test(name) && expected.tensors?.length,
);

test.each(cases.map((one) => [one.name, one]))('a worker gives for %s what each tensor gives alone', async (_, one) => {
  const checkpoint = await inspect(one.dropped.flatMap((path) => filesAt(path)));
  const entries = checkpoint.all.filter(isScannable);
  const alone = [];
  for (const { tensor, partOf } of entries)
    alone.push(await scanTensor(tensor, new Job(), { packed: Boolean(partOf) }));
  expect(await scannedByWorker(checkpoint, entries)).toEqual(alone);
});

test('a worker reads no index for plain arrays, and small neighbours share a read', async () => {
  const checkpoint = await inspect(filesOf(lampList({ a: [1, 2], b: [3, 5], c: [8, 13] })));
  const reads = [];
  const openFile = (file) => {
    const input = testPlatform().openFile(file);
    return { ...input, stream: (...range) => (reads.push(file.path), input.stream(...range)) };
  };
  const scans = await scannedByWorker(checkpoint, checkpoint.all, { ...testPlatform(), openFile });
  expect(scans.map(({ summary }) => summary.stats.mean)).toEqual([1.5, 4, 10.5]);
  expect(reads).toEqual([checkpoint.all[0].tensor.slices[0].file]);
});

test.each([
  ['another way to open it', { slice: { open: vi.fn() } }],
  ['another type', { dtype: 'int32' }],
  ['another shape', { shape: [4] }],
  ['a fault', { slice: { fault: {} } }],
])('an array is no longer plain with %s', (_, { slice: change, ...rest }) => {
  const slice = plainSlice(memorySource('m', new Uint8Array(24)), 8, 'float32', wholeBox([2, 2]));
  const tensor = { name: 'w', dtype: 'float32', shape: [2, 2], slices: [slice] };
  expect(plainPlaceOf(tensor)).toMatchObject({ offset: 8 });
  expect(plainPlaceOf({ ...tensor, ...rest, slices: [{ ...slice, ...change }] })).toBeUndefined();
});

test('the first bytes of each shard are read once while they are listed', async () => {
  const shards = corpusCases().find(({ name }) => name === 'safetensors-sharded');
  const starts = [];
  const openFile = (file) => {
    const input = testPlatform().openFile(file);
    return {
      ...input,
      stream: (offset, length) => (offset < 16 && starts.push(file.path), input.stream(offset, length)),
    };
  };
  const { contents } = await inspect(
    shards.dropped.flatMap((path) => filesAt(path)),
    { ...testPlatform(), openFile },
  );
  expect(contents.files.length).toBeGreaterThan(2);
  for (const { path } of contents.files) expect(starts.filter((one) => one === path)).toEqual([path]);
});
