import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { contentsOf, madeCase } from '../../testing/corpus';
import { filesAt, filesOf, testPlatform } from '../../testing/sessions';
import { open } from './open';

const bundle = contentsOf(madeCase('tf-v2-dtypes'));
const bundleAt = (prefix) =>
  Object.fromEntries(Object.entries(bundle).map(([name, bytes]) => [name.replace('model.ckpt', prefix), bytes]));
const orbaxAt = (folder) =>
  Object.fromEntries(
    filesAt(madeCase('orbax-bfloat16').dropped[0]).map(({ path, content }) => [
      path.replace(/^.*?\//, folder),
      readFileSync(content as string),
    ]),
  );
const uncommittedAt = (folder) => ({
  ...orbaxAt(folder),
  [`${folder}_CHECKPOINT_METADATA`]: '{"commit_timestamp_nsecs": null}',
});

async function opened(contents, folder?: string) {
  const refs = filesOf(contents).map((file) => ({ ...file, folder }));
  const { discovery, problems } = await open(testPlatform(), refs, new Job());
  return { names: discovery.found.map(({ name }) => name), problems };
}

const partAt = (folder) => bundleAt(`${folder}part-00000-of-00002`);

test.each([
  ['ckpt-3_temp_5c1d07be93a24f6d8e70b2a4c9f13d58/', partAt],
  ['ckpt-3_temp/', partAt],
  ['3.orbax-checkpoint-tmp-0/', orbaxAt],
  ['3/', uncommittedAt],
])('%s is an error alone, and a warning beside a good step', async (folder, filesIn) => {
  const said = (severity) => [{ severity, message: expect.stringMatching(`^${folder} is what .* save leaves`) }];
  expect(await opened(filesIn(folder))).toMatchObject({ names: [], problems: said('error') });
  expect(await opened(filesIn(''), `/runs/${folder.slice(0, -1)}`)).toMatchObject({
    names: [],
    problems: said('error'),
  });
  const beside = await opened({ ...filesIn(folder), ...bundleAt('ckpt-2') });
  expect(beside).toMatchObject({ names: ['ckpt-2'], problems: said('warning') });
});

test('a finished save may have a similar name, or no commit time', async () => {
  const files = { ...bundleAt('run_temp/model'), ...uncommittedAt('3/'), '3/commit_success.txt': 'Done' };
  expect(await opened(files)).toEqual({ names: ['3', 'run_temp/model'], problems: [] });
});
