import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { shellLine } from '../../core/text/shell';
import { quoted } from '../../formats/python-loader';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, openSession } from '../../testing/sessions';

const [model] = Object.values(contentsOf(madeCase('safetensors-step-100')));
const HOSTILE = "it's\u001b[2J\n\u202eright\u{e0001}";

async function diffLine(a, b) {
  const session = await openSession(a);
  await session.compareWith(new Job(), b);
  return session.overview().comparison.command;
}

const dropped = (path, folder?) => filesOf({ [path]: model }).map((file) => ({ ...file, folder }));

test('two dropped folders are named from the folder that holds them', async () => {
  const line = await diffLine(dropped('m.safetensors', 'before'), dropped('m.safetensors', 'after'));
  expect(line).toBe('tensorglass diff before/m.safetensors after/m.safetensors');
});

test('there is no command for two lone files of one name', async () => {
  expect(await diffLine(dropped('m.safetensors'), dropped('m.safetensors'))).toBeUndefined();
});

test('there is no Python for a file in an archive', async () => {
  const pythonOf = async (files) => (await openSession(filesOf(files))).python(new Job(), 0);
  expect(await pythonOf({ 'm.safetensors': model })).toContain('safe_open("m.safetensors"');
  expect(await pythonOf({ 'm.safetensors.gz': gzipSync(model) })).toBeUndefined();
});

test('control and direction characters are spelled out, and bash gets them back', () => {
  const line = shellLine(['printf', '%s', HOSTILE]);
  expect(line).toMatch(/^[ -~]+$/);
  expect(execFileSync('bash', ['-c', line], { encoding: 'utf8' })).toBe(HOSTILE);
  expect(quoted(HOSTILE)).toBe(String.raw`"it's\u001b[2J\n\U0000202eright\U000e0001"`);
});
