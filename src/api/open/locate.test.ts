import { mkdtempSync, rmSync, symlinkSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Job } from '../../core/io/job';
import { indices } from '../../core/collections';
import { nodePlatform } from '../../platform/node/platform';
import { contentsOf, madeCase } from '../../testing/corpus';
import { OpenCheckpoint } from './open-checkpoint';
import { locateAndOpen } from './locate';
import { lookForChanges } from '../scan/store-results';

const contents = (name) => Object.values(contentsOf(madeCase(name)));
const [weights] = contents('safetensors-step-100');

function folderOf(files: Record<string, Uint8Array | string>): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorglass-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const catalogAt = (path: string) => locateAndOpen(nodePlatform({ confined: false, warn() {} }), [path], new Job());

/** Names the first of the files. */
const opened = async (files) => (await catalogAt(join(folderOf(files), Object.keys(files)[0]))).require(0);

test('a file that is named is opened once, with its side files', async () => {
  const opening = vi.spyOn(OpenCheckpoint, 'open');
  onTestFinished(() => opening.mockRestore());
  const { folder } = await opened({ 'model.safetensors': weights, 'config.json': '{}', 'tokenizer.json': '{}' });
  expect([...folder.files.keys()]).toEqual(['config.json', 'tokenizer.json']);
  expect(opening).toHaveBeenCalledOnce();
});

test("a model's file of any format can bring its config", async () => {
  const folder = folderOf({ 'w.weights': weights, 'config.json': '{}', 'tokenizer.json': '{}' });
  const platform = nodePlatform({ confined: false, warn() {} });
  const { origin } = await locateAndOpen(platform, [join(folder, 'w.weights')], new Job(), undefined, true);
  expect(origin.refs.map(({ path }) => path).sort()).toEqual(['config.json', 'tokenizer.json', 'w.weights']);
});

test('a dead link is an error where it stands for data', async () => {
  const [folder, warn] = [folderOf({ 'model.safetensors': weights }), vi.fn()];
  for (const name of ['optimizer.pt', 'latest-run', 'debug.log']) symlinkSync('gone', join(folder, name));
  await locateAndOpen(nodePlatform({ confined: false, warn }), [folder], new Job());
  expect(warn.mock.calls).toEqual([[expect.stringContaining('leads to no file'), 'error', 'optimizer.pt']]);
});

test('any part of a GGUF file leads to the others', async () => {
  const [model] = contents('gguf-plain-types');
  const checkpoint = await opened({ 'a.gguf.part2of2': model.subarray(99), 'a.gguf.part1of2': model.subarray(0, 99) });
  expect(checkpoint.entries).toHaveLength(madeCase('gguf-plain-types').expected.tensors.length);
  expect(checkpoint.problems).toEqual([]);
});

test('the first rank leads to any number of others', async () => {
  const nameOf = (rank) => `shard-${String(rank + 1).padStart(5, '0')}-model-00001-of-00001.safetensors`;
  const { contents } = await opened(Object.fromEntries(indices(21).map((rank) => [nameOf(rank), weights])));
  expect(contents.files).toHaveLength(21);
});

test('a name or a config past a limit is an error that names the limit', async () => {
  await expect(opened({ 'model-00001-of-100001.safetensors': weights })).rejects.toThrow('limit of 100,000 shards');
  const config = `${'{"a":'.repeat(201)}1${'}'.repeat(201)}`;
  const { problems } = await opened({ 'model.safetensors': weights, 'config.json': config });
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining('200 levels of nesting') }]);
});

test('a file that is rewritten is noticed though its modification time is put back', async () => {
  const path = join(folderOf({ 'model.safetensors': weights }), 'model.safetensors');
  utimesSync(path, 1000, 1000);
  const checkpoint = await (await catalogAt(path)).require(0);
  const changeTime = () => statSync(path, { bigint: true }).ctimeNs;
  // The clock of a file system moves in steps.
  for (const before = changeTime(); changeTime() === before; utimesSync(path, 1000, 1000))
    writeFileSync(path, weights.with(weights.length - 1, 7));
  await lookForChanges(checkpoint);
  expect(checkpoint.problems).toMatchObject([{ code: 'file-changed' }]);
});
