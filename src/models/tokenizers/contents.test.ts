import { expect, test } from 'vitest';
import { memorySource } from '../../core/io/byte-source';
import { encodeText } from '../../core/io/bytes';
import { templatesOf } from '../settings/tokenizer';
import { factsOfFiles } from '../tokenizer-facts';
import { readVocabulary } from '../vocabulary';
import { chatTemplates } from './contents';
import { readTokenizer } from './tokenizer';

const contentsOf = (files) => new Map(Object.entries(files));
const named = (...names: string[]) => names.map((name) => ({ name, template: `old ${name}` }));

test("a .jinja file replaces all of tokenizer_config.json's templates, as in Transformers", () => {
  const files = { 'tokenizer_config.json': { chat_template: named('default', 'rag') }, 'chat_template.jinja': 'new' };
  expect([...chatTemplates(contentsOf(files))]).toEqual([['default', 'new']]);
});

test('a comparison sees a change in either of two templates', () => {
  const templates = (ofTokenizer: string, ofProcessor: string) =>
    templatesOf(
      contentsOf({
        'tokenizer_config.json': { chat_template: ofTokenizer },
        'chat_template.json': { chat_template: ofProcessor },
      }),
      {},
    );
  expect(templates('a', 'a')).toEqual({ default: 'a' });
  expect(templates('b', 'a')).not.toEqual(templates('a', 'a'));
  expect(templates('a', 'b')).not.toEqual(templates('a', 'a'));
});

test('a check finds the default among named templates', () => {
  const files = { 'vocab.json': { a: 0 }, 'tokenizer_config.json': { chat_template: named('rag', 'default') } };
  expect(factsOfFiles(contentsOf(files)).template).toBe('old default');
});

test("every reader takes tokenizer_config.json's text for an added token", async () => {
  const files = {
    'tokenizer.json': { model: { vocab: { a: 0 } }, added_tokens: [{ id: 1, content: '<reserved>' }] },
    'tokenizer_config.json': { added_tokens_decoder: { 1: { content: '<think>' } } },
  };
  const sources = new Map(
    Object.entries(files).map(([name, json]) => [name, memorySource(name, encodeText(JSON.stringify(json)))]),
  );
  expect((await readTokenizer({}, sources)).tokens[1]).toBe('<think>');
  expect((await readVocabulary({}, (name) => sources.get(name))).tokens.get(1)).toBe('<think>');
  expect(factsOfFiles(contentsOf(files)).added).toEqual([{ id: 1, text: '<think>' }]);
});
