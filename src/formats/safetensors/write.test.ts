import { expect, test } from 'vitest';
import { checkpointsIn, described, memoryTensor, written } from '../../testing/written-files';
import { plan, refuses } from './write';

const tensors = [
  memoryTensor('b', 'uint8', [5]),
  memoryTensor('12', 'float64', [2, 2]),
  memoryTensor('__proto__', 'float4_e2m1fn', [2, 5]),
  memoryTensor('"猫": {', 'bfloat16', []),
  memoryTensor('empty', 'float32', [0, 3]),
];

test.each([
  [undefined, ['m.safetensors']],
  [37e-6, ['m-00001-of-00002.safetensors', 'm-00002-of-00002.safetensors', 'm.safetensors.index.json']],
])('with shardSize %s, names, order and values are kept', async (shardSize, names) => {
  const files = await written(plan({ stem: 'm', tensors, metadata: { step: 3, by: 'x' }, options: { shardSize } }));
  expect(Object.keys(files)).toEqual(names);
  const [checkpoint] = await checkpointsIn(files);
  expect(await described(checkpoint.tensors)).toEqual(await described(tensors));
  expect(checkpoint.problems).toEqual([]);
  expect(checkpoint.metadata).toMatchObject({ format: 'pt', step: '3', by: 'x' });
  expect(checkpoint.tensors[1].slices[0].offset % 8).toBe(0);
});

test('metadata by which a loader would misread the output is not passed on as it is', async () => {
  const metadata = { format: 'v2', source_format: 'v1', DCP_SHARDING_INFO: '{}', DCP_VERSION: '1.0', by: 'x' };
  const planned = plan({ stem: 'm', tensors, metadata, options: {} });
  const [checkpoint] = await checkpointsIn(await written(planned));
  expect(checkpoint.metadata).toEqual({ format: 'pt', source_source_format: 'v2', source_format: 'v1', by: 'x' });
  expect(planned.notes.map(({ message }) => message).join()).toMatch(/"format".*DCP_SHARDING_INFO/);
});

test('metadata that is too long is a declared loss', () => {
  const { notes } = plan({ stem: 'm', tensors, metadata: { tokens: 'x'.repeat(2e6) }, options: {} });
  expect(notes).toEqual([{ kind: 'loss', message: expect.stringContaining('"tokens"') }]);
});

test('what the format cannot hold is refused', () => {
  expect(refuses({ name: '__metadata__', dtype: 'int8', shape: [] })).toContain('__metadata__');
  expect(refuses({ name: 'a', dtype: 'float4_e2m1fn', shape: [3] })).toContain('even number');
  expect(tensors.flatMap((tensor) => refuses(tensor) ?? [])).toEqual([]);
});
