import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { outputTensor, written } from '../../testing/written-files';
import { volume } from '../../core/model/box';
import { decodeText } from '../../core/io/bytes';
import { holds, plan } from './write';

/** ATen's code and element size for each type. */
const TYPES = {
  uint8: [0, 1],
  int8: [1, 1],
  int16: [2, 2],
  int32: [3, 4],
  int64: [4, 8],
  float16: [5, 2],
  float32: [6, 4],
  float64: [7, 8],
  complex64: [9, 8],
  complex128: [10, 16],
  bool: [11, 1],
  bfloat16: [15, 2],
};

const anyTensor = fc.record({
  dtype: fc.constantFrom(...Object.keys(TYPES)),
  shape: fc.array(fc.nat(3), { maxLength: 3 }),
});

test("any list keeps every rule of lamp's reader", async () => {
  const property = fc.asyncProperty(fc.array(anyTensor, { maxLength: 5 }), async (heads) => {
    const values = heads.map(({ dtype, shape }, at) => new Uint8Array(volume(shape) * TYPES[dtype][1]).fill(at + 1));
    const tensors = heads.map(({ dtype, shape }, at) => outputTensor(`"é${9 - at}`, dtype, shape, values[at]));
    const files = await written(plan({ stem: 'out', tensors, metadata: {}, options: {} }));
    const text = decodeText(files['out.json']);
    const list = JSON.parse(text);
    const blob = files[list.location];

    expect(text, 'no BOM, no repeated field and nothing after the end').toBe(JSON.stringify(list));
    expect(list.location, 'a relative location').toBe('out.json.data');
    expect(list.byteOffset, 'the list begins on a page').toBe(0);
    expect(blob.length, 'the blob has the last padding').toBe(list.byteLength);
    expect(list.byteLength === 0, 'only a list with no tensors has the length 0').toBe(heads.length === 0);
    expect(list.tensors.map(({ name }) => name)).toEqual(tensors.map(({ name }) => name));
    list.tensors.forEach(({ dims = [], dataType, byteOffset, byteLength }, at) => {
      const [code, unit] = TYPES[heads[at].dtype];
      expect([dims, dataType, byteLength]).toEqual([heads[at].shape, code, volume(dims) * unit]);
      expect(byteOffset % Math.max(8, unit)).toBe(0);
      expect(byteOffset).toBeLessThan(list.byteLength);
      expect(blob.subarray(byteOffset, byteOffset + byteLength)).toEqual(values[at]);
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('types that ATen has no plain code for are not held, and lost metadata is named', () => {
  expect(['uint16', 'string', 'qint8', 'float8_e5m2'].filter(holds)).toEqual([]);
  const { notes } = plan({ stem: 'out', tensors: [], metadata: { epoch: 3 }, options: {} });
  expect(notes).toContainEqual({ kind: 'loss', message: expect.stringContaining('"epoch"') });
});
