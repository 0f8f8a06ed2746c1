// npm run fuzz -- [minutes] [parts of fixtures' names…]   damages the corpus until the time is up
// npm run fuzz -- <saved folder>                          replays a case
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { filesAt } from '../sessions';
import { faultsWith } from './exercise';
import { FIXTURES, harmedFiles } from './harm';

const SAVED = 'fuzz-cases';
const MAX_SECONDS = 10;
const MAX_HEAP_MB = 256;
const MAX_PROCESS_MB = 1024;

/** Runs cases in a thread, which is replaced when one hangs or runs out of memory. */
class Sandbox {
  #worker: Worker | undefined;

  run(fixture: string, seed: number): Promise<string[]> {
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
    const worker = (this.#worker ??= new Worker(new URL(import.meta.url), { resourceLimits }));
    const deadline = Date.now() + MAX_SECONDS * 1000;
    return new Promise((resolve) => {
      const finish = (faults: string[] | Promise<string[]>): void => {
        clearInterval(watch);
        worker.off('message', finish).off('error', abandon);
        resolve(faults);
      };
      const abandon = (why: unknown): void => finish(this.close().then(() => [`${fixture}: ${String(why)}`]));
      const watch = setInterval(() => {
        if (Date.now() > deadline) abandon('it hangs');
        else if (process.memoryUsage.rss() > MAX_PROCESS_MB * 2 ** 20) abandon('it takes too much memory');
      }, 100);
      worker.on('message', finish).on('error', abandon).postMessage([fixture, seed], []);
    });
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }
}

async function save(fixture: string, seed: number): Promise<string> {
  const folder = join(SAVED, `${fixture}-${seed}`);
  for (const { path, content } of await harmedFiles(fixture, seed)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Gives the number of kinds of fault found. One case of each kind is saved. */
async function fuzz(minutes: number, fixtures: string[]): Promise<number> {
  const sandbox = new Sandbox();
  const kinds = new Set<string>();
  const begun = Date.now();
  let cases = 0;
  for (; Date.now() < begun + minutes * 60_000; cases++) {
    const [fixture, seed] = [fixtures[cases % fixtures.length], begun + cases];
    for (const fault of await sandbox.run(fixture, seed)) {
      const kind = fault.replace(/^.*unexpected error/s, fixture).replace(/\d+/g, '');
      if (!kinds.has(kind)) console.log(`${await save(fixture, seed)}\n  ${fault}`);
      kinds.add(kind);
    }
  }
  await sandbox.close();
  console.log(`${cases} cases in ${Math.round((Date.now() - begun) / 1000)} s, ${kinds.size} kinds of fault`);
  return kinds.size;
}

async function replay(folder: string): Promise<number> {
  const faults = await faultsWith(filesAt(folder));
  console.log(faults.join('\n') || 'No fault');
  return faults.length;
}

if (isMainThread) {
  const [first = '5', ...parts] = process.argv.slice(2);
  const fixtures = FIXTURES.filter((name) => parts.length === 0 || parts.some((part) => name.includes(part)));
  if (!existsSync(first) && !(Number(first) > 0 && fixtures.length > 0)) {
    throw new Error("Give a saved case's folder, or minutes and then any parts of fixtures' names.");
  }
  const found = existsSync(first) ? await replay(first) : await fuzz(Number(first), fixtures);
  process.exitCode = found > 0 ? 1 : 0;
} else {
  parentPort?.on('message', ([fixture, seed]: [string, number]) => {
    void harmedFiles(fixture, seed)
      .then(faultsWith)
      .then((faults) => parentPort?.postMessage(faults, []));
  });
}
