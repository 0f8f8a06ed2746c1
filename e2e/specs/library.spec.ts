// The built package, as a project that has it installed sees it.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { build, preview } from 'vite';
import { lampList } from '../../src/testing/built-files';
import { madeCase } from '../../src/testing/corpus';
import { ended, start } from '../support/command';
import { sparseLamp, writeFiles } from '../support/disk-files';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const MANUAL = readFileSync(join(CHECKOUT, 'docs/library.md'), 'utf8');
const examples = (kind: string) =>
  [...MANUAL.matchAll(new RegExp(`^\`\`\`${kind}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
const library = () => import(pathToFileURL(join(CHECKOUT, 'launcher/library.js')).href);

/** The folders that the manual's examples open. */
const FOLDERS = {
  diverged: 'safetensors-diverged',
  images: 'recordio-images-jpeg',
  'step-100': 'safetensors-step-100',
  'step-200': 'safetensors-step-200',
  'tf-v1': 'tf-v1-sharded',
};

function project(files: Record<string, string>) {
  const root = test.info().outputPath();
  writeFiles({ ...files, 'package.json': '{ "type": "module" }' });
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(CHECKOUT, join(root, 'node_modules/tensorglass'));
  for (const [folder, name] of Object.entries(FOLDERS))
    cpSync(madeCase(name).folder, join(root, folder), { recursive: true });
  return root;
}

for (const [index, code] of examples('js').entries()) {
  test(`the manual's example ${index + 1} prints what it says`, async () => {
    const result = await ended(start(process.execPath, ['example.js'], { cwd: project({ 'example.js': code }) }));
    const promised = [...code.matchAll(/^\/\/ (.*\n)/gm)].map(([, line]) => line).join('');
    expect(result).toEqual({ status: 0, stderr: '', stdout: promised });
  });
}

test("the declarations accept the manual's examples, and refuse a mistake", async () => {
  const sources = Object.fromEntries(examples('js').map((code, index) => [`example-${index}.ts`, code]));
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', target: 'es2023', types: [] };
  const mistake = "import { scan } from 'tensorglass';\nawait scan('model.pt');";
  const cwd = project({ ...sources, 'mistake.ts': mistake, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  const { stdout } = await ended(start(process.execPath, [join(CHECKOUT, 'node_modules/typescript/bin/tsc')], { cwd }));
  expect(stdout.match(/^\S+: error TS\d+/gm)).toEqual(['mistake.ts(2,12): error TS2345']);
});

test("the manual's example for a page works once it is bundled", async ({ page }) => {
  const html = '<input type="file" multiple><output></output><script type="module" src="./main.js"></script>';
  const root = project({ 'index.html': html, 'main.js': examples('js page')[0] });
  await build({ root, configFile: false, logLevel: 'error' });
  const server = await preview({ root, configFile: false, logLevel: 'error', preview: { host: '127.0.0.1', port: 0 } });
  try {
    await page.goto(server.resolvedUrls!.local[0]);
    await page.locator('input').setInputFiles(join(root, 'diverged/model.safetensors'));
    await expect(page.locator('output')).toHaveText('29 tensors, 5 findings');
  } finally {
    await server.close();
  }
});

for (const name of [
  'lamp-all-dtypes',
  'tf-v1-sharded',
  'numpy-fortran-order',
  'pytorch-dcp-2d',
  'recordio-sagemaker-dense',
]) {
  test(`${name} reads as its own library says, whole and in boxes @slow`, async () => {
    const { dropped, expected } = madeCase(name);
    const [checkpoint] = (await (await library()).open(dropped)).checkpoints;
    const tensors = [...expected.tensors, ...(expected.records?.stacked ?? [])];
    expect(tensors.length).toBeGreaterThan(0);
    for (const { name, dtype, shape, sha256, stats } of tensors) {
      const tensor = checkpoint.tensor(name);
      const all = await tensor.read();
      if (dtype.endsWith('float16')) expect(Math.max(...all.filter(Number.isFinite))).toBe(stats!.max);
      else expect(createHash('sha256').update(all).digest('hex'), name).toBe(sha256);
      if (shape.length !== 2 || all.length !== shape[0] * shape[1] || shape.includes(0)) continue;
      const lastColumn = await tensor.read({ start: [0, shape[1] - 1], size: [shape[0], 1] });
      expect(lastColumn).toEqual(all.filter((_, at) => (at + 1) % shape[1] === 0));
    }
  });
}

test('a value that is missing, outside the tensor or from a changed file is never given', async () => {
  const { open } = await library();
  const [lacking] = (await open(madeCase('lamp-missing-blob').dropped)).checkpoints;
  await expect(lacking.tensors[0].read()).rejects.toMatchObject({ problem: { code: 'missing-file' } });
  await expect(open('absent.pt')).rejects.toThrow('absent.pt does not exist');

  const [descriptor, blob] = writeFiles(lampList({ w: [1, 2] }));
  const [tensor] = (await open(descriptor)).checkpoints[0].tensors;
  await expect(tensor.read({ start: [1], size: [2] })).rejects.toThrow('is not within "w" [2]');
  writeFileSync(blob, Float32Array.of(5, 6, 7));
  await expect(tensor.read()).rejects.toMatchObject({ problem: { code: 'file-changed' } });
  await expect(tensor.stream().next()).rejects.toMatchObject({ problem: { code: 'file-changed' } });
});

test('a signal stops a scan and a stream of any size', async () => {
  const { open, scan } = await library();
  const [checkpoint] = (await open(sparseLamp({ a: { dims: [2 ** 38] }, b: { dims: [2 ** 38] } }))).checkpoints;
  const stopping = new AbortController();
  const { signal } = stopping;
  const stream = checkpoint.tensor('a').stream(undefined, { signal });
  expect((await stream.next()).value).toBeInstanceOf(Float32Array);
  await expect(scan(checkpoint, { signal, onProgress: () => stopping.abort(new Error('enough')) })).rejects.toThrow(
    'enough',
  );
  await expect(stream.next()).rejects.toThrow('enough');
  await expect(open('.', { signal })).rejects.toThrow('enough');
  await expect(checkpoint.tensor('a').read()).rejects.toThrow('Use stream()');
});

test('convert packs images, plans without writing, and refuses an option that it does not know', async () => {
  const { convert } = await library();
  writeFiles({ 'pets/a.jpg': Buffer.from('ffd8ffe0', 'hex') });
  const [source, out] = [{ images: test.info().outputPath('pets') }, test.info().outputPath('out')];
  expect(await convert(source, { to: 'recordio', out, dryRun: true })).toMatchObject({ written: false });
  await expect(convert(source, { to: 'recordio', out, nmae: 'a' })).rejects.toThrow('no option "nmae"');
  await expect(convert('pets', { to: 'recordio', out })).rejects.toThrow('that open() gave');
  expect(await convert(source, { to: 'recordio', out })).toMatchObject({ written: true });
  expect(readFileSync(join(out, 'images.lst'), 'utf8')).toBe('0\t0.000000\ta.jpg\n');
});
