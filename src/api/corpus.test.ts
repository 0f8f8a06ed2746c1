import { describe, expect, test } from 'vitest';
import { corpusCases, mismatches } from '../testing/corpus';
import { filesAt, reportFrom, scannedSession } from '../testing/sessions';

describe.each([251, 2 ** 20])('read in chunks of %i bytes', (chunkBytes) => {
  test.each(corpusCases())('$name has the right report', async ({ dropped, expected }) => {
    const files = dropped.flatMap((place) => filesAt(place));
    const session = await scannedSession(files, { chunkBytes });
    expect(mismatches(await reportFrom(session), expected)).toEqual([]);
  });
});
