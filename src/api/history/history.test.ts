import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { lampList } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesAt, filesOf, testPlatform } from '../../testing/sessions';
import { open } from '../open/open';
import { historyReport } from '../report/history';
import { coarseToFine, History } from './history';

const historyOf = async (files, platform = testPlatform()) => History.of(await open(platform, files, new Job()));

async function followed(files, platform?) {
  const history = await historyOf(files, platform);
  await history.read(new Job());
  return historyReport(history);
}

const brief = ({ events }) => events.map(({ kind, tensor, step }) => `${step} ${kind} ${tensor ?? ''}`.trim());

/** A lamp list in a folder for each step. */
const lampRun = (steps, tensorsAt) =>
  steps.flatMap((step) =>
    filesOf(lampList(tensorsAt(step))).map((file) => ({ ...file, path: `run/${step}/${file.path}` })),
  );
const drifting = (step, size = 1) => [size * (1 + step / 1000), -size, size / 2];

test.each(['trainer-blow-up', 'tf-v1-diverging-run'])("%s has its own library's figures", async (name) => {
  const { dropped, expected } = madeCase(name);
  const { steps } = await followed(filesAt(dropped[0]));
  expect(steps.map(({ step, loss }) => [step, loss])).toEqual(
    expected.steps.map(({ step, loss = null }) => [step, loss]),
  );
  const digits = (value) => value && value.toPrecision(6);
  for (const [at, { tensors }] of expected.steps.entries()) {
    const figures = ({ std, nan }, relativeL2) => [digits(std), nan, digits(relativeL2)];
    expect(Object.fromEntries(steps[at].tensors.map((one) => [one.name, figures(one.stats, one.relativeL2)]))).toEqual(
      Object.fromEntries(Object.entries(tensors).map(([tensor, one]) => [tensor, figures(one, one.relativeL2)])),
    );
  }
});

test('the verdict names the matrix that was made to blow up, and none of those that only train', async () => {
  const report = await followed(filesAt(madeCase('trainer-blow-up').dropped[0]));
  const culprit = 'model.layers.1.mlp.down_proj.weight';
  expect(report.verdict).toContain(`${culprit} starts to blow up at step 125, and has NaN from step 175.`);
  expect(brief(report).filter((event) => !event.startsWith('200 nan'))).toEqual([
    `125 blow-up ${culprit}`,
    `175 nan ${culprit}`,
    // Trainer logs it as 0.
    '180 loss-diverges',
  ]);
});

test('a V1 run diverges once its rate is raised, and its fixed layer is only noted', async () => {
  const report = await followed(filesAt(madeCase('tf-v1-diverging-run').dropped[0]));
  expect(brief(report)[0]).toBe('20 frozen projection/weights');
  expect(report.verdict).toMatch(/^hidden\/weights starts to blow up at step 70, and has NaN from step 90/);
});

test.each(['tf-v1-training-folder', 'tf-v2-training-folder'])('%s is healthy', async (name) => {
  expect((await followed(filesAt(madeCase(name).dropped[0]))).verdict).toBe('No trouble found. 3 of 3 steps read.');
});

test('tensors come, go, change shape and stand still', async () => {
  const report = await followed(
    lampRun([1, 2, 3, 4], (step) => ({
      moving: drifting(step),
      still: [1, 2],
      stops: drifting(Math.min(step, 2)),
      grows: indices(step < 3 ? 2 : 3).map((at) => at + step / 100),
      ...(step < 4 ? { early: drifting(step) } : { late: drifting(step) }),
    })),
  );
  expect(brief(report)).toEqual([
    '2 frozen still',
    '3 reshaped grows',
    '3 frozen stops',
    '4 vanishes early',
    '4 appears late',
  ]);
});

test('slow exponential growth is caught where it began, and growth from zero is no blow-up', async () => {
  const steps = indices(40).map((at) => 100 * at);
  const report = await followed(
    lampRun(steps, (step) => ({
      slow: drifting(step, 1.3 ** Math.max(0, step / 100 - 20)),
      bias: drifting(step, step / 8000),
    })),
  );
  expect(brief(report)).toEqual(['2100 blow-up slow']);
});

test.each([
  ['cut short', (bytes) => bytes.slice(0, 2000)],
  ['zeros', (bytes) => new Uint8Array(bytes.length)],
  ['empty', () => new Uint8Array(0)],
])('a step that is %s is a hole, in a short run and a long one', async (_, harm) => {
  const all = contentsOf(madeCase('tf-v1-diverging-run'));
  const short = Object.fromEntries([10, 20, 30].map((step) => [`model.ckpt-${step}`, all[`model.ckpt-${step}`]]));
  for (const files of [all, short]) {
    const report = await followed(filesOf({ ...files, 'model.ckpt-20': harm(files['model.ckpt-20']) }));
    expect(report.steps[1]).toMatchObject({ step: 20, tensors: [], problems: [{ severity: 'error' }] });
    expect(report.steps[1].problems[0].message).toContain('model.ckpt-20');
    expect(report.steps[2].tensors.map(({ relativeL2 }) => relativeL2)).not.toContainEqual(expect.any(Number));
    expect(report.verdict).toContain('Damaged or missing: step 20.');
    expect(brief(report).join()).not.toMatch(/vanishes|appears/);
  }
});

test('a step whose model is gone is a hole', async () => {
  const files = filesAt(madeCase('trainer-blow-up').dropped[0]).filter(
    ({ path }) => !path.endsWith('-75/model.safetensors'),
  );
  const [{ message }] = (await followed(files)).steps[2].problems;
  expect(message).toBe('run/checkpoint-75/model.safetensors is missing, though step 75 has other files.');
});

test('a log that cannot be read is told of', async () => {
  const files = filesAt(madeCase('trainer-blow-up').dropped[0]).map((file) =>
    file.path.endsWith('-50/trainer_state.json') ? { ...file, content: Buffer.from('{"log_history": [') } : file,
  );
  const { steps, verdict } = await followed(files);
  expect(steps[1]).toMatchObject({ loss: null, problems: [{ message: expect.stringContaining('loss is not shown') }] });
  expect(verdict).toContain('There are warnings at step 50.');
});

test('a long run is listed without reading its middle, and is then read whole', async () => {
  const plain = testPlatform();
  const read = new Set();
  const openFile = (ref) => {
    const file = plain.openFile(ref);
    return { ...file, stream: (...range) => (read.add(ref.path.split('/')[1]), file.stream(...range)) };
  };
  const history = await historyOf(
    lampRun(indices(200), (step) => ({ w: drifting(step) })),
    { ...plain, openFile },
  );
  expect(read).toEqual(new Set(['0', '199']));
  await history.read(new Job());
  expect(historyReport(history).verdict).toBe('No trouble found. 200 of 200 steps read.');
});

test('the outline comes first, and a cancelled history goes on', async () => {
  expect(coarseToFine(9)).toEqual([8, 0, 4, 2, 6, 1, 3, 5, 7]);
  const files = filesAt(madeCase('trainer-blow-up').dropped[0]);
  const history = await historyOf(files);
  const job = new Job();
  const step = job.step.bind(job);
  job.step = (amount) => (history.steps[0].done && job.control('cancelled'), step(amount));
  await expect(history.read(job)).rejects.toThrow('cancelled');
  expect(historyReport(history).verdict).toContain('2 of 8 steps read so far, so it may start earlier.');
  await history.read(new Job());
  expect(historyReport(history)).toEqual(await followed(files));
});

test('a lone checkpoint is no run', async () => {
  await expect(historyOf(filesOf(lampList({ w: [1] })))).rejects.toThrow('There is no run here');
});
