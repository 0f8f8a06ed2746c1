// The trouble that people meet in a run, and what sound runs have that only looks like it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { safetensorsFile } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesAt, filesOf, testPlatform } from '../../testing/sessions';
import { open } from '../open/open';
import { historyReport } from '../report/history';
import { History } from './history';
import { runVerdict } from './verdict';

const RUNS = 'e2e/corpus/runs';

async function followed(files, changes = true) {
  const history = History.of(await open(testPlatform(), files, new Job()), undefined, changes);
  await history.read(new Job());
  return { ...historyReport(history), tone: runVerdict(history).tone };
}

const brief = ({ events }) => events.map(({ kind, severity, step }) => `${step} ${kind} ${severity}`);
const matrix = (valueAt) =>
  Float32Array.from(indices(64 * 32), (at) => valueAt(at >> 5, at & 31, Math.sin(at + 1) / 50));
const weights = (valueAt) => ({ 'fc.weight': { dtype: 'F32', shape: [64, 32], data: matrix(valueAt) } });
const trained = (step) => weights((_row, _column, value) => value * (1 + step / 1e4));
const run = (steps, tensorsAt) =>
  filesOf(
    Object.fromEntries(steps.map((step) => [`run/step-${step}/model.safetensors`, safetensorsFile(tensorsAt(step))])),
  );

test('the first bad step is the one that is already broken, even while it is the last', async () => {
  const files = filesAt(`${RUNS}/tf-v1-speeds-up/run`);
  for (const some of [files, files.filter(({ path }) => !/-[23]\d$/.test(path))]) {
    const report = await followed(some);
    expect(report).toMatchObject({ firstBadStep: 18, lastGoodStep: 16 });
    expect(report.verdict).toContain('The first bad step is 18, and the last good one is 16.');
  }
});

test('a few rows that explode are named', async () => {
  const exploding = (step) =>
    weights((row, _, value) => value * (1 + step / 1e4) * (row === 7 && step > 120 ? 4 ** ((step - 120) / 20) : 1));
  const report = await followed(run([100, 120, 140, 160], exploding));
  expect(brief(report)).toEqual(['140 blow-up fault']);
  expect(report.verdict).toContain('fc.weight starts to blow up at step 140, in row 7.');
});

test.each([true, false])('steps that stand still or go back are stalled, with changes %s', async (changes) => {
  const still = await followed(
    run([0, 10, 20, 30], (step) => trained(step < 30 ? 0 : step)),
    changes,
  );
  expect(still.events).toEqual([
    { kind: 'stalled', severity: 'fault', step: 10, message: expect.stringContaining('from step 0 to step 20') },
  ]);
  expect(still.steps[1].tensors[0].relativeL2).toBe(changes ? 0 : null);
  const back = await followed(
    run([0, 10, 20, 30], (step) => trained(step === 20 ? 0 : step)),
    changes,
  );
  expect(back.verdict).toContain('The weights are back at those of step 0 at step 20.');
  expect(back.lastGoodStep).toBe(10);
});

test("lamp's copy of its best epoch is a calm note, and its curves are shown", async () => {
  const report = await followed(filesAt(`${RUNS}/lamp-best-snapshot/run`));
  expect(new Set(brief(report))).toEqual(new Set(['3 frozen note']));
  expect(report).toMatchObject({ tone: 'good', firstBadStep: null, best: { step: 5, metric: 'evalLoss', value: 0.2 } });
  const { learningCurve } = JSON.parse(readFileSync(`${RUNS}/lamp-best-snapshot/run/state-5`, 'utf8'));
  expect(report.curves.map(({ points }) => points)).toEqual(
    [1, 3].map((column) => learningCurve.map((row) => [row[0], row[column]]).reverse()),
  );
});

test('a norm that stands still is usual in bfloat16, and not in float32', async () => {
  const toneWith = async (dtype, data) =>
    (await followed(run([1, 2, 3], (step) => ({ ...trained(step), 'norm.weight': { dtype, shape: [4], data } })))).tone;
  expect(await toneWith('BF16', new Uint16Array(4).fill(0x3f80))).toBe('good');
  expect(await toneWith('F32', new Float32Array(4).fill(1))).toBe('warn');
});

test("TensorBoard's scalars are those that TensorBoard reads, in a V1 run whose names have a score", async () => {
  const { scalars } = JSON.parse(readFileSync(`${RUNS}/tf-v1-tensorboard/expected.json`, 'utf8'));
  const report = await followed(filesAt(`${RUNS}/tf-v1-tensorboard/run`));
  expect(Object.fromEntries(report.curves.map(({ metric, points }) => [metric, points]))).toEqual({
    loss: scalars['train/loss'],
    evalLoss: scalars['validation/loss'],
    gradNorm: scalars['train/global_norm/gradient_norm'],
    learningRate: scalars['train/learning_rate'],
  });
  expect(report.events[0]).toMatchObject({ kind: 'loss-diverges', severity: 'fault' });
  expect(report).toMatchObject({ firstBadStep: 50, lastGoodStep: 40, best: { step: 40 } });
});

test('a log that is being written, is damaged or counts something else gives no wrong curve', async () => {
  const files = filesAt(`${RUNS}/tf-v1-tensorboard/run`);
  const log = files.find(({ path }) => path.includes('/train/'));
  const bytes = readFileSync(log.content);
  const withLog = (content) => followed(files.map((file) => (file === log ? { ...file, content } : file)));
  const cut = await withLog(bytes.subarray(0, -7));
  expect([cut.curves[0].points.length, cut.verdict]).toEqual([59, expect.not.stringContaining('left out')]);
  const flipped = await withLog(bytes.map((byte, at) => (at === bytes.length - 7 ? ~byte : byte)));
  expect([flipped.curves[0].points.length, flipped.verdict]).toEqual([
    59,
    expect.stringContaining('is damaged at byte'),
  ]);
  const bySave = await followed(files.map((file) => ({ ...file, path: file.path.replace(/(ckpt-\d)0$/, '$1') })));
  expect([bySave.curves, bySave.verdict]).toEqual([
    [],
    expect.stringContaining('counts to 60 and the checkpoints to 6'),
  ]);
});

test.each([
  [
    ['acc71.ckpt-200', 'acc64.ckpt-400', 'acc90.ckpt-600'],
    [200, 400, 600],
  ],
  [
    ['loop_step_90.ckpt-1', 'loop_step_30.ckpt-2', 'loop_step_60.ckpt-3'],
    [1, 2, 3],
  ],
])("TensorFlow's list of saves makes a run of %j", async (names, steps) => {
  const saves = Object.values(contentsOf(madeCase('tf-v1-diverging-run'))).filter(({ length }) => length > 2000);
  const lines = names.map((name) => `all_model_checkpoint_paths: "/elsewhere/${name}"\n`);
  const checkpoint = `model_checkpoint_path: "${names[2]}"\n${lines.join('')}`;
  const report = await followed(
    filesOf({ checkpoint, ...Object.fromEntries(names.map((name, at) => [name, saves[at]])) }),
  );
  expect(report.steps.map(({ step, name }) => [step, name])).toEqual(steps.map((step, at) => [step, names[at]]));
});

test('a model that is named before the run is step 0, and one named after it is left out with a word', async () => {
  const named = (files, namedFolder) => files.map((file) => ({ ...file, namedFolder }));
  const model = named(filesOf({ 'tiny/model.safetensors': safetensorsFile(trained(0)) }), 'tiny/');
  const steps = named(run([100, 200], trained), 'run/');
  const report = await followed([...model, ...steps]);
  expect(report.steps.map(({ step }) => step)).toEqual([0, 100, 200]);
  expect(report.steps[1].tensors[0].relativeL2).toBeCloseTo(0.01, 5);
  expect(report.verdict).toContain('tiny/model.safetensors is taken as step 0.');
  expect((await followed([...steps, ...model])).verdict).toMatch(/Left out.*tiny\/model.safetensors/);
});

test('a half-written step is the headline', async () => {
  const files = run([1, 2, 3], trained);
  const report = await followed(files.with(2, { ...files[2], content: files[2].content.subarray(0, 999) }));
  expect(report.verdict).toMatch(/^Step 3 is damaged, or still being written\..* The last good step is 2\./);
});

test('NaN that fills rows is told as those rows', async () => {
  const broken = (step) =>
    step < 2 ? trained(step) : weights((row, _, value) => (row === 3 || row === 9 ? NaN : value));
  expect((await followed(run([1, 2], broken))).events[0].message).toContain('It then fills rows 3, 9.');
});
