// A real Slurm cluster of two nodes on this machine's loopback, from Debian's slurmctld, slurmd, slurm-client and munge.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { hostname, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { ended, start } from '../support/command';

const NODES = ['left', 'right'];

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  for (const server of servers) server.close();
  return ports;
}

export async function startCluster() {
  const home = mkdtempSync(join(tmpdir(), 'tensorglass-slurm-'));
  chmodSync(home, 0o755);
  const at = (name: string) => join(home, name);
  const [host] = hostname().split('.');
  const [controllerPort, ...nodePorts] = await freePorts(1 + NODES.length);
  const settings = {
    ClusterName: 'test',
    SlurmctldHost: `${host}(127.0.0.1)`,
    SlurmctldPort: controllerPort,
    SlurmUser: userInfo().username,
    SlurmdUser: userInfo().username,
    AuthInfo: `socket=${at('munge')}`,
    CommunicationParameters: 'NoInAddrAny,NoCtldInAddrAny',
    ProctrackType: 'proctrack/linuxproc',
    SlurmdParameters: 'config_overrides',
    SchedulerParameters: 'batch_sched_delay=0,sched_interval=1',
    StateSaveLocation: at('state'),
    SlurmdSpoolDir: at('%n'),
    SlurmctldPidFile: at('controller.pid'),
    SlurmdPidFile: at('%n.pid'),
    SlurmctldLogFile: at('controller.log'),
    SlurmdLogFile: at('%n.log'),
  };
  const lines = [
    ...Object.entries(settings).map(([name, value]) => `${name}=${value}`),
    ...NODES.map(
      (name, index) => `NodeName=${name} NodeHostname=${host} NodeAddr=127.0.0.1 Port=${nodePorts[index]} CPUs=1`,
    ),
    'PartitionName=both Nodes=ALL Default=YES',
  ];
  writeFileSync(at('slurm.conf'), `${lines.join('\n')}\n`);
  writeFileSync(at('key'), randomBytes(256), { mode: 0o600 });

  // Without SLURM_CONF, Slurm's programs would look for a controller in DNS.
  const env = { SLURM_CONF: at('slurm.conf'), PATH: `${process.env.PATH}:/usr/sbin` };
  const daemon = (program: string, ...args: string[]) => spawn(program, args, { env, stdio: 'ignore' });
  const run = (program: string, ...args: string[]) => ended(start(program, args, { env, cwd: home }));
  const files = [
    `--socket=${at('munge')}`,
    `--key-file=${at('key')}`,
    `--pid-file=${at('munge.pid')}`,
    `--seed-file=${at('seed')}`,
  ];
  const daemons = [daemon('munged', '--foreground', '--force', ...files)];
  const stop = async () => {
    await Promise.all(daemons.flatMap((child) => (child.kill() ? once(child, 'exit') : [])));
    rmSync(home, { recursive: true, force: true });
  };
  try {
    await expect.poll(() => existsSync(at('munge'))).toBe(true);
    daemons.push(daemon('slurmctld', '-D'), ...NODES.map((name) => daemon('slurmd', '-D', '-N', name)));
    const idleNodes = async () =>
      (await run('sinfo', '--noheader', '--states=idle', '--responding', '--format=%D')).stdout.trim();
    await expect.poll(idleNodes, { timeout: 60_000 }).toBe(String(NODES.length));
  } catch (thrown) {
    await stop();
    throw thrown;
  }
  return { run, stop };
}
