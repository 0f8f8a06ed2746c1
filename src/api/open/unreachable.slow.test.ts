import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { safetensorsFile } from '../../testing/built-files';
import { corpusCases } from '../../testing/corpus';
import { filesAt, filesOf, inputFile, testPlatform } from '../../testing/sessions';
import { open } from './open';

const MOST_TRIES = 24;

/** What opening shows if the read of this number fails, and all others succeed. */
async function opened(files, failing = -1) {
  let reads = 0;
  const openFile = (file) => ({
    ...inputFile(file),
    async *stream(offset, length) {
      if (reads++ === failing) fail('unreachable', 'The server is away.', { file: file.path });
      yield* inputFile(file).stream(offset, length);
    },
  });
  try {
    const catalog = await open({ ...testPlatform(), openFile }, files, new Job());
    const checkpoint = await catalog.openFirst();
    const listing = {
      found: catalog.discovery.found.map(({ name, format }) => `${format.id} ${name}`),
      tensors: checkpoint?.all.map(({ tensor }) => [tensor.name, tensor.displayName, tensor.role, tensor.shape].join()),
      sideFiles: checkpoint && [...checkpoint.folder.files.keys(), ...checkpoint.folder.nested.keys()],
      problems: [...catalog.problems, ...(checkpoint?.problems ?? [])].map(({ message }) => message),
    };
    return { reads, listing };
  } catch (thrown) {
    return { reads, listing: { problems: [thrown.message] } };
  }
}

test.each(corpusCases())('a read that fails while $name opens is named, or changes nothing', async ({ dropped }) => {
  const files = dropped.flatMap((place) => filesAt(place));
  const { reads, listing } = await opened(files);
  for (let failing = reads - 1; failing >= 0; failing -= Math.ceil(reads / MOST_TRIES)) {
    const { listing: troubled } = await opened(files, failing);
    if (!troubled.problems.some((message) => message.includes('The server is away.')))
      expect(troubled).toEqual(listing);
  }
  expect(reads).toBeGreaterThan(0);
});

test("a pipeline's components open by themselves if its index cannot be read", async () => {
  const weights = safetensorsFile({ w: { dtype: 'U8', shape: [1], data: Uint8Array.of(1) } });
  const files = filesOf({ 'model_index.json': '{"unet": ["diffusers", "UNet"]}', 'unet/model.safetensors': weights });
  const denied = (file) => ({ ...inputFile(file), stream: () => fail('unreachable', 'Denied.', { file: file.path }) });
  const openFile = (file) => (file.path === 'model_index.json' ? denied(file) : inputFile(file));
  const catalog = await open({ ...testPlatform(), openFile }, files, new Job());
  expect(catalog.discovery.found.map(({ name }) => name)).toEqual(['unet/model.safetensors']);
  expect(catalog.problems.map(({ message }) => message)).toEqual(['Denied.']);
});
