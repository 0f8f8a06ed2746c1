import { expect, test } from 'vitest';
import { decodeText } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { bytesOfView } from '../../core/tensor/elements';
import { safetensorsFile } from '../../testing/built-files';
import { roundTrip, tensorRequest } from '../../testing/conversions';
import { filesAt, filesOf, scannedSession } from '../../testing/sessions';

const floats = (...values) => ({ dtype: 'F32', shape: [values.length], data: bytesOfView(Float32Array.from(values)) });
const integer = (value) => ({ dtype: 'I32', shape: [1], data: bytesOfView(Int32Array.of(value)) });
const step = (w, count) => ({ w: floats(w), count: integer(count), 'optimizer.state.0.exp_avg': floats(count) });
const valuesIn = ({ tensors }) => Object.fromEntries(tensors.map(({ name, stats }) => [name, stats.max]));

const runOf = (steps) =>
  scannedSession(
    filesOf(Object.fromEntries(steps.map((one, at) => [`step-${at + 1}.safetensors`, safetensorsFile(one)]))),
  );

async function inFormat(to, steps) {
  const files = {};
  for (const [at, one] of steps.entries()) {
    const session = await scannedSession(filesOf({ 'm.safetensors': safetensorsFile(one) }));
    for (const { path, content } of (await roundTrip(session, tensorRequest(to))).files)
      files[`step-${at + 1}/${path}`] = content;
  }
  return scannedSession(filesOf(files));
}

test.each(['safetensors', 'lamp', 'tf-v1', 'recordio'])(
  'the last steps of a %s run are averaged, and integers and optimizer state are the newest',
  async (format) => {
    const session = await inFormat(format, [step(100, 1), step(1, 2), step(2, 3), step(6, 4)]);
    const { reopened } = await roundTrip(session, tensorRequest(format, { averageLast: '3' }));
    expect(valuesIn(reopened)).toEqual({ w: 3, count: 4, 'optimizer.state.0.exp_avg': 4 });
  },
);

test('the sum is float64, and the mean is rounded once', async () => {
  // Their mean lies 2⁻²⁴ above the middle between two bfloat16 values. As a float32 it would be that middle, and go down.
  const [low, high] = [1 + 2 ** -8, 1 + 2 ** -8 + 2 ** -23];
  const narrow = await roundTrip(
    await runOf([{ w: floats(low) }, { w: floats(high) }]),
    tensorRequest('safetensors', { averageLast: '2', cast: 'bfloat16' }),
  );
  expect(valuesIn(narrow.reopened)).toEqual({ w: 1 + 2 ** -7 });
  const wide = await roundTrip(
    await runOf([2 ** 40, 3, -(2 ** 40)].map((w) => ({ w: floats(w) }))),
    tensorRequest('safetensors', { averageLast: '3' }),
  );
  expect(valuesIn(wide.reopened)).toEqual({ w: 1 });
});

test.each([
  [[{ w: floats(1) }, { v: floats(1) }], '2', /only .*step-2.* has "v"/],
  [[{ w: floats(1) }, { w: floats(1, 2) }], '2', /"w" is \[2\] in one, and \[1\] in the other/],
  [[{ w: floats(1) }, { w: floats(2) }], '3', /only 2 steps/],
])('other names, other shapes and too few steps are refused', async (steps, averageLast, message) => {
  await expect((await runOf(steps)).plan(new Job(), tensorRequest('safetensors', { averageLast }))).rejects.toThrow(
    message,
  );
});

test("one step's NaN is a loss, and a checkpoint is not counted twice", async () => {
  const session = await runOf([{ w: floats(NaN) }, { w: floats(2) }]);
  await session.chooseModel(new Job(), 'average', 0);
  const { plan } = await roundTrip(session, tensorRequest('safetensors', { average: true }));
  expect(plan.notes[0]).toMatchObject({ kind: 'loss', message: expect.stringMatching(/step-1.* has NaN/) });
  await session.chooseModel(new Job(), 'average', 0);
  await expect(session.plan(new Job(), tensorRequest('safetensors', { average: true }))).rejects.toThrow('twice');
});

test("a mean that is cast gives the folder's config its type", async () => {
  const session = await scannedSession(filesAt('e2e/corpus/families/llama3/model'));
  const copy = filesAt('e2e/corpus/families/llama3/model', 'later/');
  await session.chooseModel(new Job(), 'average', copy);
  const { files } = await roundTrip(session, { to: 'huggingface', average: true, cast: 'float32' });
  expect(JSON.parse(decodeText(files.find(({ path }) => path === 'config.json').content)).torch_dtype).toBe('float32');
});
