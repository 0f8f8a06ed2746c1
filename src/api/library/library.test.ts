import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { madeCase } from '../../testing/corpus';
import { open } from './node';

const first = async (name: string) => (await open(madeCase(name).folder)).checkpoints[0];
const expectedRecords = (name: string) => madeCase(name).expected.records!;

test.each(['recordio-images-jpeg', 'recordio-magic-aligned', 'recordio-text', 'tfrecord-images', 'tfrecord-gzip'])(
  'the records of %s are those that its own library reads',
  async (name) => {
    const expected = expectedRecords(name);
    const records = await (await first(name)).records();
    const hash = createHash('sha256');
    for await (const { payload } of records.stream())
      hash.update(new BigUint64Array([BigInt(payload.length)])).update(payload);
    expect([records.count, hash.digest('hex')]).toEqual([expected.count, expected.sha256]);
    await expect(records.read(records.count)).rejects.toThrow('There is no record');
  },
);

test.each(['tfrecord-flipped-byte', 'recordio-garbage-middle', 'recordio-truncated'])(
  'the damage in %s is skipped only on request',
  async (name) => {
    const checkpoint = await first(name);
    await expect(checkpoint.records()).rejects.toMatchObject({ problem: { severity: 'error' } });
    expect((await checkpoint.records({ skipDamaged: true })).count).toBe(expectedRecords(name).count);
  },
);

test('a checkpoint of tensors has no records', async () => {
  await expect((await first('tf-v1-sharded')).records()).rejects.toThrow('has no records');
});

test.each(['lamp-all-dtypes', 'tf-v1-sharded', 'recordio-sagemaker-dense', 'safetensors-diverged'])(
  'a histogram of %s accounts for every value',
  async (name) => {
    for (const tensor of (await first(name)).tensors) {
      const { counts, below, above, nan, posInf, negInf } = await tensor.histogram({ range: [-1, 1] });
      const total = [...counts, below, above, nan, posInf, negInf].reduce((a, b) => a + b);
      expect(total).toBe(tensor.shape.reduce((a, b) => a * b, 1));
    }
  },
);

test('a tensor with missing values has no histogram', async () => {
  const { tensors } = await first('tf-v1-missing-shard');
  const messages = await Promise.all(tensors.map((tensor) => tensor.histogram().then(() => '', String)));
  expect(messages.join()).toMatch(/missing|no slice/);
});

test("a row's one singular value is its norm, and a bad request is refused", async () => {
  const weights = (await first('tf-v1-sharded')).tensor('layer1/weights');
  const row = { start: [1, 0], size: [1, 32] };
  const { values } = await weights.singularValues(row);
  expect(values[0]).toBeCloseTo(Math.hypot(...((await weights.read(row)) as Float32Array)));
  await expect(weights.singularValues({ start: [0, 0], size: [0, 2] })).rejects.toThrow('not a matrix');
  await expect(weights.histogram({ bins: 0 })).rejects.toThrow('number of bins');
  await expect(weights.histogram({ range: [1, NaN] })).rejects.toThrow('two finite numbers');
});
