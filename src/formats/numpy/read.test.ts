import { expect, test } from 'vitest';
import { npyFile } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { checkpointsIn } from '../../testing/written-files';

const npy = (dict: string, dataBytes: number) => ({ 'a.npy': npyFile(dict, new Uint8Array(dataBytes)) });

test.each([
  `{'descr': '<i2', 'fortran_order': False, 'shape': (2L, 3L), }\n`,
  `{"shape":(2,3,),"fortran_order":False,u"descr":u"<i2"}`,
])('the header %s is understood', async (dict) => {
  expect(await checkpointsIn(npy(dict, 12))).toMatchObject([
    { tensors: [{ dtype: 'int16', shape: [2, 3] }], problems: [] },
  ]);
});

test.each([
  [`{'descr': '<i2', 'fortran_order': False, 'shape': (2, -3)}`, 'impossible shape'],
  [`{'descr': '<i2', 'fortran_order': 0, 'shape': ()}`, 'neither True nor False'],
  [`{'descr': '<i2', 'fortran_order': False, 'shape': (2`, 'has no end'],
])('the header %s is refused', async (dict, words) => {
  await expect(checkpointsIn(npy(dict, 12))).rejects.toThrow(words);
});

test('too few bytes and too many are both told', async () => {
  const dict = `{'descr': '<i2', 'fortran_order': False, 'shape': (6,)}`;
  expect((await checkpointsIn(npy(dict, 7)))[0].tensors[0].slices[0].fault?.code).toBe('truncated');
  expect((await checkpointsIn(npy(dict, 20)))[0].problems[0].message).toContain('8 bytes outside every tensor');
});

test('a changed byte in an .npz fails the CRC of that array alone', async () => {
  const files = contentsOf(madeCase('numpy-npz-stored'));
  const [{ tensors }] = await checkpointsIn(files);
  files['arrays.npz'][tensors[3].slices[0].offset]++;
  const [report] = (await reportFrom(await scannedSession(filesOf(files)))).checkpoints;
  expect(report.problems).toMatchObject([{ code: 'bad-checksum' }]);
  expect(report.tensors.filter(({ sha256 }) => !sha256)).toMatchObject([{ name: tensors[3].name }]);
});

test('bfloat16 is said to be a guess, and the plain values beside pickled arrays are metadata', async () => {
  const [guessed] = await checkpointsIn(contentsOf(madeCase('numpy-npz-bfloat16')));
  expect(guessed.problems).toMatchObject([{ message: expect.stringMatching(/"dense\/kernel" and "transposed"/) }]);
  const [objects] = await checkpointsIn(contentsOf(madeCase('numpy-npz-objects')));
  expect(objects).toMatchObject({ metadata: { params: { step: 7 } }, problems: [] });
});
