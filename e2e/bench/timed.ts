import { spawnSync } from 'node:child_process';

export function node(...args: string[]) {
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}`);
  return { seconds: (performance.now() - began) / 1000, stderr };
}

export const timed =
  (...args: string[]) =>
  async () =>
    node(...args).seconds;
