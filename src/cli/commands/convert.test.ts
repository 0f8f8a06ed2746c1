import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { limit } from '../../core/model/limits';
import { parseSize } from '../../core/text/typed';
import { madeCase } from '../../testing/corpus';
import { safetensors } from '../../testing/oversized-files';
import { runProgram } from '../program';

const inCase = (name: string, path: string) => join(madeCase(name).folder, path);
const [BASE, ADAPTER] = [inCase('lora-plain', 'base'), inCase('lora-plain', 'adapter')];
const LIGHTNING = inCase('pytorch-lightning-callbacks', 'last.ckpt');
const scratch = mkdtempSync(join(tmpdir(), 'convert-'));
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => void vi.restoreAllMocks());

async function run(...words: string[]) {
  let text = '';
  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, 'write').mockImplementation((chunk) => Boolean((text += String(chunk))));
  const status = await runProgram(words);
  vi.restoreAllMocks();
  return { status, text };
}

function folderWith(files: Record<string, string> = {}, copyOf?: string): string {
  const folder = mkdtempSync(join(scratch, 'f-'));
  if (copyOf) cpSync(copyOf, folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

async function converted(source: string, ...flags: string[]) {
  const out = folderWith();
  const { status, text } = await run('convert', source, '--to', 'huggingface', '--out', out, '--verify', ...flags);
  expect(status, text).toBe(0);
  const names = readdirSync(out, { recursive: true, encoding: 'utf8' });
  const read = (name: string) => readFileSync(join(out, name), 'utf8');
  return { out, text, read, names: names.filter((name) => statSync(join(out, name)).isFile()) };
}

function headerOf(path: string) {
  const bytes = readFileSync(path);
  return JSON.parse(bytes.toString('utf8', 8, 8 + bytes.readUint32LE(0)));
}

// The names are those of Transformers' utils/__init__.py and utils/hub.py, and of a Sentence Transformers model.
const SIDE_FILES = {
  'spiece.model': 'pieces',
  'processor_config.json': '{}',
  'tokenizer_config.json': '{}',
  'additional_chat_templates/tool_use.jinja': 'tools',
  'modules.json': '[{"path": ""}, {"path": "1_Pooling"}, {"path": "2_Dense"}, {"path": "../outside"}]',
  'sentence_bert_config.json': '{}',
  '1_Pooling/config.json': '{"pooling_mode_mean_tokens": true}',
};

test.each(['', 'model.safetensors'])('side files come along when "%s" in the folder is named', async (name) => {
  const source = folderWith({ ...SIDE_FILES, 'onnx/notes.txt': 'x' }, BASE);
  cpSync(join(ADAPTER, 'adapter_model.safetensors'), join(source, '2_Dense/model.safetensors'));
  const { read, text, names } = await converted(join(source, name));
  for (const [file, content] of Object.entries(SIDE_FILES)) expect(read(file)).toBe(content);
  expect(names).toContain('2_Dense/model.safetensors');
  expect(text).toContain(name ? 'Name the folder for all' : "Not copied from the source's folder: onnx/.");
});

test("a Trainer's ZeRO step takes the config above it", async () => {
  const side = { 'config.json': '{"hidden_size": 8}', 'tokenizer_config.json': '{}' };
  const { read } = await converted(folderWith(side, inCase('deepspeed-zero3', 'checkpoint')));
  for (const [name, text] of Object.entries(side)) expect(JSON.parse(read(name))).toEqual(JSON.parse(text));
});

test('a merge takes a tokenizer whole, from one source', async () => {
  const ofBase = {
    'tokenizer.json': '{"of": "base"}',
    'special_tokens_map.json': '{"eos_token": "<|end_of_text|>"}',
    'chat_template.jinja': 'base',
    'additional_chat_templates/rag.jinja': 'base',
  };
  const settings = { 'tokenizer_config.json': '{"eos_token": "<|im_end|>"}' };
  const base = folderWith(ofBase, BASE);
  const others = ['config.json', 'generation_config.json', 'model.safetensors'];
  const merged = (files) => converted(base, '--merge', folderWith(files, ADAPTER));

  const whole = await merged({ ...settings, 'tokenizer.json': '{"of": "adapter"}' });
  expect(whole.names.toSorted()).toEqual([...others, 'tokenizer.json', 'tokenizer_config.json']);
  expect(whole.read('tokenizer.json')).toContain('adapter');
  const partial = await merged(settings);
  expect(partial.names.toSorted()).toEqual([...others, ...Object.keys(ofBase)].toSorted());
  expect(partial.text).toContain('Not taken from the adapter');
});

test.each([
  ['convert', '--permute', '1,0', '3,2,0,1'],
  ['convert', '--cast', 'bf16', 'fp16'],
  ['ls', '--filter', 'a', 'b'],
  ['diff', '--tolerance', '1', '2'],
  ['check', '--checkpoint', 'a', 'b'],
])('%s refuses a second %s', async (command, flag, one, other) => {
  expect(await run(command, BASE, flag, one, flag, other)).toMatchObject({
    status: 2,
    text: expect.stringContaining(`${flag} takes one value`),
  });
});

test("only the metadata that is asked for leaves a trainer's checkpoint", async () => {
  const metadataOf = async (...flags: string[]) =>
    headerOf(join((await converted(LIGHTNING, ...flags)).out, 'model.safetensors'))['__metadata__'];
  expect(await metadataOf()).toEqual({ format: 'pt' });
  const kept = await metadataOf('--keep-metadata', 'epoch', '--keep-metadata', 'global_step');
  expect(Object.keys(kept)).toEqual(['format', 'epoch', 'global_step']);
  expect(await metadataOf('--keep-metadata', '*')).toHaveProperty('callbacks');
});

test('a release has spared norms, shards and checksums', async () => {
  const flags = '--cast bf16 --cast-except norm --cast-except lm_head --shard-size 8KB --checksums'.split(' ');
  const { out, names, read } = await converted(BASE, ...flags);
  const lines = names
    .filter((name) => name !== 'SHA256SUMS')
    .map(
      (name) =>
        `${createHash('sha256')
          .update(readFileSync(join(out, name)))
          .digest('hex')}  ${name}`,
    );
  expect(read('SHA256SUMS').split('\n').toSorted()).toEqual(['', ...lines].toSorted());
  const shards = Object.entries<string>(JSON.parse(read('model.safetensors.index.json')).weight_map);
  for (const [name, shard] of shards)
    expect(headerOf(join(out, shard))[name].dtype).toBe(/norm|lm_head/.test(name) ? 'F32' : 'BF16');
  expect(JSON.parse(read('config.json')).dtype).toBe('bfloat16');
});

// From Transformers' convert_file_size_to_int.
test.each([
  ['5GB', 5e9],
  ['200MB', 2e8],
  ['2GiB', 2 ** 31],
  ['3KiB', 3072],
])('a size of %s is %d bytes', (typed, bytes) => {
  expect(Math.round(parseSize(typed, 'Size') * 1e6)).toBe(bytes);
});

test.each([
  ['model.safetensors', [], ['model.safetensors']],
  ['pytorch_model.bin', [], ['pytorch_model.bin']],
  ['m.json', [], ['m.json', 'm.json.data']],
  ['m.ckpt', ['--to', 'tf-v1'], ['m.ckpt']],
  ['m.rec', [], ['m.idx', 'm.rec']],
  ['m.ckpt', [], []],
  ['m.safetensors', ['--to', 'huggingface'], []],
  ['m.safetensors', ['--shard-size', '8KB'], []],
])('--out %s with %j writes %j', async (name, flags, files) => {
  const out = folderWith();
  const { status } = await run('convert', BASE, '--out', join(out, name), ...flags);
  expect([status, readdirSync(out).toSorted()]).toEqual([files.length > 0 ? 0 : 2, files]);
});

test('the Fix line of check runs, also beside another model', async () => {
  const { out } = await converted(BASE, '--rename', '^=_orig_mod.', '--filter', '-lm_head');
  cpSync(ADAPTER, out, { recursive: true });
  const [, line = ''] = /Fix: tensorglass (.*) --out fixed\/\n/.exec((await run('check', out)).text) ?? [];
  const fixed = folderWith();
  const words = line.split(' ').map((word) => (word === 'BASE' ? BASE : word));
  expect(await run(...words, '--out', fixed)).toMatchObject({ status: 0 });
  expect(await run('diff', '--json', fixed, BASE)).toMatchObject({ status: 0 });
});

test.each(['tf-v1', 'lamp', 'recordio'])('too many tensors for %s are refused before they are listed', async (to) => {
  // Listing it would find that all its tensors have one name.
  const entry = '"t":{"dtype":"F32","shape":[0],"data_offsets":[0,0]}';
  const source = join(folderWith(), 'model.safetensors');
  writeFileSync(source, safetensors(`{${`${entry},`.repeat(limit('convertedTensors'))}${entry}}`));
  const out = folderWith();
  const { status, text } = await run('convert', source, '--to', to, '--out', out);
  expect([status, readdirSync(out)]).toEqual([2, []]);
  expect(text).toContain('past the limit of 500,000 tensors in one conversion');
  expect(limit('tensors')).toBe(2_000_000);
});

test('a merge into a base with wrapped names is refused for that cause, and works once they are repaired', async () => {
  const wrapped = (await converted(BASE, '--rename', '^=_orig_mod.')).out;
  const refused = await run('convert', wrapped, '--merge', ADAPTER, '--to', 'huggingface', '--dry-run');
  expect(refused.status).toBe(1);
  expect(refused.text).toMatch(/have a wrapper, as in "_orig_mod\..*with --repair first/);

  const repaired = (await converted(wrapped, '--repair')).out;
  const [merged, plain] = [await converted(repaired, '--merge', ADAPTER), await converted(BASE, '--merge', ADAPTER)];
  expect((await run('diff', merged.out, plain.out, '--tensors-only')).status).toBe(0);
});
