// Playwright turns on the inspector's network log, which keeps up to 200 MB of responses for each worker. To see what a
// page takes for itself when it fetches, this drives a browser with no more than `Runtime.evaluate`.
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium, expect, type LaunchOptions } from '@playwright/test';
import { WebSocket } from 'ws';

const POLL_MS = 100;

/** Waits for an element, and clicks it. */
type Click = (selector: string) => Promise<void>;

export async function inUninspectedPage<Result>(
  { executablePath = chromium.executablePath(), args = [] }: LaunchOptions,
  url: string,
  work: (click: Click) => Promise<Result>,
): Promise<Result> {
  const profile = mkdtempSync(join(tmpdir(), 'tensorglass-profile-'));
  const flags = ['--headless', '--no-sandbox', ...args];
  const browser = spawn(executablePath, [...flags, '--remote-debugging-port=0', `--user-data-dir=${profile}`, url]);
  try {
    let host: string | undefined;
    for await (const [text] of on(browser.stderr, 'data')) if ((host = /ws:\/\/([^/]+)/.exec(text)?.[1])) break;
    await setTimeout(2000);
    const targets = await (await fetch(`http://${host}/json`)).json();
    const socket = new WebSocket(targets.find(({ type }) => type === 'page').webSocketDebuggerUrl);
    await once(socket, 'open');
    const click: Click = async (selector) => {
      const expression = `(element => (element?.click(), Boolean(element)))(document.querySelector('${selector}'))`;
      for (; ; await setTimeout(POLL_MS)) {
        socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression } }));
        const [answer] = await once(socket, 'message');
        if (JSON.parse(String(answer)).result?.result.value) return;
      }
    };
    return await work(click).finally(() => socket.close());
  } finally {
    browser.kill();
    await once(browser, 'exit');
    // Its other processes write to the profile for a moment longer.
    await expect(() => rmSync(profile, { recursive: true, force: true })).toPass();
  }
}
