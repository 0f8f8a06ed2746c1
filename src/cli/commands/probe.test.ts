import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith, runCommand } from '../../testing/command';

const [LLAMA, SWAPPED] = ['e2e/corpus/families/llama3', 'e2e/corpus/probe/gate-for-up'];

test('probe ends with 0 for a model and its GGUF, with 1 where they diverge, and with 2 for what it cannot run', async () => {
  expect(await runCommand('probe', `${LLAMA}/model`, `${LLAMA}/gguf`)).toMatchObject({
    status: 0,
    out: expect.stringContaining('The two compute the same'),
  });
  expect(await runCommand('probe', `${LLAMA}/model`, SWAPPED)).toMatchObject({
    status: 1,
    out: expect.stringContaining('first diverge in the MLP of layer 2'),
  });
  expect((await runCommand('probe', `${LLAMA}/model`, SWAPPED, '--tolerance', '2')).status).toBe(0);
  const refused = await runCommand('probe', 'e2e/corpus/families/granite.gguf', '--json');
  expect([refused.status, JSON.parse(refused.out).problems[0].message]).toEqual([
    2,
    expect.stringContaining('architecture granite'),
  ]);
});

test('probe writes its report as JSON and as a page, in which the text stays text', async () => {
  const file = join(folderWith(), 'probe.html');
  const { out } = await runCommand(
    'probe',
    `${LLAMA}/model`,
    SWAPPED,
    '--text',
    '<img src=x>',
    '--json',
    '--html',
    file,
  );
  expect(JSON.parse(out)).toMatchObject({ ok: false, probe: { firstDivergence: 2, divergesIn: 'mlp' } });
  expect(readFileSync(file, 'utf8')).toContain('first diverge in the MLP of layer 2');
  expect(readFileSync(file, 'utf8')).not.toContain('<img');
});
