import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { folderWith, runCommand } from '../../testing/command';
import { safetensorsFile } from '../../testing/built-files';
import { filesOf, scannedSession } from '../../testing/sessions';
import { open } from '../library/node';

const read = (path) => readFileSync(join(import.meta.dirname, '../../../e2e/corpus', path));
const { size, ids, sentence } = JSON.parse(read('tokenizers/byte-level/expected.json'));
/** With no config.json, and no row for the last token. */
const LOOSE = {
  'tokenizer.json': read('tokenizers/byte-level/tokenizer.json'),
  'model.safetensors': safetensorsFile({
    'wte.weight': { dtype: 'F32', shape: [size - 1, 2], data: new Float32Array(2 * (size - 1)) },
  }),
};
const search = async (files, text) => (await open(folderWith(files))).checkpoints[0].findTokens(text);

test.each(Object.keys(ids))('%j is found first, under its id', async (text) => {
  expect((await search(LOOSE, text.normalize('NFD').replace('\n', '\\n'))).matches[0]).toMatchObject({
    id: ids[text][0],
    text,
  });
});

test('an id finds its token, and other spellings follow the exact one', async () => {
  expect((await search(LOOSE, String(ids['你好']))).matches[0].text).toBe('你好');
  expect((await search(LOOSE, 'café')).matches.map(({ text }) => text)).toEqual(['café', 'Café', ' café', 'cafés']);
});

test('the page shows an added token by its id alone', async () => {
  const session = await scannedSession(filesOf(LOOSE));
  expect(await session.findMetadata(new Job(), '<|tool|>', 9)).toMatchObject({
    total: 0,
    tokens: { matches: [{ id: ids['<|tool|>'][0] }], embedding: { name: 'wte.weight', axis: 0, rows: size - 1 } },
  });
});

test('the command cuts a sentence, and says which token has no row', async () => {
  const { out } = await runCommand('ls', folderWith(LOOSE), '--tokens', sentence.text);
  expect(out.match(/^ *\d+(?=  )/gm).map(Number)).toEqual(sentence.ids);
  expect(out).toMatch(/<\|tool\|> +none/);
  expect(out).toContain(`wte.weight[${sentence.ids[0]}]`);
});

test('tokenizer.model is enough', async () => {
  const { text, ids: right } = JSON.parse(read('families/mistral/expected.json')).probe;
  const files = Object.fromEntries(
    ['model.safetensors', 'tokenizer.model'].map((name) => [name, read(`families/mistral/model/${name}`)]),
  );
  const { cut, embedding } = await search(files, text);
  expect(cut.map(({ id }) => id)).toEqual(right.slice(1));
  expect(embedding.name).toBe('model.embed_tokens.weight');
});

test('a bare list is searched and cuts nothing, and no tokenizer is said to be none', async () => {
  const weights = { 'model.safetensors': LOOSE['model.safetensors'] };
  expect(await search({ ...weights, 'vocab.txt': '[PAD]\r\nplay\r\n##ing\r\n' }, 'ing')).toMatchObject({
    matches: [{ id: 2, text: '##ing' }],
    whyUncut: expect.stringContaining('vocab.txt does not say'),
  });
  await expect(search(weights, 'a')).rejects.toThrow('has no tokenizer');
});

test("Llama 3's tokenizer.model is a list in base64", async () => {
  const files = { 'model.safetensors': LOOSE['model.safetensors'], 'tokenizer.model': 'IQ== 0\nIGNhZsOp 1\n' };
  expect((await search(files, 'café')).matches).toEqual([{ id: 1, text: ' café', stored: 'IGNhZsOp' }]);
});
