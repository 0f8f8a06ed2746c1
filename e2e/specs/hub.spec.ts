import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { hostHub, TOKEN, type HubHost } from '../../src/testing/hub-host';
import { COMMAND } from '../support/command';
import { writeFiles } from '../support/disk-files';
import { expect, exportReport } from '../support/page';
import { randomModel, scannedDigests, test as base } from '../support/remote-page';

const MODEL = randomModel({ first: 1e6, second: 12e6 });

const test = base.extend<{ hub: HubHost }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  hub: async ({}, runTest) => {
    writeFiles({ 'model.safetensors': MODEL.bytes });
    const hub = await hostHub(test.info().outputPath());
    await runTest(hub);
    hub.close();
  },
});

const envFor = (hub: HubHost) => ({ ...process.env, HF_ENDPOINT: hub.url, HF_TOKEN: TOKEN });

test('a gated repository opens with a pasted token, which stays in memory', async ({ page, hub }) => {
  Object.assign(hub, { access: 'gated', rangeBound: true });
  await page.goto(`./?hub=${hub.url}`);
  await page.getByTestId('open-url').fill('hf://acme/model');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('is gated');
  await page.getByLabel('Access token').fill(` ${TOKEN} `);
  hub.limited = 2;
  await page.keyboard.press('Enter');
  await expect(page.getByTestId('rate-limit')).toContainText('Waiting');
  expect(await scannedDigests(page)).toEqual(MODEL.digests);
  expect(page.url()).toContain('url=hf://acme/model');
  const stored = await page.evaluate('JSON.stringify([localStorage, sessionStorage, document.cookie])');
  expect(JSON.stringify([page.url(), stored, await exportReport(page)])).not.toContain(TOKEN);
  expect(hub.leaked).toEqual([]);
});

test('a link names the host before it asks the Hub', async ({ page, hub }) => {
  await page.goto(`./?hub=${hub.url}&url=hf://acme/model`);
  await expect(page.getByLabel('Open a link')).toContainText(new URL(hub.url).host);
  expect(hub.site.requests).toEqual([]);
});

test('the launcher opens the page on a repository @slow', async ({ page, hub }) => {
  const child = spawn(process.execPath, [COMMAND, '--no-open', 'hf://acme/model'], { env: envFor(hub) });
  try {
    const address = /http:\S+/.exec(String(await once(child.stdout, 'data')))![0];
    expect(address).not.toContain(TOKEN);
    await page.goto(address);
    expect(await scannedDigests(page)).toEqual(MODEL.digests);
  } finally {
    child.kill();
  }
});

test('the command says that it waits, and fails by name at an outage @slow', async ({ hub }) => {
  const run = (...args: string[]) => promisify(execFile)(process.execPath, [COMMAND, ...args], { env: envFor(hub) });
  Object.assign(hub, { access: 'private', limited: 1 });
  const { stdout, stderr } = await run('check', 'hf://acme/model', '--hash');
  expect(stdout).toContain(MODEL.digests.second);
  expect(stderr).toContain('Waiting 2 s');

  hub.storage.meddle = ({ headers }, response) =>
    !headers.range?.startsWith('bytes=0-') && !!response.writeHead(503).end();
  const place = test.info().outputPath();
  const commands = [
    ['check'],
    ['diff', place],
    ['scan', '--scans', `${place}/.scans`],
    ['convert', '--to', 'numpy', '--out', `${place}/.out`],
  ];
  const failures = await Promise.all(commands.map((args) => run(...args, 'hf://acme/model').catch((thrown) => thrown)));
  for (const { code, stdout, stderr } of failures) {
    expect(stdout + stderr).toMatch(/model.safetensors could not be fetched .* 503/);
    expect(code).toBe(1);
  }
});
