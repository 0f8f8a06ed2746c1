import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { memorySource } from '../../core/io/byte-source';
import { readableToken } from './readable';
import { readTokenizer, type Tokenizer } from './tokenizer';

const FAMILIES = join(import.meta.dirname, '../../../e2e/corpus/families');
const NAMES = readdirSync(FAMILIES).filter((name) => !name.includes('.'));

function caseOf(family: string): { text: string; ids: number[] } {
  const expected = readFileSync(join(FAMILIES, family, 'expected.json'), 'utf8');
  return (JSON.parse(expected) as { probe: { text: string; ids: number[] } }).probe;
}

function tokenizerOf(family: string, without = ''): Promise<Tokenizer> {
  const folder = join(FAMILIES, family, 'model');
  const names = readdirSync(folder).filter((name) => name !== without);
  return readTokenizer({}, new Map(names.map((name) => [name, memorySource(name, readFileSync(join(folder, name)))])));
}

describe('a tokenizer', () => {
  it.each(NAMES)('of %s gives the ids that Transformers does', async (family) => {
    const { text, ids } = caseOf(family);
    expect((await tokenizerOf(family)).encode(text)).toEqual(ids);
  });

  it.each(['mistral', 'gemma3'])('of %s gives them from tokenizer.model alone', async (family) => {
    const { text, ids } = caseOf(family);
    expect((await tokenizerOf(family, 'tokenizer.json')).encode(text)).toEqual(ids);
  });

  it.each(['llama3', 'gemma3'])('of %s spells tokens as people read them', async (family) => {
    const tokenizer = await tokenizerOf(family);
    const tokens = tokenizer.encode('The red buoy.\n海', { bare: true }).map((id) => tokenizer.read(id));
    expect(tokens.join('')).toBe('The red buoy.\n<0xE6><0xB5><0xB7>');
  });

  it('keeps the whole characters of a token that ends inside one', () => {
    expect(readableToken('ĠÃ¤æµ', true)).toBe(' ä<0xE6><0xB5>');
  });
});
