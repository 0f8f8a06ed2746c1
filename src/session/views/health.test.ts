import { describe, expect, test } from 'vitest';
import { lampList } from '../../testing/built-files';
import { corpusCases, madeCase } from '../../testing/corpus';
import { filesAt, filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { wholeBox } from '../../core/model/box';
import { HEAT_MARKS } from '../../core/model/heat-marks';
import { Job } from '../../core/io/job';

const opened = ({ dropped }) => scannedSession(dropped.flatMap((path) => filesAt(path)));
const findings = async (session) =>
  (await reportFrom(session)).checkpoints[0].findings.map(({ kind, tensor }) => [kind, tensor]);
const wave = (count, scale = 1) => Array.from({ length: count }, (_, i) => scale * Math.sin(i + 1));

test('each planted fault is found, and nothing else', async () => {
  const { planted } = madeCase('safetensors-diverged').expected;
  const kinds = { 'nan-row': 'nan', 'past-float16': 'float16-overflow' };
  const wanted = planted
    .filter(({ kind }) => kind !== 'renamed')
    .map(({ kind, tensor }) => [kinds[kind] ?? kind, tensor]);
  expect(new Set(await findings(await opened(madeCase('safetensors-diverged'))))).toEqual(new Set(wanted));
});

const TRAINED =
  /safetensors-(step|silero|burn)|trained-adam|training-folder|mobilenet|mnist|srcnn|mtcnn|lpips|2020-stream|acrobot|td-gammon|keras/;

test.each(corpusCases().filter(({ name }) => TRAINED.test(name)))(
  '$name, a sound model, raises no alarm',
  async (found) => {
    const [report] = (await reportFrom(await opened(found))).checkpoints;
    // Trained models do have rows that no input reached, such as those of MNIST's corners.
    expect(report.findings.filter(({ kind, severity }) => kind !== 'zero-rows' || severity === 'fault')).toEqual([]);
  },
);

test('a duplicate has the same values in the same places', async () => {
  const tensors = { a: wave(64), b: wave(64).reverse(), c: wave(64), 'x.inv_freq': wave(32), 'y.inv_freq': wave(32) };
  expect(await findings(await scannedSession(filesOf(lampList(tensors))))).toEqual([['duplicate', 'c']]);
});

test.each([
  [['bn1.bias', 'downsample.1.bias'], []],
  [['model.fc.weight', 'ema.fc.weight'], []],
  [['fc/kernel', 'fc/kernel/ExponentialMovingAverage'], []],
  [['a.weight', 'a.bias'], ['a.weight']],
  [['ema.0.weight', 'ema.1.weight'], ['ema.1.weight']],
  [['ema.0.weight', 'model.0.weight', 'model.1.weight'], ['model.1.weight']],
  [['mask_decoder.0.weight', 'mask_decoder.1.weight'], ['mask_decoder.1.weight']],
])('among the equal %j, the duplicates are %j', async (names, duplicates) => {
  const tensors = Object.fromEntries(names.map((name) => [name, wave(32)]));
  const [report] = (await reportFrom(await scannedSession(filesOf(lampList(tensors))))).checkpoints;
  expect(report.findings.map(({ tensor }) => tensor)).toEqual(duplicates);
  expect(report.findings.length + report.passedOver.length).toBe(names.length - 1);
});

test('the report says how grave each finding is, and what the rules passed over', async () => {
  const tensors = { 'fc.weight': [], cls_token: [], best_loss: [Infinity], 'norm.weight': [0, 0] };
  const [report] = (await reportFrom(await scannedSession(filesOf(lampList(tensors))))).checkpoints;
  expect(report.findings.map(({ kind, severity, tensor }) => [kind, severity, tensor])).toEqual([
    ['empty', 'fault', 'cls_token'],
    ['empty', 'fault', 'fc.weight'],
    ['all-zero', 'note', 'norm.weight'],
  ]);
  expect(report.passedOver).toEqual([
    { kind: 'inf', tensor: 'best_loss', message: expect.stringContaining('best score') },
  ]);
  expect(report.verdict).toContain('2 faults and 1 note. Read all 381 B. The files store no checksums.');
});

test.each([
  ['tf-v1-flipped-byte', '1 error. 1 of 3 tensors could not be read.'],
  ['tf-v2-dtypes', 'Read all 2.81 kB. The checksums match.'],
  ['safetensors-step-100', 'Read all 246 kB. The files store no checksums.'],
])('the verdict on %s knows its coverage', async (name, coverage) => {
  expect((await opened(madeCase(name))).overview().verdict.text).toContain(coverage);
});

describe('three million cells with two NaNs', () => {
  const count = 3_000_000;
  const values = new Float32Array(count).map((_, i) => Math.sin(i));
  Object.assign(values, { 5: NaN, 2_500_000: NaN, 1_200_000: -1e9, 2_999_999: Infinity });
  const opening = scannedSession(filesOf(lampList({ values })), { chunkBytes: 2 ** 20 });

  test('are searched forwards and backwards', async () => {
    const session = await opening;
    const find = (from, step) => session.findCell(new Job(), 0, 'nan', from, step);
    expect([await find(undefined, 1), await find([5], 1), await find([2_500_000], 1)]).toEqual([
      [5],
      [2_500_000],
      undefined,
    ]);
    expect([await find([2_500_000], -1), await find([5], -1)]).toEqual([[5], undefined]);
  });

  test('show them in a hundred pixels, on a scale that the outlier does not set', async () => {
    const request = { box: wholeBox([count]), rowAxis: undefined, columnAxis: 0, width: 100, height: 1, centre: 0 };
    const { marks, values: pixels, reach } = await (await opening).heat(new Job(), { tensor: 0 }, request);
    expect([...marks.entries()].filter(([, mark]) => mark)).toEqual([
      [0, HEAT_MARKS.nan],
      [83, HEAT_MARKS.nan],
      [99, HEAT_MARKS.inf],
    ]);
    expect(pixels[40]).toBe(-1e9);
    expect(reach).toBeCloseTo(1);
  });
});

test('a heat map marks a gap as missing, whichever way its axes lie', async () => {
  const session = await opened(madeCase('tf-v1-gap'));
  const source = { tensor: session.findTensor(new Job(), 'holed') };
  const draw = (rowAxis, columnAxis) =>
    session.heat(new Job(), source, { box: wholeBox([8, 9]), rowAxis, columnAxis, width: 99, height: 99, centre: 0 });
  const [upright, turned] = [await draw(0, 1), await draw(1, 0)];
  for (let cell = 0; cell < 72; cell++) {
    const [row, column] = [Math.floor(cell / 9), cell % 9];
    expect(upright.marks[cell]).toBe(row >= 3 && column < 4 ? HEAT_MARKS.missing : 0);
    expect(turned.values[column * 8 + row]).toBe(upright.values[cell]);
  }
});
