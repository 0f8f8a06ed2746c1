import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test as bare, type Request } from '@playwright/test';
import { convertTo } from '../support/convert';
import { sparseLamp } from '../support/disk-files';
import { isStored } from '../support/own-host';
import { casePaths, expect, exportReport, test, waitForState } from '../support/page';
import { button, choose, open, showTab } from '../support/views';

test.describe(() => {
  test.use({ storesItself: true });

  test("local files cause no request but for the page's own files @slow", async ({ page, baseURL }, { outputDir }) => {
    const requests: Request[] = [];
    const sockets: string[] = [];
    page.context().on('request', (request) => requests.push(request));
    page.on('websocket', (socket) => sockets.push(socket.url()));
    await page.reload();

    await open(page, 'safetensors-step-100');
    await button(page, 'Regular expression').click();
    await page.getByRole('searchbox').fill('q_proj|k_proj');
    await page.getByTestId('compare-files').setInputFiles(casePaths('pytorch-state-dict'));
    await expect(page.getByRole('tab', { name: 'Compare' })).toBeVisible();
    await waitForState(page, 'ready');
    await exportReport(page);
    await showTab(page, 'Health');
    await convertTo(page, 'lamp', outputDir);
    await open(page, 'recordio-images-jpeg');
    await choose(page, 'Gallery');
    await convertTo(page, 'zip', outputDir);
    await open(page, sparseLamp({ large: { dims: [17e6] } }));
    await convertTo(page, 'safetensors', outputDir);
    await expect.poll(() => page.evaluate(isStored), { timeout: 30_000 }).toBe(true);

    // Only a worker loads a reader, so the workers' requests are heard, and so are the service workers'.
    expect(requests.some((request) => !request.serviceWorker() && /assets\/read-/.test(request.url()))).toBe(true);
    expect(requests.some((request) => request.serviceWorker())).toBe(true);
    const isOwn = (url: string) => {
      if (url.startsWith(`blob:${new URL(baseURL!).origin}/`)) return true;
      const path = url.slice(baseURL!.length);
      const isBuilt = existsSync(join(process.env.TENSORGLASS_DIST ?? 'dist', path));
      return url.startsWith(baseURL!) && (isBuilt || /^assets\/download\/[\da-f-]{36}$/.test(path));
    };
    const others = requests.filter((request) => request.method() !== 'GET' || !isOwn(request.url()));
    expect([...others.map((request) => request.url()), ...sockets]).toEqual([]);
  });
});

bare("the policy refuses code, styles, images and frames that are not the page's own", async ({ page, baseURL }) => {
  await page.goto('./');
  // The same host, as another origin.
  const elsewhere = `${baseURL!.replace('127.0.0.1', 'localhost')}icon.svg`;
  const refused = await page.evaluateHandle((src) => {
    const directives: string[] = [];
    document.addEventListener('securitypolicyviolation', (event) => directives.push(event.effectiveDirective));
    const add = (tag: string, properties: object) =>
      document.body.append(Object.assign(document.createElement(tag), properties));
    add('script', { textContent: 'document.title = "ran"' });
    add('style', { textContent: 'body { display: none }' });
    for (const tag of ['script', 'img', 'iframe']) add(tag, { src });
    return directives;
  }, elsewhere);
  await expect
    .poll(async () => (await refused.jsonValue()).sort())
    .toEqual(['frame-src', 'img-src', 'script-src-elem', 'script-src-elem', 'style-src-elem']);
  await expect(page).toHaveTitle('Tensorglass');
});
