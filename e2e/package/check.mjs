// Installs the last commit outside the checkout, from `npm pack` and from a git URL, and runs each install.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const MAX_PACKED_BYTES = 4.5e6;
const SHARDS = ['model-00001-of-00003.gguf', 'model-00002-of-00003.gguf', 'model-00003-of-00003.gguf'];

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'tensorglass-package-'));
// As in a user's shell, which has neither `npm run`'s settings nor this checkout's tools.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name)),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.endsWith('node_modules/.bin'))
  .join(':');

function run(command, args, cwd = scratch) {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

async function fetched(url, init) {
  const response = await fetch(url, init);
  assert.ok(response.ok, `${url} gave ${response.status}`);
  return response;
}

async function installAndRun(name, ...spec) {
  const prefix = join(scratch, name);
  run('npm', ['install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', ...spec]);
  const command = join(prefix, 'bin/tensorglass');
  assert.equal(
    run(command, ['--version']).trim(),
    JSON.parse(readFileSync(join(scratch, 'clone/package.json'))).version,
  );
  assert.match(run(command, ['--help']), /^Usage: tensorglass/);

  assert.match(run(command, ['ls', 'model']), /GGUF · 3 files/);
  const { ok, checkpoints } = JSON.parse(run(command, ['check', 'probe/original', '--json']));
  assert.deepEqual([ok, checkpoints[0].scanned], [true, true]);
  run(command, ['convert', 'model', '--to', 'safetensors', '--out', join(prefix, 'converted'), '--verify']);
  assert.match(run(command, ['diff', 'model', join(prefix, 'converted')]), /^All \d+ tensors/m);

  const probed = spawnSync(command, ['probe', 'probe/original', 'probe/converted'], { cwd: scratch, env });
  assert.equal(probed.status, 1);
  assert.match(String(probed.stdout), /first diverge in the attention of layer 2/);

  // A global install is a project whose folder is lib.
  const script = `import { open, scan } from 'tensorglass';
    const { checkpoints } = await open(${JSON.stringify(join(scratch, 'model'))});
    console.log((await scan(checkpoints[0])).tensors.every(({ stats }) => stats));`;
  assert.equal(run(process.execPath, ['--input-type=module', '--eval', script], join(prefix, 'lib')), 'true\n');
  const installed = join(prefix, 'lib/node_modules/tensorglass');
  const { exports } = JSON.parse(readFileSync(join(installed, 'package.json')));
  for (const file of Object.values(exports['.']).flatMap(Object.values))
    assert.ok(existsSync(join(installed, file)), file);

  const child = spawn(command, ['--no-open', `model/${SHARDS[1]}`], {
    cwd: scratch,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [address] = /http:\S+/.exec(await once(child.stdout, 'data'));
    const [, script] = /<script[^>]* src="(.+?)"/.exec(await (await fetched(address)).text());
    await fetched(new URL(script, address), { method: 'HEAD' });
    const licences = await (await fetched(new URL('licenses.md', address))).text();
    for (const bundled of ['react', 'hash-wasm', 'ggml']) assert.ok(licences.includes(`## ${bundled} `), bundled);
    const { files } = await (await fetched(new URL('files/', address))).json();
    assert.deepEqual(files.map(({ path }) => path).sort(), SHARDS);
    const start = await fetched(new URL(`files/${SHARDS[0]}`, address), { headers: { range: 'bytes=0-3' } });
    assert.equal(await start.text(), 'GGUF');
  } finally {
    child.kill();
  }
  console.log(`The install from ${name} runs.`);
}

try {
  const clone = join(scratch, 'clone');
  run('git', ['clone', '--quiet', checkout, clone]);
  cpSync(join(checkout, 'e2e/corpus/made/gguf-split'), join(scratch, 'model'), { recursive: true });
  cpSync(join(checkout, 'public/samples/probe'), join(scratch, 'probe'), { recursive: true });
  await installAndRun('git', '--install-links', `git+${pathToFileURL(clone).href}`);

  // The install from git has shown that the tools can be fetched, so this one borrows them.
  symlinkSync(join(checkout, 'node_modules'), join(clone, 'node_modules'));
  const [{ filename, size, files }] = JSON.parse(run('npm', ['pack', '--json'], clone));
  const unrecognized = files.filter(
    ({ path }) => !/^(dist\/|launcher\/|library\/|package\.json$|README\.md$|LICENSE$)/.test(path),
  );
  assert.deepEqual(unrecognized, []);
  assert.ok(size < MAX_PACKED_BYTES, `The package has ${size} bytes`);
  console.log(`The package has ${files.length} files and ${size} bytes.`);
  await installAndRun('pack', join(clone, filename));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
