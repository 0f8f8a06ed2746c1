import { expect, test } from 'vitest';
import { checkpointsIn, described, memoryTensor, written } from '../../testing/written-files';
import { encodeText } from '../../core/io/bytes';
import type { OutputTensor } from '../writer';
import { plan, refuses } from './write';

const strings = (...texts: string[]) => memoryTensor('text', 'string', [texts.length], texts.map(encodeText));
const write = (tensors: OutputTensor[], npy = false) =>
  written(plan({ stem: 'out', tensors, metadata: {}, options: { npy } }));

test.each([
  [
    'numbers',
    [memoryTensor('a/猫.npy', 'complex128', [2, 4]), memoryTensor('1', 'int8', []), memoryTensor('', 'float16', [0])],
  ],
  ['strings', [strings('a', '', 'in\0side', '猫')]],
  ['nothing', []],
])('an .npz of %s reopens the same', async (_, tensors) => {
  const [checkpoint] = await checkpointsIn(await write(tensors));
  expect(await described(checkpoint.tensors)).toEqual(await described(tensors));
});

test('a bare array is one tensor, with its data aligned', async () => {
  const tensor = memoryTensor('out', 'float32', [7]);
  const [{ tensors }] = await checkpointsIn(await write([tensor], true));
  expect(await described(tensors)).toEqual(await described([tensor]));
  expect(tensors[0].slices[0]).toMatchObject({ file: 'out.npy', offset: 128 });
  expect(() => write([tensor, strings()], true)).toThrow('holds one array');
});

test('a trailing NUL is never dropped', async () => {
  await expect(write([strings('a', 'b\0')])).rejects.toThrow('"text" ends with a NUL');
});

test('a name cannot leave the archive', () => {
  expect(refuses({ name: '../a' })).toContain('outside its folder');
});
