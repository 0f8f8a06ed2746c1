import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { createSession } from '../../session/session';
import { madeCase, mismatches } from '../../testing/corpus';
import { filesAt, inputFile, reportFrom, testPlatform, type TestFile } from '../../testing/sessions';

test.each([
  'lamp-loop-state',
  'tf-v1-sharded',
  'tf-v1-snappy',
  'tf-v2-dtypes',
  'recordio-images-jpeg',
  'recordio-sagemaker-dense',
  'pytorch-state-dict',
  'pytorch-dcp-2d',
  'numpy-npz-deflated',
  'onnx-typed-fields',
  'gguf-split',
])('an outage at any read of the scan of %s leaves no mark once it is over', async (name) => {
  const { dropped, expected } = madeCase(name);
  for (const readsBefore of [0, 1, 2, 4]) {
    let readsLeft = Infinity;
    const openFile = (file: TestFile) => ({
      ...inputFile(file),
      async *stream(offset: number, length: number) {
        if (readsLeft-- <= 0) fail('unreachable', 'The server is away.', { file: file.path });
        yield* inputFile(file).stream(offset, length);
      },
    });
    const session = createSession({ ...testPlatform(), openFile });
    await session.open(
      new Job(),
      dropped.flatMap((place) => filesAt(place)),
    );
    readsLeft = readsBefore;
    await session.scan(new Job());
    const { interrupted, problems } = session.overview(new Job());
    expect(problems.filter(({ code }) => code !== 'unreachable')).toEqual([]);
    // A small file may have been read whole in opening it.
    if (readsLeft < 0) {
      expect(interrupted).toBe(true);
      expect((await reportFrom(session)).checkpoints[0].scanned).toBe(false);
    }
    readsLeft = Infinity;
    await session.scan(new Job());
    expect(session.overview(new Job())).toMatchObject({ interrupted: false, problems: [] });
    expect(mismatches(await reportFrom(session), expected)).toEqual([]);
  }
});
