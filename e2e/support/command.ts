// Runs the built command, as a shell would.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { shellLine } from '../../src/core/text/shell';

export const COMMAND = fileURLToPath(new URL('../../launcher/tensorglass.js', import.meta.url));

const UNSET = [
  // Playwright forces colour on its children, and Node gives none to a terminal where `CI` is set.
  'FORCE_COLOR',
  'NO_COLOR',
  'CI',
  // Node would parse these at every start, and the tests' servers speak plain HTTP.
  'NODE_EXTRA_CA_CERTS',
];
const ENVIRONMENT = Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNSET.includes(name)));

interface Options {
  cwd?: string;
  env?: Record<string, string>;
}

export function start(program: string, args: string[], { cwd, env }: Options = {}) {
  return spawn(program, args, { cwd, env: { ...ENVIRONMENT, ...env } });
}

export async function ended(child: ChildProcessWithoutNullStreams) {
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: status as number | null, stdout, stderr };
}

export function tensorglass(args: string[], options?: Options) {
  return ended(start(process.execPath, [COMMAND, ...args], options));
}

export async function reportOfCommand(args: string[], options?: Options) {
  const { status, stdout, stderr } = await tensorglass([...args, '--json'], options);
  if (stdout === '') throw new Error(`It ended with ${status}, and no report: ${stderr}`);
  return { status, report: JSON.parse(stdout) };
}

/** A line of shell in which `tensorglass` is the built command. */
export function inShell(line: string, options?: Options) {
  const definition = `tensorglass() { ${shellLine([process.execPath, COMMAND])} "$@"; }`;
  return ended(start('bash', ['-o', 'pipefail', '-c', `${definition}\n${line}`], options));
}

/** On a terminal of that width, which shows both streams. It needs util-linux's `script`. */
export function onTerminal(args: string[], columns: number, options?: Options) {
  const line = `stty cols ${columns}; ${shellLine([process.execPath, COMMAND, ...args])}`;
  return ended(
    start('script', ['--quiet', '--return', '--command', line, '/dev/null'], {
      ...options,
      env: { TERM: 'xterm', ...options?.env },
    }),
  );
}
