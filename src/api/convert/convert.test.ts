import { describe, expect, test } from 'vitest';
import { lampList } from '../../testing/built-files';
import { contentsOf, corpusCases, madeCase } from '../../testing/corpus';
import { memoryDestination, roundTrip, tensorRequest } from '../../testing/conversions';
import { filesAt, filesOf, openSession, scannedSession } from '../../testing/sessions';
import { save } from '../../convert/save';
import { Job } from '../../core/io/job';

const opened = (name) => scannedSession(madeCase(name).dropped.flatMap((path) => filesAt(path)));
const built = (tensors) => scannedSession(filesOf(lampList(tensors)));
const names = ({ tensors }) => tensors.map(({ name }) => name);
const losses = ({ notes }) => notes.filter(({ kind }) => kind === 'loss');

describe('the plan', () => {
  test('leaves out a tensor with a gap, and says so', async () => {
    const { plan, reopened } = await roundTrip(
      await opened('tf-v1-gap'),
      tensorRequest('safetensors', { salvage: true }),
    );
    expect(losses(plan)).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('never filled in'), tensors: ['holed'] }),
    );
    expect(names(reopened)).toEqual(['intact']);
  });

  test("keeps control and direction characters out of an .npz's members", async () => {
    const { reopened } = await roundTrip(await built({ 'gnp\u202e\u001b.exe': [1] }), tensorRequest('numpy'));
    expect(names(reopened)).toEqual(['gnp__.exe']);
  });

  test('warns that a missing shard may have held more', async () => {
    const plan = await (await opened('tf-v1-missing-shard')).plan(new Job(), tensorRequest('numpy'));
    expect(losses(plan)[0].message).toContain('model.ckpt-00001-of-00003 is missing');
  });

  test("drops Adam's state, and counts its bytes", async () => {
    const { plan, reopened } = await roundTrip(
      await opened('tf-v1-trained-adam'),
      tensorRequest('numpy', { dropOptimizer: true }),
    );
    const all = madeCase('tf-v1-trained-adam').expected.tensors;
    const state = all.filter(({ name }) => /Adam|_power/.test(name));
    expect(names(reopened).sort()).toEqual(
      all
        .filter((tensor) => !state.includes(tensor))
        .map(({ name }) => name)
        .sort(),
    );
    expect(plan.optimizerBytes).toBe(state.reduce((sum, { stats }) => sum + 4 * stats.count, 0));
  });

  test('tidies and renames, and keeps colliding names apart', async () => {
    const session = await built({ 'module.a.w': [1], 'arg:b.w': [2], 'aux:c.w': [3], x_2: [4], 'my.module.keep': [5] });
    const request = tensorRequest('lamp', { tidyNames: true, rename: [{ pattern: '^[abc]\\.w$', replacement: 'x' }] });
    const { plan, reopened } = await roundTrip(session, request);
    expect(reopened.tensors.map(({ name, stats }) => [name, stats.min])).toEqual([
      ['x', 1],
      ['x_3', 2],
      ['x_4', 3],
      ['x_2', 4],
      ['my.module.keep', 5],
    ]);
    expect(plan.notes).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('collide'), tensors: ['arg:b.w', 'aux:c.w'] }),
    );
  });

  test('gives a name that would leave an .npz a safe one', async () => {
    const { plan, reopened } = await roundTrip(await built({ '/a/b': [1], '../up': [2] }), tensorRequest('numpy'));
    expect(plan.renames).toEqual([
      ['/a/b', 'a/b'],
      ['../up', '__/up'],
    ]);
    expect(names(reopened)).toEqual(['a/b', '__/up']);
  });

  test('warns only where rounding reaches infinity or zero', async () => {
    const session = await built({
      fits: [65519, -1],
      over: [0, -65520],
      tiny: [1e-9],
      some: [-1, 0, 2 ** -25, 1],
      kept: [-1, 0, 3e-8],
      many: Array.from({ length: 5000 }, (_, at) => (at === 7 ? -1e-9 : at - 99)),
    });
    const { plan, reopened } = await roundTrip(session, tensorRequest('safetensors', { cast: 'float16' }));
    expect(losses(plan).flatMap(({ tensors }) => tensors ?? [])).toEqual(['over', 'tiny', 'some', 'many']);
    expect(reopened.tensors.slice(0, 2).map(({ stats }) => [stats.max, stats.negInf])).toEqual([
      [65504, 0],
      [0, 1],
    ]);
  });

  test('casts float8 too', async () => {
    const small = madeCase('safetensors-dtypes').expected.tensors.filter(({ dtype }) => dtype.startsWith('float8'));
    const { reopened } = await roundTrip(
      await opened('safetensors-dtypes'),
      tensorRequest('safetensors', { cast: 'bfloat16' }),
    );
    expect(small.length).toBeGreaterThan(1);
    for (const {
      name,
      stats: { min, max, nan, zeros },
    } of small)
      expect(reopened.tensors).toContainEqual(
        expect.objectContaining({ name, dtype: 'bfloat16', stats: expect.objectContaining({ min, max, nan, zeros }) }),
      );
  });

  test.each([
    [{ rename: [{ pattern: 'z', replacement: 'y' }] }, 'Nothing is renamed by "z"'],
    [{ rename: [{ pattern: '', replacement: 'y' }] }, 'no pattern to replace'],
    [{ dropOptimizer: true }, 'Nothing is dropped'],
    [{ tidyNames: true }, 'Nothing is tidied'],
    [{ permute: '1,0' }, 'for rank 2, which no tensor has'],
    [{ permuteNames: 'a' }, 'no order of axes'],
    [{ filter: 'z' }, 'none passes the filter'],
    [{ slices: 3 }, 'at most 2 long on it, too short for 3 slices'],
    [{ slices: 2, axis: 1 }, 'no tensor has an axis 1'],
    [{ axis: 1 }, 'only 1 slice'],
    [{ files: 3 }, '2 files will be empty'],
    [{ cast: 'float16' }, 'load_checkpoint cannot read float16'],
    [{ name: 'a[1]' }, 'will not find'],
  ])('warns of %j', async (options, message) => {
    const { notes } = await (await built({ a: [1, 2] })).plan(new Job(), tensorRequest('tf-v1', options));
    expect(notes.filter(({ kind }) => kind === 'warning')).toMatchObject([
      { message: expect.stringContaining(message) },
    ]);
  });

  test.each([
    [{ filter: 'b' }, ['b10', 'b2']],
    [{ filter: 'b', sort: 'name' }, ['b2', 'b10']],
    [{ tensor: ['b2', 'a'] }, ['a', 'b2']],
    [{ selection: [2, 1] }, ['a', 'b2']],
    [{ sort: 'name' }, ['a', 'b2', 'b10']],
    [{ sort: 'max', descending: true }, ['b2', 'a', 'b10']],
  ])('chooses and orders tensors by %j', async (choice, wanted) => {
    const request = tensorRequest('lamp', choice);
    expect(names((await roundTrip(await built({ b10: [1], a: [2], b2: [3] }), request)).reopened)).toEqual(wanted);
  });

  test.each([
    [{ name: '../out' }, 'The name must not'],
    [{ permute: '0,0' }, 'not an order of axes'],
    [{ rename: [{ pattern: '(', replacement: '' }] }, 'Invalid regular expression'],
    [{ tensor: ['b'] }, 'no tensor named "b"'],
    [{ cast: 'int8' }, '"int8" is none of float64'],
    [{ shardSize: 5 }, '"shard size" does nothing for numpy. It is for safetensors'],
    [{ shardsize: 5 }, 'no option "shardsize"'],
    [{ to: 'safetensors', shardSize: '1,5' }, 'Shard size in MB must be a number above 0'],
    [{ to: 'tf-v1', slices: 0 }, 'Slices must be a whole number from 1 up'],
    [{ to: 'tf-v1', axis: '-1' }, 'Axis must be a whole number from 0 up'],
    [
      { to: 'onnx' },
      'The targets are zip, safetensors, huggingface, gguf, pytorch, numpy, tf-v1, lamp, recordio and tfrecord',
    ],
    [{ to: 'recordio', content: 'copy' }, 'is written from a RecordIO file'],
  ])('refuses %j', async (change, message) => {
    await expect((await built({ a: [1] })).plan(new Job(), { ...tensorRequest('numpy'), ...change })).rejects.toThrow(
      message,
    );
  });
});

describe('a run', () => {
  test('scans first, and stops if that shows a loss which the plan lacked', async () => {
    const session = await openSession(filesOf(contentsOf(madeCase('tf-v1-flipped-byte'))));
    const { destination, closed } = memoryDestination();
    const salvage = tensorRequest('safetensors', { salvage: true });
    await expect(session.convert(new Job(), salvage, destination)).rejects.toThrow('losses that the plan did not have');
    const unscanned = await openSession(filesOf(contentsOf(madeCase('tf-v1-flipped-byte'))));
    await expect(unscanned.convert(new Job(), tensorRequest('safetensors'), destination)).rejects.toThrow('--salvage');
    expect(closed).toEqual([]);
    expect(names((await roundTrip(session, salvage)).reopened)).not.toContain('output');
  });

  test('that is cancelled, or whose source changed, completes no file', async () => {
    const job = new Job();
    const file = (before) => ({
      name: 'out',
      size: 1,
      async *bytes() {
        before();
        yield Uint8Array.of(1);
      },
    });
    const { destination, closed } = memoryDestination();
    await expect(save([file(() => job.control('cancelled'))], destination, async () => {}, job)).rejects.toMatchObject({
      name: 'AbortError',
    });
    await expect(
      save([file(() => {})], destination, () => Promise.reject(new Error('changed')), new Job()),
    ).rejects.toThrow('changed');
    expect(closed).toEqual([]);
  });

  test('is verified against its own source, after another checkpoint was chosen', async () => {
    const step = (folder, values) =>
      filesOf(lampList({ w: values })).map((file) => ({ ...file, path: `${folder}/${file.path}` }));
    const session = await scannedSession([...step('1', [1]), ...step('2', [2])]);
    await roundTrip(session, tensorRequest('safetensors'));
    await session.choose(new Job(), 1 - session.overview().checkpoint.choice);
    expect(await session.verify(new Job())).toMatchObject({ sound: true });
  });

  test('is not verified if one bit of its output is wrong', async () => {
    const session = await built({ a: [1, 2], b: [3, 4] });
    const { files } = await roundTrip(session, tensorRequest('safetensors'));
    files[0].content[files[0].content.length - 1] ^= 1;
    expect(await session.verify(new Job())).toEqual({
      sound: false,
      message: 'The output differs from the source in "b".',
    });
  });
});

describe('records', () => {
  test.each(corpusCases().filter(({ expected }) => expected.records?.rewritesExactly))(
    '$name is rewritten byte for byte',
    async (found) => {
      const session = await scannedSession(found.dropped.flatMap((path) => filesAt(path)));
      const { files } = await roundTrip(session, { to: 'recordio', content: 'copy', name: 'out' });
      expect(Buffer.compare(files[0].content, contentsOf(found)[found.expected.open[0]])).toBe(0);
      expect(await session.verify(new Job())).toMatchObject({ sound: true });
    },
  );

  test('become byte vectors in a format that has none', async () => {
    const { first, count } = madeCase('recordio-text').expected.records;
    const { reopened } = await roundTrip(await opened('recordio-text'), tensorRequest('numpy'));
    expect(reopened.tensors).toHaveLength(count);
    expect(reopened.tensors[0]).toMatchObject({ name: 'records/0', dtype: 'uint8', shape: [first[0].length] });
  });
});
