import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { recordedAt } from '../history/recorded';
import { open } from './open';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { readBox } from '../../core/tensor/read-tensor';
import { TEXT_ENCODINGS } from '../../testing/built-files';
import { madeCase } from '../../testing/corpus';
import { faultsWith } from '../../testing/fuzz/exercise';
import { ocdbtFiles } from '../../testing/ocdbt';
import { join } from '../../testing/oversized-files';
import { filesAt, filesOf, inputFile, reportFrom, scannedSession, testPlatform } from '../../testing/sessions';

const header = (shape, chunks, more = {}) =>
  JSON.stringify({ zarr_format: 2, dtype: '|u1', order: 'C', compressor: null, fill_value: 9, shape, chunks, ...more });
const STRICT = '{"store_array_data_equal_to_fill_value": true}';
const LFS = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 5\n';

/** A case's files by path, without its top folder. */
function filesIn(name: string): Record<string, Uint8Array> {
  const files = filesAt(madeCase(name).dropped[0]);
  return Object.fromEntries(
    files.map(({ path, content }) => [path.replace(/^.*?\//, ''), readFileSync(content as string)]),
  );
}

function without(files, pattern: RegExp) {
  return Object.fromEntries<Uint8Array>(Object.entries<Uint8Array>(files).filter(([path]) => !pattern.test(path)));
}

async function outcomeOf(contents) {
  const { checkpoints, problems } = await reportFrom(await scannedSession(filesOf(contents)));
  const tensors = checkpoints.at(0)?.tensors ?? [];
  return {
    names: checkpoints.map(({ name }) => name),
    tensors,
    sound: tensors.filter(({ sha256 }) => sha256).map(({ name }) => name),
    said: [...problems, ...(checkpoints.at(0)?.problems ?? [])]
      .map((one) => `${one.severity}: ${one.message}`)
      .join('\n'),
  };
}

describe('Zarr', () => {
  test.each([
    ['a header alone', { '.zarray': header([4], [2]) }, /^error: \.zarray came without any chunks/],
    ['a group alone', { '.zgroup': '{"zarr_format": 2}' }, /^error: .* none of its arrays is here/],
    ['a pointer for a chunk', { 'w/.zarray': header([4], [2]), 'w/0': LFS }, /^error: w\/0 is a Git LFS pointer/],
    ['an empty chunk', { 'w/.zarray': header([4], [2]), 'w/0': '' }, /Chunk w\/0 is damaged: it holds 0 bytes/],
    ['a long chunk', { 'w/.zarray': header([4], [2]), 'w/0': 'abc' }, /Chunk w\/0 is damaged: it holds 3 bytes/],
    ['a filter', { 'w/.zarray': header([2], [2], { filters: [{ id: 'delta' }] }), 'w/0': 'ab' }, /codec "delta".*"w"/],
    ['strings', { 'w/.zarray': header([1], [1], { dtype: '|S2' }), 'w/0': 'ab' }, /^warning: The type \|S2/],
    ['a wrong fill', { 'w/.zarray': header([4], [2], { fill_value: 256 }), 'w/0': 'ab' }, /fill_value .* no uint8/],
    ['chunks of nothing', { 'w/.zarray': header([4], [0]), 'w/0': 'ab' }, /cannot have chunks of \[0\]/],
    ['a vast shape', { 'w/.zarray': header([1e15], [2]), 'w/0': 'ab' }, /past the limit for a scan/],
    [
      'a vast chunk',
      { 'w/.zarray': header([2], [1e12], { compressor: { id: 'zstd' } }), 'w/0': 'ab' },
      /its 2 bytes cannot hold the 1,000,000,000,000/,
    ],
  ])('gives no values for %s, and says why', async (_, contents, words) => {
    const { sound, said } = await outcomeOf(contents);
    expect(said).toMatch(words);
    expect(sound).toEqual([]);
  });

  test('tells of a chunk under a wrong name, whose place the fill value takes', async () => {
    const { said } = await outcomeOf({ 'w/.zarray': header([4], [2]), 'w/0': 'ab', 'w/1.part': 'cd' });
    expect(said).toMatch(/^warning: w\/1\.part lies among the chunks of "w"/);
  });

  test('finds chunks in folders where an old header does not say so', async () => {
    const { tensors, said } = await outcomeOf({ 'w/.zarray': header([1, 2], [1, 1]), 'w/0/0': 'a', 'w/0/1': 'b' });
    expect([tensors[0].stats?.mean, said]).toEqual([97.5, '']);
  });

  test.each(Object.entries(TEXT_ENCODINGS))('reads a header in %s', async (_, encode) => {
    const { tensors, said } = await outcomeOf({ 'w/.zarray': encode(header([2], [1])), 'w/0': '\x01' });
    expect([tensors[0].stats?.mean, said]).toEqual([5, '']);
  });

  test('keeps the other arrays beside a damaged header', async () => {
    const { sound, said } = await outcomeOf({
      'a/.zarray': '{"zarr',
      'W/.zarray': header([1], [1]),
      'w/.zarray': header([1], [1]),
      'w/0': 'x',
    });
    expect(sound.toSorted()).toEqual(['W', 'w']);
    expect(said).toMatch(/^error: a\/\.zarray is damaged or cut short/);
  });

  test.each([
    ['zarr-v3-sharded', /\/c\/0\/0$/, /shard .*c\/0\/0 is damaged/],
    ['zarr-v3-codecs', /checked\/c\/0\/0$/, /c\/0\/0 is damaged: its checksum does not match/],
  ])('notices a flipped last byte in %s', async (name, victims, words) => {
    const files = filesIn(name);
    for (const [path, bytes] of Object.entries(files)) if (victims.test(path)) bytes[bytes.length - 1] ^= 1;
    expect((await outcomeOf(files)).said).toMatch(words);
  });

  test('lists thousands of chunk files without reading one', async () => {
    const chunks = Object.fromEntries(indices(3000).map((at) => [`w/${at}`, 'x']));
    const read = new Set<string>();
    const openFile = (file) => ({
      ...inputFile(file),
      stream: (offset, length) => (read.add(file.path), inputFile(file).stream(offset, length)),
    });
    const files = filesOf({ 'w/.zarray': header([3000], [1]), ...chunks });
    const catalog = await open({ ...testPlatform(), openFile }, files, new Job());
    const { entries } = await catalog.require(0);
    expect([entries[0].tensor.slices.length, [...read]]).toEqual([1000, ['w/.zarray']]);
  });
});

describe('Orbax', () => {
  test('a step is named by its folder, an item opens alone, and an unfinished step is told of', async () => {
    const files = filesIn('orbax-manager-steps');
    const { names, said } = await outcomeOf(files);
    expect(names.toSorted()).toEqual(['100', '20', '5']);
    expect(said).toMatch(/^warning: 120\.orbax-checkpoint-tmp\/ is what an Orbax save leaves/);
    expect((await outcomeOf(without(files, /^(?!5\/state\/)/))).sound).toContain('params.up.kernel');
  });

  test.each([
    ['orbax-no-ocdbt', /up\.bias\/2\.0$/, 7, /Orbax stores every chunk.*"params\.up\.bias"/],
    ['orbax-no-ocdbt', /up\.bias\//, 7, /_METADATA lists "params\.up\.bias", of which nothing is here/],
    ['orbax-ocdbt-zarr2', /^manifest/, 0, /manifest\.ocdbt is missing, and _METADATA needs it/],
    ['orbax-ocdbt-zarr2', /^d\//, 0, /d\/\w+ is missing, and manifest\.ocdbt needs it/],
    ['orbax-ocdbt-zarr2', /^(?!_CHECKPOINT)/, 0, /neither _METADATA nor manifest\.ocdbt is there/],
    ['orbax-ocdbt-zarr2', /^_/, 23, /^$/],
  ])('%s without %s', async (name, lost, count, words) => {
    const { sound, said } = await outcomeOf(without(filesIn(name), lost));
    expect(said).toMatch(words);
    expect(sound).toHaveLength(count);
  });

  test('a slice has the process that wrote it', async () => {
    const catalog = await open(testPlatform(), filesOf(filesIn('orbax-two-processes')), new Job());
    const { entries } = await catalog.require(0);
    const embedding = entries.find(({ tensor }) => tensor.name === 'params.embed.embedding');
    expect(embedding?.tensor.slices.map(({ rank }) => rank)).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  });

  test('an absent chunk is zeros only where that Orbax left those out', async () => {
    const files = { ...without(filesIn('orbax-no-ocdbt'), /up\.bias\/2\.0$/), _METADATA: '{}' };
    const { tensors, said } = await outcomeOf(files);
    expect(tensors.find(({ name }) => name === 'params.up.bias')?.stats?.zeros).toBe(24);
    expect(said).toBe('');
    const { contents } = await (await open(testPlatform(), filesOf(files), new Job())).require(0);
    expect(contents.unchecked).toMatchObject([{ reason: expect.stringContaining('"params.up.bias" are absent') }]);
  });

  const leaves: [string, string][][] = [
    [
      ['a/.zarray', header([2], [1])],
      ['a/0', 'x'],
      ['a/1', 'y'],
      ['b/.zarray', header([2], [1])],
    ],
    [
      ['b/0', 'x'],
      ['b/1', 'y'],
    ],
  ];

  test('a damaged leaf costs only its keys, which do not become the fill value', async () => {
    const files = await ocdbtFiles(leaves);
    files['d/1'][20] ^= 1;
    const { sound, said } = await outcomeOf({ ...files, _METADATA: '{}' });
    expect(said).toMatch(/index in d\/1 is damaged: its checksum does not match/);
    expect(sound).toEqual(['a']);
  });

  test('any damage behind sound checksums is a problem, and no fault of ours', async () => {
    const patch = fc.oneof(fc.uint8Array({ maxLength: 2 }), fc.constant(Uint8Array.of(255, 255, 255, 255, 127)));
    await fc.assert(
      fc.asyncProperty(fc.nat(3), fc.nat(50), patch, async (victim, at, bytes) => {
        const alter = (body) => (victim-- === 0 ? join(body.subarray(0, at), bytes, body.subarray(at + 1)) : body);
        expect(await faultsWith(filesOf(await ocdbtFiles(leaves, alter)))).toEqual([]);
      }),
      { numRuns: 300 },
    );
  });

  test('a million chunks make a thousand slices, and any of them can be read', async () => {
    const rows = indices(1000).map(String).sort();
    const tree = rows.map((row) => rows.map((column): [string, string] => [`w/${row}.${column}`, column.at(-1) ?? '']));
    const files = await ocdbtFiles([[['w/.zarray', header([1000, 1000], [1, 1])]], ...tree]);
    const catalog = await open(testPlatform(), filesOf({ ...files, _METADATA: STRICT }), new Job());
    const { entries, problems } = await catalog.require(0);
    expect([entries[0].tensor.slices.length, problems]).toEqual([1000, []]);
    const { elements } = await readBox(entries[0].tensor, { start: [777, 997], size: [1, 3] });
    expect(Buffer.from(elements as Uint8Array).toString()).toBe('789');
  });

  test('a long run without OCDBT has each step with its own values and its loss', async () => {
    const steps = indices(15).flatMap((step) => [
      [`${step}/_CHECKPOINT_METADATA`, `{"metrics": {"loss": ${step === 14 ? 'NaN' : step}}}`],
      [`${step}/state/_METADATA`, STRICT],
      [`${step}/state/w/.zarray`, header([20], [1])],
      ...indices(20).map((at) => [`${step}/state/w/${at}`, Uint8Array.of(step)]),
    ]);
    const catalog = await open(testPlatform(), filesOf(Object.fromEntries(steps)), new Job());
    expect(catalog.tracks.map((track) => track.steps.map(({ step }) => step))).toEqual([indices(15)]);
    for (const { step, choice = -1 } of catalog.tracks[0].steps) {
      const checkpoint = await catalog.require(choice);
      const { elements } = await readBox(checkpoint.entries[0].tensor, { start: [19], size: [1] });
      expect([elements[0], (await recordedAt(step, checkpoint)).values]).toEqual([
        step,
        { loss: step === 14 ? NaN : step },
      ]);
    }
  });
});
