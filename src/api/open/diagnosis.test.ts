import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, openSession, reportFrom, scannedSession } from '../../testing/sessions';

const real = (name) =>
  new Uint8Array(readFileSync(new URL(`../../../e2e/corpus/misidentified/${name}`, import.meta.url)));
const contents = (name) => contentsOf(madeCase(name));
const overviewOf = async (files) => (await openSession(filesOf(files))).overview();

const pointer = contents('safetensors-lfs-pointer')['model.safetensors'];
const page = contents('safetensors-html-page')['model.safetensors'];
const model = contents('gguf-plain-types')['model.gguf'];

test.each([
  ['model.gguf', /Git LFS pointer.*4\.98 GB \(4,976,698,672 bytes\).*git lfs pull/, pointer],
  ['model.onnx', /HTML page.*direct link/, page],
  ['model.pt', /is empty.*again/, ''],
  ['model.safetensors', /all zeros.*unfinished download/, new Uint8Array(100)],
  ['pytorch_model.bin', /only zeros.*unfinished download/, new Uint8Array(100_000)],
  ['Unconfirmed 4711.crdownload', /unfinished download/, model],
  ['model.gguf.part', /unfinished download.*model\.gguf\.$/, model],
  ['0a1b2c.incomplete', /unfinished download/, model],
  ['model.tar.bz2', /bzip2.*tar -xf/, real('model.tar.bz2')],
  ['model.tar.xz', /xz.*tar -xf/, real('model.tar.xz')],
])('%s alone is named for what it is', async (file, words, content) => {
  const { checkpoint, problems } = await overviewOf({ [file]: content });
  expect(checkpoint).toBeUndefined();
  expect(problems).toMatchObject([{ severity: 'error', file, message: expect.stringMatching(words) }]);
});

test('an Orbax folder is named', async () => {
  const { problems } = await overviewOf({
    '5/_CHECKPOINT_METADATA': '{"init_timestamp_nsecs": 1}',
    '5/d/0a1b': 'data',
  });
  expect(problems).toMatchObject([{ message: expect.stringContaining('Orbax') }]);
});

describe('in a folder', () => {
  const unrelated = { 'README.md': '# A model', 'index.html': page, '__init__.py': '', 'figure.png': pointer };

  test('unrelated files are quiet', async () => {
    const others = {
      'events.out.tfevents.1': contents('tfrecord-raw-bytes')['lines.tfrecord'],
      'code.zip': real('model.zip'),
    };
    expect(await overviewOf({ 'model.gguf': model, ...unrelated, ...others })).toMatchObject({
      problems: [],
      unrecognizedCount: 6,
    });
  });

  test("one with a checkpoint's name is an error", async () => {
    const { problems } = await overviewOf({ 'model.gguf': model, 'other.gguf': pointer, ...unrelated });
    expect(problems).toMatchObject([{ severity: 'error', file: 'other.gguf' }]);
  });

  test('a clone without Git LFS has its checkpoint named, and nothing else', async () => {
    const { problems } = await overviewOf({ 'model.safetensors': pointer, ...unrelated });
    expect(problems).toMatchObject([{ severity: 'error', file: 'model.safetensors' }]);
  });

  test('thousands of them do not make thousands of problems', async () => {
    const files = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`${index}.npy`, pointer]));
    const { problems } = await overviewOf(files);
    expect(problems).toHaveLength(21);
    expect(problems[20].message).toContain('1,976 more');
  });
});

describe.each([
  ['safetensors-sharded', /00002-of-\d+\.safetensors$/],
  ['gguf-split', /00002-of/],
  ['tf-v1-sharded', /00001-of/],
  ['tf-v2-sharded', /00001-of/],
  ['pytorch-dcp-2d', /__1_0/],
])('in place of a shard of %s', (name, pattern) => {
  const whole = contents(name);
  const shard = Object.keys(whole).find((path) => pattern.test(path));
  const { [shard]: bytes, ...rest } = whole;

  test.each([
    ['is a Git LFS pointer', { [shard]: pointer }],
    ['is an HTML page', { [shard]: page }],
    ['is empty', { [shard]: '' }],
    ['is an unfinished download', { [`${shard}.crdownload`]: bytes }],
  ])('what %s is named once', async (words, diagnosis) => {
    const report = await reportFrom(await scannedSession(filesOf({ ...rest, ...diagnosis })));
    expect(report.checkpoints).toHaveLength(1);
    const problems = [...report.checkpoints[0].problems, ...report.problems];
    const naming = problems.filter(({ message }) => message.includes(`${Object.keys(diagnosis)[0]} ${words}`));
    expect(naming).toMatchObject([{ severity: 'error' }]);
  });
});

test('a data file of zeros is no diagnosis', async () => {
  const list = JSON.stringify({
    tensors: [{ dims: [2], dataType: 6, byteOffset: 0, byteLength: 8 }],
    location: 'a.bin',
    byteOffset: 0,
    byteLength: 8,
  });
  expect(await overviewOf({ list, 'a.bin': new Uint8Array(8) })).toMatchObject({
    checkpoint: { tensors: 1 },
    problems: [],
  });
});
