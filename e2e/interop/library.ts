// Asks a format's own library, in a Python process that lasts for a whole test file.
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { test } from '../support/page';
import { prefixOf, type Environment } from './environments';

const place = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Returns a way to call the functions of a script in python/. */
export function pythonScript(environment: Environment, script: string) {
  let python: ChildProcessByStdio<Writable, Readable, Readable> | undefined;
  let answers: AsyncIterator<string>;
  let log = '';
  // On demand, since hooks run only for the first test file that imports a shared module.
  const start = () => {
    python = spawn(join(prefixOf(environment), 'bin', 'python'), ['-B', place(`python/${script}`)], {
      env: { ...process.env, HF_HUB_OFFLINE: '1', PYTHONPATH: place('../corpus/make') },
    });
    python.stderr.on('data', (text) => (log += text));
    // If Python has stopped, the missing answer says so, with the log.
    python.stdin.on('error', () => {});
    answers = createInterface(python.stdout)[Symbol.asyncIterator]();
    return python;
  };
  test.afterAll(() => {
    python?.stdin.end();
    python = undefined;
  });

  return async (name: string, ...values: unknown[]) => {
    (python ?? start()).stdin.write(`${JSON.stringify([name, ...values])}\n`);
    const { done, value } = await answers.next();
    if (done) throw new Error(`${script} stopped:\n${log}`);
    const { result, error } = JSON.parse(value);
    if (error) throw new Error(error);
    return result;
  };
}
