// Each command beside the plain tool that does the least possible: the first table of docs/performance.md.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from '@playwright/test';
import { COMMAND } from '../support/command';
import { input, python } from './inputs';
import { peakMegabytes } from './resources';
import { best, show } from './rounds';
import { timed, timedShell } from './timed';

type Contestant = () => Promise<number>;

async function hold(ours: Contestant, theirs: Contestant, max?: number): Promise<void> {
  const time = await best({ ours, theirs });
  show('times as long', time.ours / time.theirs, max ? { max } : {});
}

/** Empties the folder before each run, which is not timed. */
function writing(out: string, run: Contestant): Contestant {
  return () => {
    rmSync(out, { recursive: true, force: true });
    mkdirSync(out, { recursive: true });
    execFileSync('sync');
    return run();
  };
}

test('plain: check, beside dd', async () => {
  const [path] = await input('bfloat16-2-gib');
  await hold(timed(COMMAND, 'check', path), timedShell('dd if="$1" of=/dev/null bs=256K', path), 3.5);
  show('peak memory, MB', await peakMegabytes('check', path));
});

test('plain: check from a cold cache, beside dd', async () => {
  const [path] = await input('bfloat16-2-gib');
  const cold = (run: Contestant) => () => {
    execFileSync('dd', [`if=${path}`, 'iflag=nocache', 'count=0'], { stdio: 'ignore' });
    return run();
  };
  await hold(cold(timed(COMMAND, 'check', path)), cold(timedShell('dd if="$1" of=/dev/null bs=256K', path)));
});

test('plain: diff, beside cat', async () => {
  const [[a], [b]] = [await input('bfloat16-2-gib'), await input('bfloat16-2-gib-later')];
  await hold(timed(COMMAND, 'diff', a, b), timedShell('cat "$1" "$2"', a, b), 5);
});

test('plain: check --hash, beside openssl', async () => {
  const [path] = await input('bfloat16-2-gib');
  await hold(timed(COMMAND, 'check', '--hash', '--json', path), timedShell('openssl dgst -sha256 "$1"', path), 1.2);
});

test('plain: a cast to float16, beside cp and sync', async () => {
  const [[path], out] = [await input('bfloat16-2-gib'), test.info().outputPath('out')];
  const cast = timed(COMMAND, 'convert', path, '--cast', 'float16', '--to', 'safetensors', '--out', out);
  await hold(writing(out, cast), writing(out, timedShell('cp "$1" "$2" && sync', path, out)), 2.5);
  rmSync(out, { recursive: true });
});

test("plain: Megatron's ranks to a Hugging Face folder, beside cp and sync", async () => {
  const [folder, out] = [dirname((await input('megatron-2-gb'))[0]), test.info().outputPath('out')];
  const args = (to: string) => ['convert', folder, '--to', 'huggingface', '--out', to];
  await hold(
    writing(out, timed(COMMAND, ...args(out))),
    writing(out, timedShell('cp -r "$1" "$2" && sync', folder, out)),
    2,
  );
  show('peak memory, MB', await peakMegabytes(...args(join(out, 'again'))), { max: 400 });
  rmSync(out, { recursive: true });
});

test('plain: ls of 92,000 tensors in 163 shards, beside safetensors', async () => {
  const paths = await input('sparse-163-shards');
  const shards = paths.filter((path) => path.endsWith('.safetensors'));
  await hold(timed(COMMAND, 'ls', dirname(paths[0])), () => python('list_shapes', shards), 4);
});
