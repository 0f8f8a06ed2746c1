// Starts the launcher, and stands in for the tunnel to it.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Page } from '@playwright/test';
import { COMMAND, start } from './command';

/** It runs until the page's test ends. `said` is what it has printed on stderr. */
export async function launch(page: Page, ...args: string[]) {
  const child = start(process.execPath, [COMMAND, '--no-open', ...args]);
  page.context().once('close', () => child.kill());
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  const failed = once(child, 'close').then(() => Promise.reject(new Error(`The launcher ended: ${said}`)));
  const [address] = /http:\S+/.exec(String(await Promise.race([once(child.stdout, 'data'), failed])))!;
  return { address, pid: child.pid!, said: () => said };
}

/** What `ssh -L` does: the same bytes, under another port. It counts them, and can be broken. */
export async function tunnelTo(address: string) {
  const url = new URL(address);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  const tunnel = {
    address,
    bytes: { up: 0, down: 0 },
    broken: false,
    /** It then passes on no request for a WebSocket, as some proxies do. */
    plainOnly: false,
    cut() {
      tunnel.broken = true;
      for (const socket of sockets) socket.destroy();
    },
  };
  const server = createServer((near) => {
    if (tunnel.broken) return void near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const [from, to, way] of [
      [near, far, 'up'],
      [far, near, 'down'],
    ] as const) {
      sockets.add(from.unref());
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      from.on('data', (bytes) => {
        tunnel.bytes[way] += bytes.length;
        if (tunnel.plainOnly && bytes.includes('Upgrade: websocket')) near.destroy();
      });
      from.pipe(to);
    }
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url.port = String((server.address() as AddressInfo).port);
  return Object.assign(tunnel, { address: url.href });
}
