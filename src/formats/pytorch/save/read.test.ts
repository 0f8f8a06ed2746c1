import { closeSync, ftruncateSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { contentsOf, corpusCases, madeCase, mismatches } from '../../../testing/corpus';
import { filesAt, filesOf, inputFile, openSession, reportFrom, scannedSession } from '../../../testing/sessions';
import { FileSet } from '../../../core/io/file-set';
import { Job } from '../../../core/io/job';
import { find } from './read';

const bytesOf = (name) => Buffer.from(Object.values(contentsOf(madeCase(name)))[0]);
const reportOf = async (contents) => reportFrom(await scannedSession(filesOf(contents)));
const shown = async (name) => (await reportOf(contentsOf(madeCase(name)))).checkpoints[0];

async function checkpointOf(name) {
  const files = new FileSet(filesOf(contentsOf(madeCase(name))).map((file) => inputFile(file)));
  return (await find([...files.all], files.finder()))[0].open();
}

const withMetadata = corpusCases().filter(({ expected }) => expected.format === 'pytorch' && expected.metadata);

test.each(withMetadata)('$name has its plain values in the metadata', async ({ name, expected }) => {
  const { metadata } = await shown(name);
  for (const [path, value] of Object.entries(expected.metadata)) expect(metadata).toHaveProperty(path, value);
});

test.each(['pytorch-views', 'pytorch-legacy-views'])('%s ties only what adds no bytes', async (name) => {
  const ties = (await checkpointOf(name)).tensors.flatMap(({ name, tiedTo }) => (tiedTo ? [[name, tiedTo]] : []));
  expect(Object.fromEntries(ties)).toEqual({
    'lm_head.weight': 'embed.weight',
    'tied.detached': 'embed.weight',
    ...Object.fromEntries(
      ['transposed', 'rows', 'columns', 'stepped', 'element', 'diagonal'].map((view) => [view, 'base']),
    ),
  });
});

describe('globals', () => {
  test.each(['state-dict', 'training-checkpoint', 'dtypes', 'legacy-views', 'conj-neg'])(
    'those of %s are well known',
    async (name) => expect((await shown(`pytorch-${name}`)).problems).toEqual([]),
  );

  test('all are listed, and the unknown ones are warned of', async () => {
    const { metadata, problems } = await shown('pytorch-custom-class');
    expect(metadata['pickle globals']).toEqual(expect.arrayContaining(['argparse.Namespace', 'torch.FloatStorage']));
    expect(problems).toMatchObject([{ severity: 'warning', code: 'unknown-code' }]);
    expect(problems[0].message).toContain(': __main__.MovingAverage and __main__.Stage.');
  });
});

test('each kind of tensor without values says why', async () => {
  expect((await shown('pytorch-undecoded')).problems.map(({ message }) => message)).toEqual(
    [/quint4x2.*"nibbles"/, /meta device/, /complex32/, /negated/].map((words) => expect.stringMatching(words)),
  );
});

describe('damage', () => {
  test('a flipped bit in a storage costs only the tensors in it', async () => {
    const bytes = bytesOf('pytorch-views');
    const { slices } = (await checkpointOf('pytorch-views')).tensors.find(({ name }) => name === 'permuted');
    bytes[(await slices[0].open()).offset] ^= 1;
    const { problems, tensors } = (await reportOf({ 'views.pt': bytes })).checkpoints[0];
    expect(problems).toMatchObject([{ code: 'bad-checksum', tensor: 'permuted' }]);
    expect(tensors.filter(({ sha256 }) => !sha256).map(({ name }) => name)).toEqual(['permuted']);
  });

  test('a part of a damaged storage has no values, though it is read first', async () => {
    const bytes = bytesOf('pytorch-part-first');
    const [part] = (await checkpointOf('pytorch-part-first')).tensors;
    bytes[(await part.slices[0].open()).offset] ^= 1;
    const { tensors, problems } = (await reportOf({ 'model.pt': bytes })).checkpoints[0];
    expect(tensors.map(({ sha256 }) => sha256)).toEqual([undefined, undefined]);
    expect(problems).toMatchObject([{ code: 'bad-checksum', message: expect.stringContaining('"part" and "whole"') }]);
  });

  test('a changed pickle is refused', async () => {
    const bytes = bytesOf('pytorch-state-dict');
    bytes[bytes.indexOf('features')] ^= 1;
    expect((await reportOf({ 'model.pt': bytes })).problems).toMatchObject([{ code: 'bad-checksum' }]);
  });

  test('a zip that is cut in its pickle is refused, and a cut legacy file keeps the tensors before the cut', async () => {
    const zip = await reportOf({ model: bytesOf('pytorch-state-dict').subarray(0, 500) });
    expect(zip.problems).toMatchObject([{ code: 'truncated' }]);
    const legacy = await reportOf({ model: bytesOf('pytorch-legacy-state-dict').subarray(0, -4) });
    expect(legacy.checkpoints[0].problems).toMatchObject([{ code: 'truncated' }]);
    expect(legacy.checkpoints[0].tensors.filter(({ sha256 }) => !sha256)).toHaveLength(1);
  });

  test('legacy storages that have shifted give no values', async () => {
    const bytes = bytesOf('pytorch-legacy-state-dict');
    const { length } = (await checkpointOf('pytorch-legacy-state-dict')).files[0].regions[0];
    const shifted = Buffer.concat([bytes.subarray(0, length), Buffer.of(9), bytes.subarray(length)]);
    const { tensors } = (await reportOf({ model: shifted })).checkpoints[0];
    expect(new Set(tensors.map(({ sha256 }) => sha256))).toEqual(new Set([undefined]));
  });
});

test('shards open without their index, and a missing one is named', async () => {
  const sharded = madeCase('pytorch-sharded');
  const { 'pytorch_model.bin.index.json': _, ...shards } = contentsOf(sharded);
  expect(mismatches(await reportOf(shards), sharded.expected)).toEqual([]);
  const file = 'pytorch_model-00002-of-00003.bin';
  const { [file]: __, ...rest } = contentsOf(sharded);
  expect((await reportOf(rest)).checkpoints[0].problems).toMatchObject([{ code: 'missing-file', file }]);
});

test('a zip64 file is read on both sides of 4 GiB', async () => {
  const runsFile = new URL('../../../../e2e/corpus/pytorch-past-4-gib/runs.json', import.meta.url);
  const { size, runs, tensors } = JSON.parse(readFileSync(runsFile, 'utf8'));
  const folder = mkdtempSync(join(tmpdir(), 'tensorglass-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const handle = openSync(join(folder, 'large.pt'), 'w');
  ftruncateSync(handle, size);
  for (const [offset, text] of runs) writeSync(handle, Buffer.from(text, 'base64'), { position: offset });
  closeSync(handle);

  const session = await openSession(filesAt(folder));
  expect(size).toBeGreaterThan(2 ** 32);
  for (const [id, { shape, first, last }] of tensors.entries()) {
    const at = async (start) => (await session.cells(new Job(), id, { start: [start], size: [3] })).cells.map(Number);
    expect([await at(0), await at(shape[0] - 3)]).toEqual([first, last]);
  }
});
