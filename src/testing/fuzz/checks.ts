// What must hold for damaged copies of the corpus's files. The quick tests and the slow ones differ in their seeds.
import { expect, test } from 'vitest';
import { madeCase } from '../corpus';
import { openSession, reportFrom, scannedSession } from '../sessions';
import { faultsWith } from './exercise';
import { cleanFiles, corruptedFiles, FIXTURES, harmedFiles } from './harm';

export function testDamagedFixtures(seeds: number[]): void {
  test.each(FIXTURES)('%s, harmed behind its checksums, is listed or refused', async (fixture) => {
    for (const seed of seeds) expect([seed, await faultsWith(await harmedFiles(fixture, seed))]).toEqual([seed, []]);
  });

  test.each(FIXTURES)('%s, cut or corrupted anywhere, is explained', async (fixture) => {
    for (const seed of seeds) expect([seed, await faultsWith(corruptedFiles(fixture, seed))]).toEqual([seed, []]);
  });

  const isWholeV1 = (fixture: string): boolean => {
    const { format, outcome } = madeCase(fixture).expected;
    return format === 'tf-v1' && outcome === 'ok';
  };

  // The format has a checksum over every block.
  test.each(FIXTURES.filter(isWholeV1))('%s, cut or corrupted anywhere, gives no wrong value', async (fixture) => {
    const right = madeCase(fixture).expected.tensors.map(({ sha256 }) => sha256);
    const [latest] = (await reportFrom(await openSession(cleanFiles(fixture)))).checkpoints;
    for (const seed of seeds) {
      const { checkpoints, problems } = await reportFrom(await scannedSession(corruptedFiles(fixture, seed)));
      const found = checkpoints.find(({ name }) => name === latest.name);
      if (!found) expect(problems, `seed ${seed}`).not.toEqual([]);
      for (const { sha256 } of found?.tensors ?? []) expect([undefined, ...right], `seed ${seed}`).toContain(sha256);
    }
  });

  const archives = FIXTURES.filter((fixture) => fixture.startsWith('archive-'));

  test.each(archives)('%s, cut or corrupted anywhere, passes off no earlier step as the latest', async (fixture) => {
    const [, ...earlier] = (await reportFrom(await openSession(cleanFiles(fixture)))).checkpoints;
    for (const seed of seeds) {
      const { checkpoint, problems } = (await scannedSession(corruptedFiles(fixture, seed))).overview();
      if (!earlier.some(({ name }) => name === checkpoint?.name)) continue;
      expect(
        problems.map(({ severity }) => severity),
        `seed ${seed}`,
      ).toContain('error');
    }
  });
}
