import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@playwright/test';
import { indices } from '../../src/core/collections';
import { lampList } from '../../src/testing/built-files';
import { corpusCases, madeCase, mismatches } from '../../src/testing/corpus';
import { hostFiles } from '../../src/testing/file-host';
import { COMMAND, ended, inShell, onTerminal, reportOfCommand, start, tensorglass } from '../support/command';
import { sparseLamp, writeFiles } from '../support/disk-files';

const folderOf = (name: string) => madeCase(name).folder;
const lamp = (folder: string, tensors: Record<string, number[]>) =>
  writeFiles(
    Object.fromEntries(Object.entries(lampList(tensors)).map(([name, content]) => [`${folder}/${name}`, content])),
  )[0];

/** The readers are the page's, so one case of each format and outcome shows the rest. */
const SAMPLES = new Map(corpusCases().map((one) => [`${one.expected.format}, ${one.expected.outcome}`, one]));

for (const [kind, { dropped, expected }] of SAMPLES) {
  test(`check gives the right report and status: ${kind}`, async () => {
    const { status, report } = await reportOfCommand(['check', '--hash', ...dropped]);
    expect(mismatches(report, expected)).toEqual([]);
    const faulty = report.checkpoints.some(({ findings }) => findings.some(({ severity }) => severity === 'fault'));
    expect(report.ok).toBe(status === 0);
    expect(status).toBe({ ok: faulty ? 1 : 0, partial: 1, refused: 2 }[expected.outcome]);
  });
}

test('ls lists without reading values, and takes a prefix as TensorFlow does', async () => {
  const { status, stdout } = await tensorglass(['ls', join(folderOf('tf-v1-sharded'), 'model.ckpt')]);
  expect(status).toBe(0);
  expect(stdout).toContain('model.ckpt  TensorFlow V1 · 3 files · 21 tensors');
  expect(stdout).toMatch(/^layer1\/weights +float32 +2×32 +256 B +64 +3$/m);
  const { report } = await reportOfCommand(['ls', sparseLamp({ huge: { dims: [2 ** 38] } })[0]]);
  expect(report.checkpoints).toMatchObject([{ scanned: false, tensors: [{ name: 'huge', shape: [2 ** 38] }] }]);
});

test('check fails for NaN, and with --strict for any finding', async () => {
  const [nan, large] = [lamp('nan', { w: [1, NaN] }), lamp('large', { w: [1e6, 2e6] })];
  expect(await tensorglass(['check', nan])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('"w" has 1 NaN'),
  });
  expect((await tensorglass(['check', large])).status).toBe(0);
  expect((await tensorglass(['check', large, '--strict'])).status).toBe(1);
  const [tensor] = (await reportOfCommand(['check', large])).report.checkpoints[0].tensors;
  expect([tensor.stats.mean, tensor.sha256]).toEqual([1.5e6, undefined]);
});

test('among several checkpoints check takes them all, ls says which it takes, and one can choose', async () => {
  const folder = folderOf('tf-v1-training-folder');
  expect((await tensorglass(['ls', folder])).stderr).toContain('Taking model.ckpt-100, and not model.ckpt-8');
  const scanned = async (...args: string[]) =>
    (await reportOfCommand(['check', folder, ...args])).report.checkpoints
      .filter((one) => one.scanned)
      .map(({ name }) => name);
  expect(await scanned('--checkpoint', 'model.ckpt-90')).toEqual(['model.ckpt-90']);
  expect(await scanned()).toEqual(['model.ckpt-100', 'model.ckpt-90', 'model.ckpt-8']);
  expect(await tensorglass(['ls', folder, '--checkpoint', 'best'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no checkpoint named "best". There are model.ckpt-8,'),
  });
});

test('diff ends by the values, the tolerance and the names', async () => {
  const a = lamp('a', { 'module.w': [3, 4], 'module.v': [1, 2] });
  const status = async (tensors, ...args: string[]) =>
    (await tensorglass(['diff', a, lamp('b', tensors), ...args])).status;
  expect(await status({ 'module.w': [3, 4], 'module.v': [1, 2] })).toBe(0);
  const near = { 'module.w': [3, 4.5], 'module.v': [1, 2] };
  expect([
    await status(near),
    await status(near, '--tolerance', '0.1'),
    await status(near, '--tolerance', '9e-2'),
  ]).toEqual([1, 0, 1]);
  expect(await status({ ...near, 'module.v': [1, NaN] }, '--tolerance', '1e9')).toBe(1);
  const renamed = { x: [3, 4], v: [1, 2] };
  expect(await status(renamed)).toBe(1);
  expect(await status(renamed, '--rename', '^module\\.(?=.)=', '--rename', 'w=x')).toBe(0);
  expect(await status(renamed, '--by-position')).toBe(0);
  expect(await status(renamed, '--rename', '(=x')).toBe(2);
  expect((await tensorglass(['diff', a, lamp('b', near)])).stdout).toMatch(/^module\.w +0\.1 +0\.5 /m);
});

test('diff and convert do not pass over a newer step that does not open', async () => {
  const run = dirname(dirname(lamp('run/step-1', { w: [1] })));
  writeFileSync(lamp('run/step-2', { w: [2] }), '{"tensors": [{"byteOffset": 0');
  const { status, report } = await reportOfCommand(['diff', run, join(run, 'step-1')]);
  expect([status, report.ok, report.comparison.same]).toEqual([1, false, false]);
  const convert = async (...flags) =>
    (await tensorglass(['convert', run, '--to', 'numpy', '--dry-run', ...flags])).status;
  expect([await convert(), await convert('--checkpoint', 'step-1')]).toEqual([1, 0]);
});

test('worker threads give the same figures, scan after scan', async () => {
  const tensors = (last: number) =>
    Object.fromEntries(indices(6).map((at) => [at, { dims: [2 ** 23], last: [at + last] }]));
  const [path] = sparseLamp(tensors(1));
  const { report } = await reportOfCommand(['diff', path, path]);
  expect(report.checkpoints[1].tensors.map(({ stats }) => stats.max)).toEqual([1, 2, 3, 4, 5, 6]);
  expect(report.comparison).toMatchObject({ same: true, verdict: 'All 6 tensors bit-identical.' });
});

test('a scan that is killed keeps what it had finished', async () => {
  const [path] = sparseLamp(Object.fromEntries(indices(2000).map((at) => [at, { dims: [2 ** 24], last: [at] }])));
  const scans = test.info().outputPath('scans');
  const saved = () => (existsSync(scans) ? readdirSync(scans).filter((name) => name.endsWith('.scan')) : []);
  const child = start(process.execPath, [COMMAND, 'scan', path, '--scans', scans]);
  await expect.poll(() => saved().length).toBeGreaterThan(0);
  child.kill('SIGKILL');
  const next = start(process.execPath, [COMMAND, 'check', path, '--scans', scans]);
  const said = String(await once(next.stderr, 'data').finally(() => next.kill()));
  expect(said).toMatch(/has no saved scan of 1,\d{3} tensors/);
});

test('a URL, and a shard that is a link to another place, are read', async () => {
  const { folder, expected } = madeCase('safetensors-sharded');
  const host = await hostFiles(folder);
  const { report } = await reportOfCommand(['check', '--hash', `${host.url}model.safetensors.index.json`]).finally(() =>
    host.close(),
  );
  expect(mismatches(report, expected)).toEqual([]);

  const { list, 'list.data': blob } = lampList({ w: [1, 2] });
  const [descriptor, stored] = writeFiles({ 'run/list': list, 'store/blob': blob });
  symlinkSync(stored, `${descriptor}.data`);
  expect((await tensorglass(['check', dirname(descriptor)])).stdout).toContain('Nothing wrong found');
});

for (const [args, status, words] of [
  [['chekc', 'x'], 2, 'Did you mean check?'],
  [['check', 'x', '--stirct'], 2, 'Did you mean --strict?'],
  [['--prot', '80'], 2, 'Did you mean --port?'],
  [['--port', '70000'], 2, '--port takes a number'],
  [['ls'], 2, 'missing required argument'],
  [['diff', 'a', 'b', '--tolerance', '0,1'], 2, 'such as 0.01'],
  [['ls', 'absent.pt'], 2, 'absent.pt does not exist'],
  [['ls', 's3://bucket/model'], 2, 'is not an http or https address'],
  [['absent.pt'], 1, 'absent.pt does not exist'],
] as const) {
  test(`tensorglass ${args.join(' ')} names the cause`, async () => {
    const result = await tensorglass([...args]);
    expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringContaining(words) });
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });
}

test('--json gives a report also when nothing opens', async () => {
  expect(await reportOfCommand(['check', 'absent.pt'])).toMatchObject({
    status: 2,
    report: {
      reportVersion: 1,
      checkpoints: [],
      problems: [{ severity: 'error', message: 'absent.pt does not exist.' }],
    },
  });
});

test("a folder with a command's name is opened, unless another path follows", async () => {
  const cwd = dirname(dirname(lamp('check', { w: [1] })));
  expect((await tensorglass(['check', 'check'], { cwd })).stdout).toContain('Nothing wrong found');
  const child = start(process.execPath, [COMMAND, 'check', '--no-open', '--port', '0'], { cwd });
  expect(String(await once(child.stdout, 'data').finally(() => child.kill()))).toContain('serving 2 files');
});

test('a closed pipe ends it quietly, and a signal ends a scan', async () => {
  const many = lamp('many', Object.fromEntries(indices(20_000).map((at) => [`t${at}`, [at]])));
  expect(await inShell('tensorglass ls list | head -n 1', { cwd: dirname(many) })).toMatchObject({
    status: 0,
    stderr: '',
  });

  // The absent saved scans make it say so, just before the scan.
  const child = start(process.execPath, [
    COMMAND,
    'check',
    '--scans',
    dirname(many),
    sparseLamp({ a: { dims: [2 ** 38] }, b: { dims: [2 ** 38] } })[0],
  ]);
  await once(child.stderr, 'readable');
  child.kill('SIGINT');
  expect(await ended(child)).toMatchObject({ status: 130, stdout: '' });
});

test('a terminal gets colour, a table that fits and a progress bar, and a pipe gets none', async () => {
  test.skip(process.platform !== 'linux', 'It needs the script of util-linux.');
  const path = lamp('long', { [`model.${'layer.'.repeat(20)}weight`]: [1] });
  const { stdout } = await onTerminal(['ls', path], 60, { env: { NO_COLOR: '1' } });
  expect(stdout).not.toContain('\x1b');
  expect(stdout.split('\r\n')[3]).toMatch(/^model\.layer.*….*layer\.weight {2}float32 +1$/);
  expect(stdout.split('\r\n')[3]).toHaveLength(60);

  const [large] = sparseLamp({ zeros: { dims: [2 ** 30], last: [1] } });
  const shown = (await onTerminal(['check', large], 80)).stdout;
  expect(shown).toMatch(/Checking {2}[█░]+ +\d+% +[\d.]+ [MG]B\/s +\d+ s left/);
  expect(shown).toContain('\x1b[32m✓');
  expect((await tensorglass(['check', path])).stderr).toBe('');
});

test('a signal ends a command that waits for a server', async () => {
  const host = await hostFiles(folderOf('safetensors-step-100'));
  const asked = new Promise((resolve) => (host.meddle = () => (resolve(0), true)));
  const child = start(process.execPath, [COMMAND, 'check', `${host.url}model.safetensors`]);
  await asked;
  child.kill('SIGTERM');
  expect(await ended(child).finally(() => host.close())).toMatchObject({ status: 143 });
});
