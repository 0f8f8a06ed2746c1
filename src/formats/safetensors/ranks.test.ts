import { expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';

const rankFile = (rank, number = 1, count = 1) => `shard-0000${rank}-model-0000${number}-of-0000${count}.safetensors`;
const { [rankFile(1)]: first, [rankFile(2)]: second } = contentsOf(madeCase('safetensors-dcp-shards'));

async function opened(contents) {
  const { checkpoints } = await reportFrom(await scannedSession(filesOf(contents)));
  expect(checkpoints).toHaveLength(1);
  const errors = checkpoints[0].problems.filter(({ severity }) => severity === 'error');
  return {
    ...checkpoints[0],
    errors,
    missing: errors.flatMap(({ code, file }) => (code === 'missing-file' ? file : [])),
  };
}

test('joined pieces lose the places of the pieces', async () => {
  const { metadata, problems } = await opened({ [rankFile(1)]: first, [rankFile(2)]: second });
  expect(JSON.stringify(metadata)).not.toContain('saved_offsets');
  expect(problems).toEqual([]);
});

test.each([
  [{ [rankFile(1)]: first }, [rankFile(2)]],
  [{ [rankFile(2)]: second }, [rankFile(1)]],
  [{ [rankFile(1)]: first, [rankFile(3)]: second }, [rankFile(2)]],
  [{ [rankFile(1, 1, 2)]: first, [rankFile(2, 1, 2)]: second }, [rankFile(1, 2, 2)]],
])('a part of the files does not pass for the model (case %#)', async (contents, missing) => {
  expect((await opened(contents)).missing).toEqual(missing);
});

test("a later rank's file shows its gaps under any name", async () => {
  const { errors, tensors } = await opened({ 'model.safetensors': second });
  expect(errors.map(({ code }) => code)).toContain('gap');
  expect(tensors).toContainEqual(expect.objectContaining({ name: 'model.embed_tokens.weight', shape: [11, 8] }));
});
