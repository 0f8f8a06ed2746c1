import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../testing/corpus';
import { filesOf, openSession } from '../testing/sessions';

const overviewOf = async (files) => (await openSession(filesOf(files))).overview();

test.each(['pickle-protocol-4', 'flax-train-state', 'tf-graph-frozen', 'tflite-float'])(
  "%s can be chosen beside a trainer's checkpoint, which opens first",
  async (name) => {
    const [bytes] = Object.values(contentsOf(madeCase(name)));
    const { checkpoint, choices } = await overviewOf({ ...contentsOf(madeCase('tf-v1-slices')), z: bytes });
    expect([checkpoint.name, choices.map((choice) => choice.name)]).toEqual(['model.ckpt', ['model.ckpt', 'z']]);
  },
);

test('a second pickle in the file is not passed over in silence', async () => {
  const [bytes] = Object.values(contentsOf(madeCase('pickle-protocol-4')));
  const { problems } = await overviewOf({ 'two.pkl': Buffer.concat([bytes, bytes]) });
  expect(problems.map(({ message }) => message)).toContainEqual(expect.stringContaining('more than one save'));
});
