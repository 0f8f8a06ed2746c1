import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../../testing/sessions';
import { checkpointsIn } from '../../../testing/written-files';
import { pythonFor } from '../../python-loader';
import { pytorch } from '.';

const checked = async (bytes: Uint8Array) =>
  (await reportFrom(await scannedSession(filesOf({ 'a.pt': bytes })))).checkpoints.at(0);

test.each(['pytorch-views', 'pytorch-big-endian', 'pytorch-no-crc', 'pytorch-sparse'])(
  'wherever %s is cut, a value is right or missing, and a later cut loses no more',
  async (name) => {
    const [whole] = Object.values(contentsOf(madeCase(name)));
    const hashes = new Map(madeCase(name).expected.tensors.map((tensor) => [tensor.name, tensor.sha256]));
    let saved = 0;
    for (let size = whole.length % 97; size < whole.length; size += 97) {
      const checkpoint = await checked(whole.subarray(0, size));
      const sound = checkpoint?.tensors.filter(({ sha256 }) => sha256) ?? [];
      for (const tensor of sound) expect(tensor.sha256).toBe(hashes.get(tensor.name));
      expect(sound.length).toBeGreaterThanOrEqual(saved);
      saved = sound.length;
      if (checkpoint) expect(checkpoint.problems).toMatchObject([{ severity: 'error', code: 'truncated' }]);
    }
    expect(saved).toBe(hashes.size);
  },
  30_000,
);

test('zeros in place of the end are not taken for values', async () => {
  const { 'checkpoint.pt': cut } = contentsOf(madeCase('pytorch-cut-zip'));
  const { tensors } = await checked(Buffer.concat([cut, new Uint8Array(20_000)]));
  expect(tensors.map(({ sha256 }) => sha256)).toEqual(
    madeCase('pytorch-cut-zip').expected.tensors.map(({ sha256 }) => sha256),
  );
});

test('no lines of Python are offered, as PyTorch cannot load the file', async () => {
  const [{ tensors }] = await checkpointsIn(contentsOf(madeCase('pytorch-cut-zip')));
  expect(await pythonFor(pytorch, tensors[0], { name: 'checkpoint.pt', roots: [], parts: [] })).toBeUndefined();
});

test('the storages before the cut are held against their CRCs', async () => {
  const { 'checkpoint.pt': cut } = contentsOf(madeCase('pytorch-cut-zip'));
  cut[Buffer.from(cut).indexOf('data/0') + 200] ^= 1;
  const { tensors, problems } = await checked(cut);
  expect(tensors[0].sha256).toBeUndefined();
  expect(problems.map(({ code }) => code)).toContain('bad-checksum');
});
