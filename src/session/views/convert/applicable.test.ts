import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Job } from '../../../core/io/job';
import { lampList, safetensorsFile } from '../../../testing/built-files';
import { madeCase } from '../../../testing/corpus';
import { filesAt, filesOf, scannedSession } from '../../../testing/sessions';

async function offered(files) {
  const { applicable } = (await scannedSession(files)).convertMenu(new Job());
  return Object.keys(applicable).filter((key) => applicable[key]);
}

test('the dialog offers only the changes that can apply to the source', async () => {
  const ids = { dtype: 'I32', shape: [1], data: Int32Array.of(1) };
  expect(await offered(filesOf({ 'a.safetensors': safetensorsFile({ ids }) }))).toEqual([]);
  expect(await offered(filesOf(lampList({ 'module.w': [1] })))).toEqual(['tidyNames', 'floats']);
  expect(await offered(filesAt(madeCase('tf-v1-trained-adam').folder))).toEqual([
    'dropOptimizer',
    'portToPytorch',
    'floats',
    'permute',
  ]);
  expect(await offered(filesAt(join(madeCase('lora-plain').folder, 'base')))).toEqual([
    'merge',
    'floats',
    'permute',
    'hasConfig',
  ]);
});
