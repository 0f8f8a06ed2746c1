import { expect, test } from 'vitest';
import { memorySource } from '../core/io/byte-source';
import { concatBytes } from '../core/io/bytes';
import { contentsOf, madeCase } from '../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../testing/sessions';
import { unclaimedBytes } from './unclaimed';

const JUNK = new Uint8Array(333).fill(0x55);
const contents = (name) => contentsOf(madeCase(name));

async function opened(files) {
  const { checkpoints, problems } = await reportFrom(await scannedSession(filesOf(files)));
  return { ...checkpoints.at(0), problems: [...problems, ...(checkpoints.at(0)?.problems ?? [])] };
}

test.each([
  [[0, 10, 64, 64], 64, undefined],
  [[0, 10, 16, 100], 64, undefined],
  [[0, 10, 64, 64], 32, '54 bytes outside every tensor, at byte 10'],
  [[0, 10, 20, 108], 64, '10 bytes'],
  [[64, 64], 4096, '64 bytes outside every tensor, at byte 0'],
  [[50, 20, 0, 10, 55, 5], 1, '98 bytes outside every tensor, the first at byte 10'],
])('the ranges %j of 128 bytes, aligned to %i, leave %s', async (numbers, alignment, words) => {
  const claimed = numbers.flatMap((offset, at) => (at % 2 ? [] : { offset, length: numbers[at + 1] }));
  const problems = await unclaimedBytes(memorySource('a', new Uint8Array(128)), claimed, { alignment });
  expect(problems).toMatchObject(words ? [{ severity: 'warning', message: expect.stringContaining(words) }] : []);
});

test.each([
  ['lamp-all-dtypes', 'tensors.json.data'],
  ['tf-v1-dtypes', 'model.ckpt'],
  ['recordio-text', 'lines.rec'],
  ['tf-v2-dtypes', 'model.ckpt.data-00000-of-00001'],
  ['onnx-external-data', 'model.onnx.data'],
  ['gguf-plain-types', 'model.gguf'],
  ['hdf5-chunked', 'chunked.h5'],
  ['mxnet-params-v2', 'net-0010.params'],
  ['numpy-header-v2', 'token_ids.npy'],
  ['numpy-npz-stored', 'arrays.npz'],
  ['pickle-protocol-4', 'params.pkl'],
  ['pytorch-dcp-uneven', '__1_0.distcp'],
  ['pytorch-legacy-state-dict', 'model.pth'],
  ['pytorch-state-dict', 'pytorch_model.bin'],
])('bytes that are added to %s are named', async (name, file) => {
  const files = contents(name);
  const before = (await opened(files)).problems;
  const { problems } = await opened({ ...files, [file]: concatBytes([files[file], JUNK]) });
  const added = problems.filter(({ message }) => !before.some((known) => known.message === message));
  expect(added).toMatchObject([{ file, message: expect.stringMatching(/3[3-6]\d (bytes|B)/) }]);
});

test.each([
  ['gguf-plain-types', 'model.gguf'],
  ['hdf5-chunked', 'chunked.h5'],
  ['mxnet-params-v2', 'net-0010.params'],
  ['numpy-header-v2', 'token_ids.npy'],
  ['numpy-npz-stored', 'arrays.npz'],
  ['pickle-protocol-4', 'params.pkl'],
  ['pytorch-state-dict', 'pytorch_model.bin'],
])('a second save that %s would lose is an error', async (name, file) => {
  const bytes = contents(name)[file];
  const { problems } = await opened({ [file]: concatBytes([bytes, bytes]) });
  const message = expect.stringMatching(/more than one save|more than once/);
  expect(problems).toContainEqual(expect.objectContaining({ severity: 'error', file, message }));
});

test.each(['lamp-2021-schema', 'lamp-scalars-empty', 'gguf-metadata', 'tf-v1-snappy'])(
  'the padding of %s is not named',
  async (name) => {
    expect((await opened(contents(name))).problems).toEqual([]);
  },
);

test('two zips of torch.save that differ in size are named as such', async () => {
  const [[first], [second]] = ['pytorch-state-dict', 'pytorch-views'].map((name) => Object.values(contents(name)));
  const { problems } = await opened({ 'both.pt': concatBytes([first, second]) });
  expect(problems).toMatchObject([{ severity: 'error', offset: first.length }]);
});

test('every legacy save of one file is listed, and a cut one is an error', async () => {
  const cases = ['pytorch-legacy-state-dict', 'pytorch-legacy-views'];
  const [first, second] = cases.map((name) => Object.values(contents(name))[0]);
  const { tensors, problems } = await opened({ 'both.pt': concatBytes([first, second]) });
  const wanted = cases.flatMap((name, at) =>
    madeCase(name).expected.tensors.map((tensor) => [(at ? 'save 2.' : '') + tensor.name, tensor.sha256]),
  );
  expect(Object.fromEntries(tensors.map(({ name, sha256 }) => [name, sha256]))).toEqual(Object.fromEntries(wanted));
  expect(problems).toMatchObject([{ severity: 'warning', message: expect.stringContaining('2 saves') }]);

  const cut = await opened({ 'both.pt': concatBytes([first, second.subarray(0, 200)]) });
  expect(cut.problems).toMatchObject([{ severity: 'error', message: expect.stringContaining('Save 2') }]);
});
