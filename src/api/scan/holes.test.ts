import { expect, test } from 'vitest';
import { joinRuns, ZeroRunFinder } from '../../analysis/statistics/zero-runs';
import { Job } from '../../core/io/job';
import { volume, wholeBox } from '../../core/model/box';
import { bytesOf } from '../../core/model/dtype';
import { bytesOfView } from '../../core/tensor/elements';
import { safetensorsFile } from '../../testing/built-files';
import { memoryDestination, tensorRequest } from '../../testing/conversions';
import { filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';

const dense = (count: number) => Float32Array.from({ length: count }, (_, at) => Math.sin(at + 1) + 0.001);

function model(name: string, shape: number[], change: (values: Float32Array) => unknown) {
  const values = dense(volume(shape));
  change(values);
  return filesOf({ 'm.safetensors': safetensorsFile({ [name]: { dtype: 'F32', shape, data: bytesOfView(values) } }) });
}

async function faultsOf(files, options?) {
  const [{ findings }] = (await reportFrom(await scannedSession(files, options))).checkpoints;
  return findings.filter(({ severity }) => severity === 'fault');
}

const zeroWhere = (width: number, isZero: (row: number, column: number) => boolean) => (values: Float32Array) =>
  values.forEach((_, at) => isZero(Math.floor(at / width), at % width) && (values[at] = 0));

test.each(['uint8', 'float16', 'float32', 'float64'] as const)(
  'runs of %s are the same however they are cut into chunks and sections',
  (dtype) => {
    const [unit, count] = [bytesOf(dtype), 40_000];
    const least = 3840 / unit;
    const runs = [
      [0, least],
      [9000, 9000 + least + 1],
      [count - least, count],
    ];
    const bytes = new Uint8Array(count * unit).fill(7);
    for (const [start, end] of [...runs, [20_000, 19_999 + least]]) bytes.fill(0, start * unit, end * unit);
    const tensor = { dtype, slices: [wholeBox([count])] };
    for (const [chunk, section] of [
      [count, count],
      [1, count],
      [333, 9001],
      [5000, 100],
      [9000, 9000],
    ]) {
      const found = [];
      for (let from = 0; from < count; from += section) {
        const finder = new ZeroRunFinder(tensor);
        finder.startSlice(0, [0], from);
        const own = bytes.subarray(from * unit, (from + section) * unit);
        for (let at = 0; at < own.length; at += chunk * unit) finder.add(own.subarray(at, at + chunk * unit));
        found.unshift(...finder.finish());
      }
      expect(joinRuns(tensor, found).map(({ start, end }) => [start, end])).toEqual(runs);
    }
  },
);

test.each(['safetensors', 'lamp', 'tf-v1', 'recordio', 'pytorch', 'numpy'])(
  'a hole in %s is a fault',
  async (format) => {
    const { destination, files } = memoryDestination();
    const source = model('w', [100, 300], (values) => values.fill(0, 3100, 3100 + 1024));
    await (await openSession(source)).convert(new Job(), tensorRequest(format), destination);
    expect(await faultsOf(files, { chunkBytes: 1021 })).toMatchObject([
      {
        kind: 'zero-run',
        message: expect.stringContaining('1,024 zeros amid dense values, in one run, from [10, 100]'),
      },
    ]);
  },
);

test('a weight whose end was never written is a fault, where another tensor may be padded', async () => {
  const cut = (values: Float32Array) => values.fill(0, 20_000);
  expect(await faultsOf(model('fc.weight', [100, 300], cut))).toMatchObject([{ kind: 'zero-run', indices: [66] }]);
  expect(await faultsOf(model('blocks', [100, 300], cut))).toEqual([]);
});

test.each<[string, number[], (values: Float32Array) => unknown]>([
  ['unused rows', [100, 300], zeroWhere(300, (row) => row > 80 || (row > 10 && row < 30))],
  ['a chance zero beside them', [100, 300], (values) => values.fill(0, 2999, 9001)],
  ['padded rows and columns', [100, 1000], zeroWhere(1000, (row, column) => row > 90 || column >= 990)],
  ['columns that start at zero', [20, 3000], zeroWhere(3000, (_, column) => column > 500 && column < 2000)],
  ['a pruned block', [200, 3000], zeroWhere(3000, (row, column) => row < 2 && column > 500 && column < 2000)],
  ['a triangle', [200, 3000], zeroWhere(3000, (row, column) => column > 10 * row)],
  ['sparse values', [100, 300], (values) => zeroWhere(3, (_, column) => column > 0)(values.fill(0, 3100, 5000))],
  ['the sines of position 0', [50, 2048], (values) => values.fill(0, 1024, 4096)],
  ['a pruned filter', [16, 128, 3, 3], (values) => values.fill(0, 1152, 2304)],
  ['a bias in a flat vector', [30_000], (values) => values.fill(0, 3100, 7196)],
])('zeros from %s are no fault', async (_, shape, change) => {
  expect(await faultsOf(model('layer.weight', shape, change))).toEqual([]);
});

test.each([
  ['bn.running_var', -0.5, true],
  ['bn/moving_variance:0', -0.5, true],
  ['batch_stats/bn/var', -0.5, true],
  ['state.0.exp_avg_sq', -1e-12, true],
  ['dense/kernel/Adam_1', -1e-12, true],
  ['opt_state/0/nu/dense/kernel', -1e-12, true],
  ['bn.running_var', -1e-8, false],
  ['bn.running_mean', -0.5, false],
  ['state.0.exp_avg', -0.5, false],
  ['dense/kernel/Adam', -0.5, false],
  ['opt_state/0/mu/nu/kernel', -0.5, false],
  ['attention.v', -0.5, false],
  ['log_var', -0.5, false],
])('is %s with a value of %d impossible? %s', async (name, value, isImpossible) => {
  const faults = await faultsOf(model(name, [8], (values) => values.fill(0.5).fill(value, 3, 4)));
  expect(faults.map(({ kind }) => kind)).toEqual(isImpossible ? ['impossible-value'] : []);
});

test('looking at a tensor changes nothing in the report', async () => {
  const files = model('w', [300, 1001], () => {});
  const untouched = await reportFrom(await scannedSession(files));
  for (const session of [await scannedSession(files), await openSession(files)]) {
    const { stats, spread } = await session.summary(new Job(), 0);
    expect(spread.exactQuantiles).toBe(true);
    expect(stats).toEqual(untouched.checkpoints[0].tensors[0].stats);
    await session.scan(new Job());
    expect(await reportFrom(session)).toEqual(untouched);
  }
});
