import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verdictLines } from '../../cli/commands/check-lines';
import { Job } from '../../core/io/job';
import { nodePlatform } from '../../platform/node/platform';
import { field, lampList, recordPart, safetensorsFile } from '../../testing/built-files';
import { memoryDestination } from '../../testing/conversions';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { locate } from '../open/locate';
import { open } from '../open/open';
import { reportOfParts, reportText } from '../report/report';
import { checkAll } from './check-all';
import { scopeOf } from './scope';

const weights = (...values: number[]) =>
  safetensorsFile({ 'fc.weight': { dtype: 'F32', shape: [2, 2], data: Float32Array.from(values) } });
const GOOD = weights(1, 2, 3, 4);
const STEP = {
  'model.safetensors': GOOD,
  'config.json': '{"model_type": "mine"}',
  'tokenizer.json': '{"model": {"vocab": {"a": 0, "b": 1}}, "added_tokens": [{"id": 1}, {"id": 2}]}',
  'optimizer.safetensors': weights(4, 3, 2, 1),
  'trainer_state.json': '{}',
};
const under = (folder: string, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
const sha256 = (content) => createHash('sha256').update(content).digest('hex');

function written(files) {
  const root = mkdtempSync(join(tmpdir(), 'check-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    if (content === undefined) continue;
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

async function checkedAt(paths: string[], { only, strict, ...request } = {}) {
  const [platform, job] = [nodePlatform({ confined: false, warn() {} }), new Job()];
  const catalog = await open(platform, await locate(platform, paths, job), job);
  const { parts, reports } = await checkAll(scopeOf(catalog, only), { depth: 'stats', ...request }, job);
  const report = reportOfParts(parts, reports, { strict });
  const messages = parts.flatMap(({ problems, findings }) => [...problems, ...findings]).map(({ message }) => message);
  return { ...report, parts, said: messages.join('\n') };
}

const checked = (files, options?) => checkedAt([written(files)], options);

test('a quick check finds weights that were never gathered', async () => {
  const empty = safetensorsFile({ 'fc.weight': { dtype: 'F32', shape: [0], data: new Float32Array(0) } });
  const { ok, said } = await checked({ ...STEP, 'model.safetensors': empty }, { quick: true });
  expect([ok, said]).toEqual([false, expect.stringContaining('was not gathered')]);
});

test('a whole step passes, with a line for each part and one total', async () => {
  const { ok, parts, checkpoints } = await checked(STEP);
  expect(ok).toBe(true);
  expect(verdictLines(parts, { title: 'step' }, Infinity)).toEqual([
    'step   4 parameters, float32',
    '',
    '  ✓ model           1 tensor',
    '  ✓ optimizer       1 tensor',
    '  ✓ config          1 file',
    '  ✓ tokenizer       3 tokens',
    '  ✓ trainer state   1 file',
    '',
    expect.stringMatching(
      /^Nothing wrong found\. Read all \d+ B\. The files store no checksums\. .* mine is not known/,
    ),
  ]);
  expect(checkpoints[0].checks).toEqual(
    expect.arrayContaining([
      { name: 'values', done: true },
      { name: 'checksums', done: false, reason: 'Its files store no checksums.' },
      { name: 'side-files', done: true },
      { name: 'architecture', done: false, reason: expect.stringContaining('mine') },
    ]),
  );
});

const PIECES = Buffer.concat([field(1, field(1, Uint8Array.of(97))), field(1, field(1, Uint8Array.of(98)))]);
const SENTENCEPIECE = Buffer.concat([PIECES, field(2, field(3, 1))]);

describe.each([
  ['an empty model', { 'model.safetensors': '' }, 'model.safetensors is empty'],
  ['a model of three bytes', { 'model.safetensors': 'abc' }, 'model.safetensors has a checkpoint'],
  ['no model', { 'model.safetensors': undefined }, 'model.safetensors is missing'],
  ['a zeroed matrix', { 'model.safetensors': weights(0, 0, 0, 0) }, 'is all zeros'],
  ['a cut optimizer', { 'optimizer.safetensors': GOOD.subarray(0, -4) }, 'optimizer.safetensors is cut short'],
  ['NaN in the optimizer', { 'optimizer.safetensors': weights(1, NaN, 1, 2) }, 'has 1 NaN'],
  ['an empty scheduler', { 'scheduler.pt': '' }, 'scheduler.pt is empty'],
  ['a cut config', { 'config.json': '{"model_t' }, 'config.json is damaged or cut short'],
  ['an empty config', { 'config.json': '' }, 'config.json is'],
  ['a cut tokenizer', { 'tokenizer.json': '{"model": {"vo' }, 'tokenizer.json is damaged or cut short'],
  ['an empty tokenizer', { 'tokenizer.json': '' }, 'tokenizer.json is empty'],
  ['a cut SentencePiece model', { 'tokenizer.model': SENTENCEPIECE.subarray(0, 7) }, 'tokenizer.model'],
  ['pieces without settings', { 'tokenizer.model': PIECES }, 'tokenizer.model is cut short'],
])('%s', (_, damage, cause) => {
  test('fails the step, with its cause once', async () => {
    const { ok, said, checkpoints, verdict } = await checked({ ...STEP, ...damage });
    expect([ok, said]).toEqual([false, expect.stringContaining(cause)]);
    expect(verdict).toMatch(/^1 (error|fault)\./);
    for (const one of checkpoints) expect(one.verdict).not.toContain('Nothing wrong');
  });

  test('fails beside a good step, unless the check is narrowed to that', async () => {
    const files = { ...under('checkpoint-1', { ...STEP, ...damage }), ...under('checkpoint-2', STEP) };
    expect(await checked(files)).toMatchObject({ ok: false, said: expect.stringContaining(cause) });
    expect(await checked(files, { only: 'checkpoint-2' })).toMatchObject({ ok: true, said: '' });
  });

  test('gives the page the same verdict', async () => {
    const root = written({ ...STEP, ...damage });
    const names = Object.keys({ ...STEP, ...damage }).filter((name) => ({ ...STEP, ...damage })[name] !== undefined);
    const files = names.map((path) => ({ path, namedFolder: '', content: join(root, path) }));
    const session = await scannedSession(files);
    const { verdict } = await checkedAt([root]);
    expect(session.overview().verdict).toMatchObject({ ok: false, tone: 'bad', text: verdict });
    expect(await reportFrom(session)).toMatchObject({ ok: false, verdict });
  });
});

test('a SentencePiece model is counted, and a config alone beside a model is no failed step', async () => {
  const { ok, parts } = await checked({
    'w.safetensors': GOOD,
    ...under('hf', { 'config.json': '{}', 'tokenizer.model': SENTENCEPIECE }),
  });
  expect([ok, parts.find(({ kind }) => kind === 'tokenizer').contents]).toEqual([true, '2 tokens']);
});

test('every path that is named counts, in each core format', async () => {
  const v1 = contentsOf(madeCase('tf-v1-training-folder'))['model.ckpt-100'];
  const record = recordPart('payload!');
  const root = written({
    ...under('good', lampList({ w: [1, 2] })),
    ...under('lamp', lampList({ w: [1, NaN] })),
    'v1/model.ckpt': v1.with(40, v1[40] ^ 1),
    'records/a.rec': Buffer.concat([record, record]).subarray(0, -3),
    'logs/train.log': 'started',
  });
  expect((await checkedAt([join(root, 'good')])).ok).toBe(true);
  for (const bad of ['lamp', 'v1', 'records', 'logs'])
    for (const paths of [
      [bad, 'good'],
      ['good', bad],
    ])
      expect([bad, (await checkedAt(paths.map((path) => join(root, path)))).ok]).toEqual([bad, false]);
});

test("ZeRO's moments are checked, and the padding of its flat vectors is no fault", async () => {
  const { ok, parts } = await checkedAt([join(madeCase('deepspeed-zero3').folder, 'checkpoint')]);
  expect(ok).toBe(true);
  expect(parts.filter(({ name }) => name.endsWith('optim_states.pt'))).toHaveLength(3);
});

test('notes fail only a strict check, and a quick one reads no value', async () => {
  const files = lampList({ w: [1e6, 2e6] });
  expect([(await checked(files)).ok, (await checked(files, { strict: true })).ok]).toEqual([true, false]);
  const quick = await checked(lampList({ w: [NaN, 1] }), { quick: true });
  expect([quick.ok, quick.verdict]).toEqual([true, expect.stringContaining('Values were not read')]);
  expect((await checked({ ...STEP, 'tokenizer.json': '{' }, { quick: true })).ok).toBe(false);
});

test("a blob in the Hub's cache is held against the SHA-256 that names it", async () => {
  for (const [content, ok] of [
    [GOOD, true],
    [weights(1, 2, 3, 5), false],
  ]) {
    const root = written({ [`models--a--b/blobs/${sha256(GOOD)}`]: content });
    const snapshot = join(root, 'models--a--b/snapshots/0123');
    mkdirSync(snapshot, { recursive: true });
    symlinkSync(`../../blobs/${sha256(GOOD)}`, join(snapshot, 'model.safetensors'));
    const result = await checkedAt([snapshot]);
    expect([result.ok, result.verdict.includes('The checksums match.')]).toEqual([ok, ok]);
  }
});

describe('--against', () => {
  const line = (name: string, prefix = '') => `${sha256(STEP[name])}  ${prefix}${name}`;
  const sums = (format) => ({ name: 'SUMS', text: Object.keys(STEP).map(format).join('\r\n') });

  test.each([
    (name) => line(name),
    (name) => line(name, './'),
    (name) => line(name, 'step/'),
    (name) => line(name, 'another-name/'),
    (name) => `${sha256(STEP[name]).toUpperCase()} *${name}`,
    (name) => `SHA256 (${name}) = ${sha256(STEP[name])}`,
  ])('takes a SHA256SUMS as people write it: %#', async (format) => {
    const against = sums(format);
    const resultOf = (files) => checkedAt([join(written(under('step', files)), 'step')], { against });
    expect(await resultOf(STEP)).toMatchObject({ ok: true, said: '' });
    expect((await resultOf({ ...STEP, 'model.safetensors': weights(1, 2, 3, 5) })).said).toContain('was changed');
    expect((await resultOf({ ...STEP, 'tokenizer.json': undefined })).said).toContain('tokenizer.json is missing');
  });

  test('a list of other files, or no list at all, vouches for nothing', async () => {
    const text = `${sha256('')}  other.bin`;
    expect((await checked(STEP, { against: { name: 'SUMS', text } })).said).toContain('cannot vouch');
    await expect(checked(STEP, { against: { name: 'SUMS', text: 'hello' } })).rejects.toThrow('Line 1 of SUMS');
  });

  test('a SHA256SUMS among the files is checked unasked', async () => {
    const SHA256SUMS = sums((name) => line(name)).text;
    expect((await checked({ ...STEP, SHA256SUMS })).ok).toBe(true);
    expect((await checked({ ...STEP, SHA256SUMS, 'trainer_state.json': '{ }' })).ok).toBe(false);
  });

  test('takes a saved report, also for a copy under another name', async () => {
    const saved = async (depth) => ({
      name: 'old.json',
      text: reportText(await checked({ 'a.safetensors': GOOD }, { depth })),
    });
    const against = await saved('hashes');
    expect((await checked({ 'b.safetensors': GOOD }, { against })).ok).toBe(true);
    const changed = await checked({ 'a.safetensors': weights(1, 2, 3, 5) }, { against });
    expect(changed).toMatchObject({ ok: false, said: 'a.safetensors differs in 1 tensor from old.json: "fc.weight".' });
    expect((await checked(lampList({ w: [1] }), { against })).said).toContain('lacks 1 tensor');
    await expect(checked(STEP, { against: await saved('stats') })).rejects.toThrow('has no hashes');
  });
});

test('shards that were written hours apart are a warning for as long as they are open', async () => {
  const files = contentsOf(madeCase('safetensors-sharded'));
  const root = written(files);
  expect((await checkedAt([root])).said).toBe('');
  const shard = Object.keys(files).find((name) => name.includes('00002'));
  const before = new Date(Date.now() - 3 * 3600_000);
  utimesSync(join(root, shard), before, before);
  expect((await checkedAt([root])).said).toContain(`written at different times: ${shard} 3 hours before`);

  const dropped = Object.keys(files).map((path) => ({ path, content: readFileSync(join(root, path)) }));
  const session = await scannedSession(dropped.map((one) => (one.path === shard ? { ...one, doubt: 'Hm.' } : one)));
  expect(session.overview().verdict).toMatchObject({ tone: 'warn', brief: 'Scanned, with 1 warning' });
});

test('the page asks before it checks a long run, and its report keeps the scans that have finished', async () => {
  const steps = Array.from({ length: 25 }, (_, at) => [`step-${at}.safetensors`, weights(1, 2, 3, at === 3 ? NaN : 4)]);
  const session = await scannedSession(filesOf(Object.fromEntries(steps)));
  expect(session.overview().verdict).toMatchObject({ ok: false, tone: 'muted', brief: 'Scanned 1 of 25' });
  await session.choose(new Job(), 20);
  await session.scan(new Job());
  const scanned = (await reportFrom(session)).checkpoints.filter((one) => one.scanned).map(({ name }) => name);
  expect(scanned).toEqual(['step-20.safetensors', 'step-24.safetensors']);

  session.checkEverything(new Job());
  await session.scan(new Job());
  expect(session.overview().verdict).toMatchObject({ tone: 'bad', brief: 'Scanned, with 1 fault elsewhere' });
});

test.each([
  ['lamp', { ...lampList({ a: [1, 2], b: [3, 4] }), 'list.data': lampList({ a: [1, 2] })['list.data'] }],
  ['recordio', { 'a.rec': Buffer.concat([recordPart('payload!'), recordPart('payload!')]).subarray(0, -3) }],
])('a damaged %s source is converted only to salvage it', async (_, files) => {
  const session = await scannedSession(filesOf(files));
  const convert = (salvage) =>
    session.convert(new Job(), { to: 'safetensors', salvage }, memoryDestination().destination);
  await expect(convert(false)).rejects.toThrow(/Nothing was converted.*--salvage/);
  expect((await convert(true)).files).toHaveLength(1);
});
