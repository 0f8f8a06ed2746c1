import { execFileSync, spawnSync } from 'node:child_process';
import { COMMAND } from '../support/command';

/** Makes a program print how many bytes it has read, its own code among them, as it ends. */
const PRINT_READ = `data:text/javascript,import fs from"fs";process.on("exit",()=>console.error(fs.readFileSync("/proc/self/io","utf8").split(/\\s/)[1]))`;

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

/** The script has its arguments as `$1` and so on. */
export const timedShell =
  (script: string, ...args: string[]) =>
  async () => {
    const began = performance.now();
    execFileSync('sh', ['-c', script, 'sh', ...args], { stdio: 'ignore' });
    return (performance.now() - began) / 1000;
  };

/** By one run of the command, from any file: temporary ones, and its own code, count too. */
export function bytesRead(...args: string[]): number {
  return Number(
    node('--import', PRINT_READ, COMMAND, ...args)
      .stderr.trim()
      .split('\n')
      .at(-1),
  );
}
