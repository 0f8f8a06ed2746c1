// The right answer of each repair is the model as Transformers saved it, before it was broken here.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { lampList } from '../../testing/built-files';
import { madeCase } from '../../testing/corpus';
import { convert, open } from '../library/node';

const BASE = join(madeCase('lora-plain').folder, 'base');
const ADAPTER = join(madeCase('lora-plain').folder, 'adapter');
const scratch = mkdtempSync(join(tmpdir(), 'repair-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const first = async (path: string) => (await open(path)).checkpoints[0];
const configOf = (folder: string) => JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
const losses = ({ notes }) => notes.filter(({ kind }) => kind === 'loss');
const prefixed = (replacement: string) => ({ rename: [{ pattern: '^', replacement }] });

async function written(source: string, options = {}, config?: object) {
  const out = mkdtempSync(join(scratch, 'out-'));
  const report = await convert(await first(source), { to: 'huggingface', out, verify: true, ...options });
  if (config) writeFileSync(join(out, 'config.json'), JSON.stringify({ ...configOf(out), ...config }));
  return { out, report };
}

async function valuesOf(folder: string) {
  const { tensors } = await first(folder);
  return Object.fromEntries(await Promise.all(tensors.map(async (tensor) => [tensor.name, await tensor.read()])));
}

test.each([
  [BASE, '_orig_mod.'],
  [BASE, 'module._orig_mod.'],
  [ADAPTER, '_orig_mod.'],
])('wrapped names are a loss, and are repaired', async (source, prefix) => {
  const broken = await written(source, prefixed(prefix));
  expect(losses(broken.report)).toMatchObject([{ message: expect.stringContaining('Add --repair') }]);
  const { out, report } = await written(broken.out, { repair: true });
  expect(losses(report)).toEqual([]);
  expect(await valuesOf(out)).toEqual(await valuesOf(source));
});

test('names are repaired and filled within a root', async () => {
  const broken = await written(BASE, { ...prefixed('state_dict._orig_mod.'), filter: '-lm_head' });
  const { out } = await written(broken.out, { root: 'state_dict', repair: true, fillFrom: await first(BASE) });
  expect(await valuesOf(out)).toEqual(await valuesOf(BASE));
});

test('a head with its own values is untied', async () => {
  const broken = await written(BASE, {}, { tie_word_embeddings: true });
  expect(losses((await written(broken.out)).report)).toMatchObject([{ tensors: ['lm_head.weight'] }]);
  const { out, report } = await written(broken.out, { repair: true });
  expect([losses(report), configOf(out)]).toEqual([[], configOf(BASE)]);
});

test('a repair or a fill that finds nothing to do says so', async () => {
  const { report } = await written(BASE, { repair: true, fillFrom: await first(BASE) });
  expect(report.notes.map(({ kind, message }) => `${kind} ${message}`).join()).toMatch(
    /warning Nothing is filled.*warning Nothing is repaired/,
  );
});

test.each([{}, prefixed('_orig_mod.'), { rename: [{ pattern: '^model\\.', replacement: '' }] }])(
  'what a filter leaves out is a loss, and is filled from a base spelled as %j',
  async (spelling) => {
    const broken = await written(BASE, { filter: '-lm_head -up_proj' });
    expect(losses(broken.report)[0].tensors).toHaveLength(3);
    const { out, report } = await written(broken.out, { fillFrom: await first((await written(BASE, spelling)).out) });
    expect(losses(report)).toEqual([]);
    expect(await valuesOf(out)).toEqual(await valuesOf(BASE));
  },
);

test("a tied base gives its embedding for the head, as that is the head's values", async () => {
  const tied = await written(BASE, { filter: '-lm_head' }, { tie_word_embeddings: true });
  const { out } = await written((await written(BASE, { filter: '-lm_head' })).out, { fillFrom: await first(tied.out) });
  expect((await valuesOf(out))['lm_head.weight']).toEqual((await valuesOf(BASE))['model.embed_tokens.weight']);
});

test.each([
  [{ filter: '-lm_head' }, 'also lacks "lm_head.weight"'],
  [{ permute: '1,0', permuteNames: 'lm_head' }, 'has shape [24, 40], but the model needs [40, 24]'],
])('a base made with %j is refused', async (options, message) => {
  const [broken, base] = [await written(BASE, { filter: '-lm_head' }), await written(BASE, options)];
  await expect(written(broken.out, { fillFrom: await first(base.out) })).rejects.toThrow(message);
});

test('a tokenizer that outgrows the embedding is a loss', async () => {
  const { out } = await written(BASE);
  writeFileSync(join(out, 'vocab.json'), '{"last": 40}');
  expect(losses((await written(out)).report)[0].message).toContain('1 token past the 40 rows');
});

test('a lamp checkpoint is filled by its like layers', async () => {
  const lamp = async (change: object) => {
    const names = [0, 1, 2, 3, 4].flatMap((layer) => [`layers.${layer}.w`, `layers.${layer}.b`]);
    const all = Object.entries({ ...Object.fromEntries(names.map((name, at) => [name, [at, 1]])), ...change });
    const folder = mkdtempSync(join(scratch, 'lamp-'));
    for (const [name, content] of Object.entries(lampList(Object.fromEntries(all.filter(([, values]) => values)))))
      writeFileSync(join(folder, name), content);
    return folder;
  };
  const [whole, broken] = [await lamp({}), await lamp({ 'layers.2.b': undefined })];
  const filled = async (base: string) => written(broken, { to: 'lamp', fillFrom: await first(base) });
  const { out } = await filled(whole);
  expect(await valuesOf(out)).toEqual(await valuesOf(whole));
  // lamp loads by position.
  expect(Object.keys(await valuesOf(out))).toEqual(Object.keys(await valuesOf(whole)));
  await expect(filled(await lamp({ 'layers.2.b': [1] }))).rejects.toThrow('has shape [1]');
});
