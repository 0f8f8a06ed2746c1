import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode } from 'cborg/extended';
import { afterAll, expect, test } from 'vitest';
import { heightsOf } from '../../core/model/sketch';
import { indices, sumOf } from '../../core/collections';
import { Job } from '../../core/io/job';
import { storedBytes } from '../../core/model/tensor';
import { bytesOfView } from '../../core/tensor/elements';
import { nodePlatform } from '../../platform/node/platform';
import { scanFolder, writableScanFolder } from '../../platform/node/scan-folder';
import { lampList, safetensorsFile } from '../../testing/built-files';
import { corpusCases, madeCase } from '../../testing/corpus';
import { locate } from '../open/locate';
import { open } from '../open/open';
import { selectCheckpoints } from '../open/select';
import { report } from '../report/report';
import { entriesOfPart } from './parts';
import { decodeScan, encodeScan } from './saved-format';
import { scan, scanPart } from './scan';

const root = mkdtempSync(join(tmpdir(), 'tensorglass-'));
const fresh = () => mkdtempSync(join(root, 'x'));
afterAll(() => rmSync(root, { recursive: true }));

async function opened(paths, scans?, store = scanFolder) {
  const said: string[] = [];
  const plain = nodePlatform(
    { confined: false, warn() {} },
    undefined,
    scans && store(scans, (text) => said.push(text)),
  );
  const catalog = await open(plain, await locate(plain, paths, new Job()), new Job());
  return { catalog, said, checkpoints: await selectCheckpoints(catalog, { all: true }, new Job()) };
}

async function saveParts(paths, scans, count, parts = indices(count)) {
  for (const index of parts) {
    const { checkpoints } = await opened(paths, scans, writableScanFolder);
    for (const [checkpoint, entries] of entriesOfPart(checkpoints, { index, count }))
      await (entries === 'all' ? scan(checkpoint, new Job()) : scanPart(checkpoint, entries, new Job()));
  }
}

/** `work` is the bytes that the scan went through. */
async function checked(paths, scans?) {
  const { catalog, checkpoints, said } = await opened(paths, scans);
  const job = new Job();
  for (const checkpoint of checkpoints) await scan(checkpoint, job);
  const result = await report({ subjects: checkpoints, catalogs: [catalog], hash: false }, new Job());
  const records = checkpoints.map(({ contents }) => contents.records?.summary());
  return { said, work: job.progress.done, result: { ...result, records } };
}

function lampFolder(tensors) {
  const folder = fresh();
  for (const [name, content] of Object.entries(lampList(tensors))) writeFileSync(join(folder, name), content);
  return folder;
}

const CORE = corpusCases().filter(({ name }) =>
  /^(lamp|tf-v1|recordio|safetensors-(div|sh)|fp8-block|moe-faults)/.test(name),
);

test.each(CORE)('$name from three parts is as a plain scan has it', async ({ dropped, expected }) => {
  const scans = fresh();
  await saveParts(dropped, scans, 3);
  const { result, work, said } = await checked(dropped, scans);
  expect(result).toEqual((await checked(dropped)).result);
  if (expected.outcome !== 'ok') return;
  const companions = result.checkpoints[0].files.filter(({ name }) => /\.(idx|lst)$/.test(name));
  expect([said, work]).toEqual([[], sumOf(companions, ({ size }) => size)]);
});

test('parts are balanced by bytes, and duplicates across them are found and saved', async () => {
  const ramp = (length, from) => indices(length).map((at) => from + at);
  const small = Object.fromEntries(indices(9).map((at) => [`small${at}`, ramp(100, at)]));
  const folder = lampFolder({ first: ramp(900, 0.5), ...small, twin: ramp(900, 0.5) });
  const { checkpoints } = await opened([folder]);
  const bytesOf = (index) =>
    sumOf(entriesOfPart(checkpoints, { index, count: 3 }).get(checkpoints[0]), ({ tensor }) => storedBytes(tensor));
  expect(indices(3).map(bytesOf)).toEqual([3600, 3600, 3600]);
  const scans = fresh();
  await saveParts([folder], scans, 3);
  expect(await checked([folder], scans)).toMatchObject({
    work: 0,
    result: { checkpoints: [{ findings: [{ kind: 'duplicate' }] }] },
  });
});

test('a scan of a whole run serves one of its steps, by any path', async () => {
  const [run, scans] = [fresh(), fresh()];
  cpSync(madeCase('tf-v1-sharded').folder, join(run, 'step-1'), { recursive: true });
  await saveParts([run], scans, 1);
  expect(await checked([join(run, 'step-1/model.ckpt-00002-of-00003')], scans)).toMatchObject({ work: 0, said: [] });
});

const only = (scans) => join(scans, readdirSync(scans)[0]);
const edit = (place, change) => writeFileSync(place, change(readFileSync(place)));

test.each([
  ['is cut short', (_, scans) => truncateSync(only(scans), statSync(only(scans)).size - 1)],
  ['is cut short', (_, scans) => truncateSync(only(scans), 0)],
  ['is damaged', (_, scans) => edit(only(scans), (bytes) => bytes.fill(7, bytes.length - 9))],
  [
    'is of version 2',
    (_, scans) => edit(only(scans), (bytes) => bytes.fill('2', bytes.indexOf(':1,') + 1, bytes.indexOf(':1,') + 2)),
  ],
  [
    'list.data has changed',
    (folder) => {
      const blob = join(folder, 'list.data');
      writeFileSync(blob, Float32Array.of(1, NaN));
      utimesSync(blob, 1000, 1000);
    },
  ],
  ['no saved scan of 1 tensor (8 B) of list: "w"', (_, scans) => rmSync(scans, { recursive: true })],
])('a saved scan that is not to be trusted is named, and scanned anew: %s', async (words, harm) => {
  const [folder, scans] = [lampFolder({ w: [1, 2] }), fresh()];
  utimesSync(join(folder, 'list.data'), 1000, 1000);
  const { checkpoints } = await opened([folder], scans, writableScanFolder);
  await scan(checkpoints[0], new Job());
  harm(folder, scans);
  const { said, work, result } = await checked([folder], scans);
  expect(said[0]).toContain(words);
  expect([work, result]).toEqual([8, (await checked([folder])).result]);
});

test('a part that never ran is all that is left to scan', async () => {
  const [folder, scans] = [lampFolder({ a: [1, 2], b: [3, 4], c: [5, 6] }), fresh()];
  await saveParts([folder], scans, 3, [0, 2]);
  expect(await checked([folder], scans)).toMatchObject({ work: 8, said: [expect.stringContaining('"b"')] });
});

test('replicas that were compared are not read again', async () => {
  const [{ dropped }, scans] = [madeCase('pytorch-dcp-rank-metadata'), fresh()];
  await saveParts(dropped, scans, 2);
  expect(await checked(dropped, scans)).toEqual({ ...(await checked(dropped)), work: 0 });
});

test('a scan that was saved before holes were looked for does not hide one', async () => {
  const [folder, scans] = [fresh(), fresh()];
  const values = Float32Array.from(indices(30_000), (at) => Math.sin(at + 1));
  const tensor = (data) => ({ dtype: 'F32', shape: [100, 300], data: bytesOfView(data) });
  const file = safetensorsFile({ dense: tensor(values), holed: tensor(values.slice().fill(0, 3100, 5148)) });
  writeFileSync(join(folder, 'm.safetensors'), file);
  await saveParts([folder], scans, 1);
  const plain = await checked([folder]);
  expect(plain.result.checkpoints[0].findings).toContainEqual(expect.objectContaining({ kind: 'zero-run' }));
  expect(await checked([folder], scans)).toEqual({ ...plain, work: 0 });

  for (const name of readdirSync(scans)) {
    const saved = await decodeScan(readFileSync(join(scans, name)));
    for (const [, own] of saved.tensors) delete own.holes;
    delete saved.checks;
    writeFileSync(join(scans, name), (await encodeScan(saved)).bytes);
  }
  expect(await checked([folder], scans)).toMatchObject({ result: plain.result, work: values.byteLength });
});

test('a scan that a release saved is read, and is saved again in the same version', async () => {
  // Of the int32 values 0, 1, 2 and 3, which come 10, 0, 40 and 20 times.
  const released = await decodeScan(readFileSync('e2e/corpus/released/scans/four-values.scan'));
  const [[name, { summary }]] = released.tensors;
  expect([name, summary.stats.count, summary.stats.zeros, summary.stats.mean]).toEqual(['w', 70, 10, 2]);
  expect(heightsOf(summary.spread.sketch)).toEqual([64, 0, 255, 128]);

  const { bytes } = await encodeScan(released);
  expect(await decodeScan(bytes)).toEqual(released);
  const stored = decode(bytes.subarray(bytes.indexOf(0x0a) + 1));
  expect(stored.tensors[0][1].summary.spread.sketch).toEqual([64, 0, 255, 128]);
});
