import { mkdtempSync, openAsBlob, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { open } from '../../api/open/open';
import { Job } from '../../core/io/job';
import { safetensorsFile } from '../../testing/built-files';
import { browserPlatform } from './platform';

const stepWith = (name) => safetensorsFile({ [name]: { dtype: 'U8', shape: [2], data: new Uint8Array(2) } });

test('a step that is overwritten after the drop is not listed as it was', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tensorglass-steps-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = [];
  for (const path of ['step-1.safetensors', 'step-2.safetensors']) {
    writeFileSync(join(folder, path), stepWith('old'));
    files.push({ path, file: await openAsBlob(join(folder, path)) });
  }
  const catalog = await open(browserPlatform(), files, new Job());
  expect((await catalog.openFirst()).found.name).toBe('step-2.safetensors');
  writeFileSync(join(folder, files[0].path), stepWith('a newer tensor'));
  utimesSync(join(folder, files[0].path), 1, 1);
  await expect(catalog.require(0)).rejects.toThrow('step-1.safetensors was changed');
});
