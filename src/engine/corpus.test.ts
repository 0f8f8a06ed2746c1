import { describe, expect, test } from 'vitest';
import { corpusCases, mismatches } from '../../e2e/support/corpus';
import { filesAt, reportFrom, scannedEngine } from '../../e2e/support/node-engine';

describe.each([251, 2 ** 20])('read in chunks of %i bytes', (chunkBytes) => {
  test.each(corpusCases())('$name has the right report', async ({ dropped, expected }) => {
    const files = dropped.flatMap((place) => filesAt(place));
    const engine = await scannedEngine(files, { chunkBytes });
    expect(mismatches(await reportFrom(engine), expected)).toEqual([]);
  });
});
