import { expect, test } from 'vitest';
import { indices } from '../../core/collections';
import { Job } from '../../core/io/job';
import { safetensorsFile } from '../../testing/built-files';
import { filesOf, reportFrom, scannedSession } from '../../testing/sessions';

/** The array, its NaN, and the first of some ordinary values. */
const TYPES = {
  F32: [Uint32Array, 0x7fc00000, 0x3c000000],
  BF16: [Uint16Array, 0x7fc0, 0x3c00],
  F16: [Uint16Array, 0x7e00, 0x3000],
};

async function scanned(dtype, width, isNaNAt) {
  const [Bits, nan, ordinary] = TYPES[dtype];
  const data = Bits.from(indices(40 * width), (at) =>
    isNaNAt(Math.floor(at / width), at % width) ? nan : ordinary + (at % 97),
  );
  const file = safetensorsFile({ 'embed.weight': { dtype, shape: [40, width], data } });
  const session = await scannedSession(filesOf({ 'model.safetensors': file }));
  return { session, finding: (await reportFrom(session)).checkpoints[0].findings[0] };
}

test.each(
  Object.keys(TYPES).flatMap((dtype) => [
    [dtype, 12],
    [dtype, 2003],
  ]),
)('NaN that fills lines of %s, %i wide, is those lines', async (dtype, width) => {
  const rows = await scanned(dtype, width, (row) => row === 5 || row === 39);
  expect(rows.finding).toMatchObject({ kind: 'nan', severity: 'fault', axis: 0, indices: [5, 39] });
  expect(await rows.session.findCell(new Job(), 0, { channelsOf: 'nan' }, [5, 0], 1)).toEqual([39, 0]);
  expect((await scanned(dtype, width, (_, column) => column === 2)).finding).toMatchObject({ axis: 1, indices: [2] });
  const stray = await scanned(dtype, width, (row, column) => row === 5 || (row === 8 && column === 1));
  expect(stray.finding).toMatchObject({ indices: [5, 8], message: expect.stringContaining('NaN within rows 5') });
  const next = (from, step) => stray.session.findCell(new Job(), 0, { channelsOf: 'nan' }, from, step);
  expect([await next([5, 0], 1), await next([8, 1], 1), await next([8, 1], -1)]).toEqual([[8, 1], undefined, [5, 0]]);
  const column = await scanned(dtype, width, (row, at) => at === 2 || (row === 8 && at === 7));
  expect(await column.session.findCell(new Job(), 0, { channelsOf: 'nan' }, [0, 2], 1)).toEqual([8, 7]);
  // A few cells are gone through one by one.
  const { finding } = await scanned(dtype, width, (row, at) => row === 8 && at < 5);
  expect([finding.kind, finding.indices]).toEqual(['nan', undefined]);
});
