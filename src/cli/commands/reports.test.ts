import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compare, html, open } from '../../api/library/node';
import { Job } from '../../core/io/job';
import { lampList } from '../../testing/built-files';
import { folderWith, runCommand } from '../../testing/command';
import { madeCase } from '../../testing/corpus';
import { filesAt, filesOf, openSession, reportFrom } from '../../testing/sessions';

const made = (name) => madeCase(name).folder;
const RELEASED = 'e2e/corpus/released/reports';
const [BEFORE, AFTER] = [made('safetensors-step-100'), made('safetensors-step-200')];

async function pageOf(...words) {
  const file = join(folderWith(), 'report.html');
  const { status, out } = await runCommand(...words, '--html', file);
  const page = readFileSync(file, 'utf8');
  expect(page).not.toMatch(/<script|<link|<img|\b(src|href)=|url\(|@import/);
  expect(page.length).toBeLessThan(50_000);
  return { status, out, page, text: page.replace(/<[^>]*>/g, '').replace(/\s+/g, ' ') };
}

async function savedReport(path, ...flags) {
  const { out } = await runCommand('check', path, '--json', ...flags);
  return join(folderWith({ 'saved.json': out }), 'saved.json');
}

test.each([
  [['check', made('safetensors-diverged')], 1, 'bad', 'has NaN in all of row 17'],
  [['check', made('tf-v1-sharded')], 0, 'good', 'Nothing wrong found'],
  [['diff', BEFORE, AFTER], 1, 'warn', 'layers.*.attn.q_proj.weight'],
  [['history', join(made('trainer-blow-up'), 'run')], 1, 'bad', 'first bad step'],
  [['history', made('tf-v1-diverging-run')], 1, 'bad', 'Greatest relative L2'],
])('%j writes a small page with its verdict and charts', async (words, status, tone, finding) => {
  const found = await pageOf(...words);
  const { verdict } = JSON.parse((await runCommand(...words, '--json')).out);
  expect(found).toMatchObject({
    status,
    out: (await runCommand(...words)).out,
    page: expect.stringContaining(`class="verdict ${tone}"`),
  });
  expect(found.text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))).toContain(verdict);
  expect(found.text).toContain(finding);
  expect(found.page).toContain('<svg');
});

test('names stay text, and the page stays small for many findings', async () => {
  const tensors = Array.from({ length: 3000 }, (_, at) => [`"><script>\u202e${at}</script>`, [at, NaN]]);
  const { page } = await pageOf('check', folderWith(lampList(Object.fromEntries(tensors))));
  expect(page).toContain('&#34;&#62;&#60;script&#62;');
  expect(page).not.toContain('\u202e');
});

test('--html replaces its own file and no other, and tells of a failure too', async () => {
  const folder = folderWith({ 'model.bin': 'precious' });
  expect(await runCommand('check', BEFORE, '--html', join(folder, 'model.bin'))).toMatchObject({ status: 2, out: '' });
  expect(readFileSync(join(folder, 'model.bin'), 'utf8')).toBe('precious');
  expect((await runCommand('check', BEFORE, '--html', join(folder, 'no/a.html'))).text).toContain('cannot be written');
  const file = join(folder, 'a.html');
  await runCommand('check', BEFORE, '--html', file);
  await runCommand('check', join(folder, 'absent'), '--html', file);
  expect(readFileSync(file, 'utf8')).toContain('Nothing could be opened.');
});

test.each(['safetensors-step-100', 'lamp-loop-state', 'tf-v1-sharded', 'recordio-text', 'recordio-sagemaker-dense'])(
  'the saved report of %s is the same as its files, from either side',
  async (name) => {
    const saved = await savedReport(made(name), '--hash');
    for (const sides of [
      [saved, made(name)],
      [made(name), saved],
      [saved, saved],
    ])
      expect(await runCommand('diff', ...sides)).toMatchObject({
        status: 0,
        out: expect.stringContaining('bit-identical'),
      });
    expect((await runCommand('diff', saved, AFTER)).status).toBe(1);
  },
);

test('hashes name the same changed tensors as values do, also those of the last release', async () => {
  const changed = async (a, ...flags) => {
    const { comparison, ok } = JSON.parse((await runCommand('diff', a, AFTER, '--json', ...flags)).out);
    return [ok, comparison.tensors.map(({ name, likeness }) => `${name} ${likeness}`).sort()];
  };
  expect(await changed(await savedReport(BEFORE, '--hash'))).toEqual(await changed(BEFORE));
  expect(await changed(join(RELEASED, 'comparison.json'), '--filter', 'embed')).toEqual(
    await changed(BEFORE, '--filter', 'embed'),
  );
});

test('a report that cannot be compared is refused with the cause', async () => {
  const hashed = await savedReport(BEFORE, '--hash');
  const file = (text) => join(folderWith({ 'r.json': text }), 'r.json');
  for (const [words, cause] of [
    [[await savedReport(BEFORE), AFTER], 'has no hashes'],
    [[hashed, AFTER, '--tolerance', '0.1'], 'tolerance'],
    [[file('{"reportVersion": 2}'), AFTER], 'no report of version 1'],
    [[file('{"reportVersion": 1, "checkpoints": [{"name": 5}]}'), AFTER], 'checkpoints.0.name'],
    [[file(readFileSync(hashed, 'utf8').slice(0, 900)), AFTER], 'r.json'],
  ])
    expect(await runCommand('diff', ...[words].flat())).toMatchObject({
      status: 2,
      text: expect.stringContaining(cause),
    });
  expect((await runCommand('check', hashed)).text).toContain('is a saved report');
});

test.each(readdirSync(RELEASED))("the last release's %s opens in a session", async (name) => {
  const session = await openSession(filesAt(join(RELEASED, name)));
  const { checkpoints } = JSON.parse(readFileSync(join(RELEASED, name), 'utf8'));
  expect(session.overview()).toMatchObject({ savedReport: name, problems: [] });
  const { body } = await session.shownReport(new Job());
  expect(body).toContain(checkpoints[0].name);
  for (const { kind } of checkpoints[0].findings) expect(body).toContain(`>${kind}<`);
});

test('a session and the library compare with a report', async () => {
  const text = readFileSync(await savedReport(BEFORE, '--hash'), 'utf8');
  const session = await openSession(filesOf({ 'r.json': text }));
  await session.compareWith(new Job(), filesAt(join(BEFORE, 'model.safetensors')));
  await session.scan(new Job());
  expect(await reportFrom(session)).toMatchObject({ ok: true, comparison: { same: true } });
  const comparison = await compare(JSON.parse(text), (await open(AFTER)).checkpoints[0]);
  expect(await html(comparison)).toContain('29 tensors: 28 different, 1 bit-identical.');
});
