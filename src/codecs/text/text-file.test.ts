import { expect, test } from 'vitest';
import { decodeText } from '../../core/io/bytes';
import { lampList } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';

const lamp = lampList({ w: [1, 2] });
const [sharded, pytorch, v1, v2, records] = [
  'safetensors-sharded',
  'pytorch-sharded',
  'tf-v1-training-folder',
  'tf-v2-training-folder',
  'recordio-images-jpeg',
].map((name) => contentsOf(madeCase(name)));
const named = (files, ending) => [Object.keys(files).find((name) => name.endsWith(ending)), files];
const JSON_FILES = [named(lamp, 'list'), named(sharded, 'index.json'), named(pytorch, 'index.json')];

async function messagesWith(name, files, alter) {
  const text = typeof files[name] === 'string' ? files[name] : decodeText(files[name]);
  const report = await reportFrom(await scannedSession(filesOf({ ...files, [name]: alter(text) })));
  return [...report.problems, ...(report.checkpoints.at(0)?.problems ?? [])].map(({ message }) => message);
}

test.each([
  ...JSON_FILES,
  named(v1, 'checkpoint'),
  named(v2, 'checkpoint'),
  named(records, '.idx'),
  named(records, '.lst'),
])('%s in UTF-16 without a mark is refused for that reason', async (name, files) => {
  for (const alter of [(text) => Buffer.from(text, 'utf16le'), (text) => Buffer.from(text, 'utf16le').swap16()]) {
    expect(await messagesWith(name, files, alter)).toEqual([
      `${name} is not read: every other byte is zero, as in UTF-16 without a byte order mark. Save it as UTF-8.`,
    ]);
  }
});

test.each(JSON_FILES)('a comment in %s is named as the fault', async (name, files) => {
  for (const [line, alter] of [
    [1, (text) => `// Step 3, the "best"\n${text}`],
    [1, (text) => `\ufeff# one\r\n# two\r\n${text}`],
    [2, (text) => `\n/* ${'a long notice\n'.repeat(100)} */${text}`],
    [1, (text) => text.replace(/,/, ', /* later */').replaceAll('\n', '')],
  ]) {
    expect(await messagesWith(name, files, alter)).toEqual([
      `${name} has a comment at line ${String(line)}, and JSON allows none. Remove it.`,
    ]);
  }
});

test.each(JSON_FILES.slice(1))('%s is called damaged whatever comes before its JSON', async (name, files) => {
  expect(await messagesWith(name, files, (text) => `\`\`\`json\n${text}`)).toEqual([
    expect.stringContaining(`${name} is damaged or cut short: it is not valid JSON`),
  ]);
});
