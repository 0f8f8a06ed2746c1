import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readZip } from '../../containers/zip/read';
import { memorySource, readBytes } from '../../core/io/byte-source';
import { concatBytes } from '../../core/io/bytes';
import { Job } from '../../core/io/job';
import { bytesOfView } from '../../core/tensor/elements';
import { safetensorsFile } from '../../testing/built-files';
import { memoryDestination, tensorRequest } from '../../testing/conversions';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesAt, filesOf, openSession, testPlatform } from '../../testing/sessions';
import { zipOf } from '../../testing/written-files';
import { isWhole } from '../open/entry';
import { open } from '../open/open';
import { findingsIn } from './findings';
import { scan } from './scan';

const MIB = 2 ** 20;
const chunkBytes = 4 * MIB;

async function scanned(contents, platform = testPlatform({ chunkBytes })) {
  const checkpoint = await (await open(platform, filesOf(contents), new Job())).openFirst();
  const job = new Job();
  await scan(checkpoint, job);
  const errors = checkpoint.problems.filter(({ severity }) => severity === 'error');
  const allChecked = checkpoint.entries.every(({ checked, tensor }) => checked || tensor.shape.includes(0));
  expect(checkpoint.isScanned).toBe(true);
  return { checkpoint, errors, allChecked, progress: job.progress };
}

async function membersOf(zip: Uint8Array): Promise<Record<string, Uint8Array>> {
  const contents = {};
  for (const member of (await readZip(memorySource('zip', zip))).members)
    contents[member.name] = await readBytes((await member.open()).source, 0, member.size);
  return contents;
}

/** The zip with zeros after one member's contents, and the place of that member's last byte. */
async function padded(zip: Uint8Array, ending: string, padding: number) {
  const members = await membersOf(zip);
  const name = Object.keys(members).find((each) => each.endsWith(ending));
  const bytes = await zipOf({ ...members, [name]: concatBytes([members[name], new Uint8Array(padding)]) });
  const { range } = await (await readZip(memorySource('zip', bytes))).members.find((each) => each.name === name).open();
  return { bytes, last: range.offset + range.length - 1 };
}

const zero = (name = 'deepspeed-zero2') =>
  Object.fromEntries(
    filesAt(`${madeCase(name).folder}/checkpoint/global_step3`).map(({ path, content }) => [
      path,
      new Uint8Array(readFileSync(content)),
    ]),
  );
const RANK_1 = 'global_step3/bf16_zero_pp_rank_1_mp_rank_00_optim_states.pt';

async function storageOf(contents, file: string, name: RegExp) {
  const { checkpoint } = await scanned({ 'alone.pt': contents[file] });
  const { offset } = await checkpoint.entries.find(({ tensor }) => name.test(tensor.name)).tensor.slices[0].open();
  const { members } = await readZip(memorySource(file, contents[file]));
  return members.findLast((member) => member.offset < offset).name;
}

const made = (name: string) => contentsOf(madeCase(name));

test.each([
  ['views of a small storage', () => made('pytorch-views'), 'views.pt', '/data/0', 64],
  ['views of a large storage', () => made('pytorch-views'), 'views.pt', '/data/0', 64 * MIB],
  ["ZeRO's large vector", zero, RANK_1, /single_partition/, 64 * MIB],
  ['a large .keras file', () => made('hdf5-keras3-archive'), 'net.keras', '.h5', 64 * MIB],
])('the CRC of %s is checked', async (_, contentsOfCase, file, member, padding) => {
  const contents = contentsOfCase();
  const ending = typeof member === 'string' ? member : await storageOf(contents, file, member);
  const { bytes, last } = await padded(contents[file], ending, padding);
  const good = await scanned({ ...contents, [file]: bytes });
  expect(good).toMatchObject({ errors: [], allChecked: true, progress: { done: good.progress.total } });

  bytes[last] ^= 1;
  const bad = await scanned({ ...contents, [file]: bytes }, testPlatform({ chunkBytes, workers: 1 }));
  expect(bad.errors).toMatchObject([{ code: 'bad-checksum', file, message: expect.stringContaining('This affects') }]);
  expect(bad.checkpoint.entries.some((entry) => !isWhole(entry) && !entry.checked)).toBe(true);
});

test('the CRC of a large member of a zip is checked', async () => {
  const data = new Uint8Array(256 * MIB);
  const zip = await zipOf({ 'm.safetensors': safetensorsFile({ w: { dtype: 'U8', shape: [data.length], data } }) });
  const good = await scanned({ 'm.zip': zip });
  expect([good.checkpoint.problems, good.allChecked]).toEqual([[], true]);
  zip[MIB] ^= 1;
  expect((await scanned({ 'm.zip': zip })).errors).toMatchObject([{ code: 'bad-checksum', tensor: 'w' }]);
});

test.each([
  ['views.pt', () => made('pytorch-views')],
  ['model_world_size_2_rank_1.pt', () => made('pytorch-dtensor-ranks')],
  ['global_step3/zero_pp_rank_1_mp_rank_00_model_states.pt', () => zero('deepspeed-zero3')],
])('the CRC of a member of %s that holds no tensor is checked, at the cost of none', async (file, contentsOfCase) => {
  const contents = contentsOfCase();
  const { bytes, last } = await padded(contents[file], '/version', 0);
  bytes[last] ^= 1;
  const { errors, checkpoint } = await scanned({ ...contents, [file]: bytes });
  expect(errors).toMatchObject([{ code: 'bad-checksum', message: expect.stringContaining('/version"') }]);
  expect(checkpoint.entries.every(isWhole)).toBe(true);
});

test('a conversion without a scan does not pass on what a large CRC condemns', async () => {
  const { bytes, last } = await padded(made('hdf5-keras3-archive')['net.keras'], '.h5', 64 * MIB);
  bytes[last] ^= 1;
  const session = await openSession(filesOf({ 'net.keras': bytes }), { chunkBytes });
  const { destination, files } = memoryDestination();
  await expect(session.convert(new Job(), tensorRequest('safetensors'), destination)).rejects.toThrow();
  expect(files).toEqual([]);
});

test("a NaN in the moments of a ZeRO rank's file is a fault", async () => {
  const contents = zero();
  const members = await membersOf(contents[RANK_1]);
  members[await storageOf(contents, RANK_1, /exp_avg_sq/)].set(bytesOfView(Float32Array.of(NaN, -1)));
  const { checkpoint } = await scanned({ 'rank.pt': await zipOf(members) });
  expect(findingsIn(checkpoint).findings).toMatchObject([
    { kind: 'nan', severity: 'fault', tensor: expect.stringContaining('exp_avg_sq') },
    { kind: 'impossible-value', severity: 'fault' },
  ]);
});

test.each(['pytorch-dtensor-ranks', 'pytorch-dcp-rank-metadata'])('a damaged replica in %s is found', async (name) => {
  const contents = made(name);
  const good = await scanned(contents);
  expect(good.errors).toEqual([]);
  const [replica] = good.checkpoint.entries.flatMap(({ tensor }) => tensor.slices.flatMap((own) => own.replicas ?? []));
  contents[replica.file][(await replica.open()).offset] ^= 1;
  expect((await scanned(contents)).errors).toMatchObject([{ code: 'bad-checksum', file: replica.file }]);
});

test.each([
  ['norm.weight', 2, []],
  ['norm.weight', 3, ['error']],
  ['norm.running_mean', 3, ['warning']],
])('replicas of %s with 2 and %d give %j', async (name, value, severities) => {
  const paths = [1, 2, 3].map((rank) => `shard-0000${rank}-model-00001-of-00001.safetensors`);
  const fileOf = (last: number) =>
    safetensorsFile({ [name]: { dtype: 'F32', shape: [2], data: bytesOfView(Float32Array.of(1, last)) } });
  const { checkpoint } = await scanned({ [paths[0]]: fileOf(2), [paths[1]]: fileOf(2), [paths[2]]: fileOf(value) });
  const message = expect.stringContaining(`${paths[0]} and ${paths[2]} hold different values for "${name}"`);
  expect(checkpoint.problems.filter(({ code }) => code === 'index-mismatch')).toMatchObject(
    severities.map((severity) => ({ severity, message })),
  );
});
