// A host for one test, which can publish a new version or go away.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { expect } from '@playwright/test';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

/** Serves a copy of the build from `folder`. */
export async function hostCopy(folder: string, base = '/site/') {
  cpSync(process.env.TENSORGLASS_DIST ?? 'dist', folder, { recursive: true });
  const port = await freePort();
  const host = spawn(process.execPath, ['e2e/support/static-host.mjs', folder, String(port), base]);
  const ended = once(host, 'exit');
  const url = `http://127.0.0.1:${port}${base}`;
  await expect(() => fetch(url)).toPass();
  const stop = async () => {
    host.kill();
    await ended;
  };
  return { url, folder, stop };
}

export type Host = Awaited<ReturnType<typeof hostCopy>>;

/** To be run in the page: whether it is stored, and can stream a download with no network. */
export async function isStored() {
  const registrations = await navigator.serviceWorker.getRegistrations();
  return navigator.serviceWorker.controller !== null && registrations.filter(({ active }) => active).length === 2;
}
