// Starts real servers on loopback, each with its data in the running test's own folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { writeFiles } from '../support/disk-files';
import { prefixOf } from './environments';

const [KEY, SECRET] = ['test-key', 'test-secret'];
const PRESIGN = fileURLToPath(new URL('python/presign.py', import.meta.url));

const program = (name: string) => join(prefixOf('servers'), 'bin', name);
const running: (() => Promise<unknown>)[] = [];

export async function stopServers() {
  await Promise.all(running.splice(0).map((stop) => stop()));
}

async function freePorts(count: number) {
  const holders = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(holders.map((holder) => once(holder, 'listening')));
  const ports = holders.map((holder) => (holder.address() as AddressInfo).port);
  await Promise.all(holders.map((holder) => once(holder.close(), 'close')));
  return ports;
}

async function start(name: string, args: string[], port: number) {
  const child = spawn(program(name), args, { cwd: test.info().outputPath(), stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'exit');
  running.push(() => (child.kill('SIGKILL'), ended));
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const url = `http://127.0.0.1:${port}`;
  const state = () =>
    child.exitCode === null
      ? fetch(url).then(
          () => 'up',
          () => log,
        )
      : log;
  await expect.poll(state, { timeout: 90_000 }).toBe('up');
  return url;
}

/** `locations` is the inside of its `server` block. Requests are logged to access.log as the bytes sent. */
export async function startNginx(locations: string) {
  const [port] = await freePorts(1);
  const { uid, username } = userInfo();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'scgi', 'uwsgi'].map((kind) => `${kind}_temp_path temp;`);
  const [config] = writeFiles({
    'nginx.conf': `daemon off; master_process off; pid nginx.pid; ${uid === 0 ? `user ${username} ${username};` : ''}
      events {}
      http {
        ${temporary.join(' ')}
        types { text/html html; text/javascript js; text/css css; image/svg+xml svg; application/wasm wasm; }
        default_type application/octet-stream;
        gzip on; gzip_types *;
        log_format sent $body_bytes_sent; access_log access.log sent;
        server { listen 127.0.0.1:${port}; ${locations} }
      }`,
  });
  return start('nginx', ['-p', test.info().outputPath(), '-e', 'stderr', '-c', config], port);
}

/** Puts files in a private bucket of SeaweedFS, and returns their presigned URLs. */
export async function presignedInS3(paths: string[]) {
  const flags = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  const ports = await freePorts(flags.length);
  const identity = { name: 'test', credentials: [{ accessKey: KEY, secretKey: SECRET }], actions: ['Admin'] };
  writeFiles({ 's3.json': JSON.stringify({ identities: [identity] }) });
  mkdirSync(test.info().outputPath('data'));
  const args = [
    ...'server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -dir=data'.split(' '),
    ...'-master.volumeSizeLimitMB=64 -master.electionTimeout=1s -volume.minFreeSpace=0'.split(' '),
    ...'-s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=filer.sock'.split(' '),
    ...flags.map((flag, index) => `${flag}=${ports[index]}`),
  ];
  const endpoint = await start('weed', args, ports[0]);
  // With none of the machine's own AWS settings.
  const env = { HOME: test.info().outputPath(), AWS_EC2_METADATA_DISABLED: 'true' };
  const { stdout } = await promisify(execFile)(program('python'), [PRESIGN, endpoint, KEY, SECRET, ...paths], { env });
  return stdout.trim().split('\n');
}
