import { expect, test } from 'vitest';
import { Job } from '../../core/io/job';
import { lampList } from '../../testing/built-files';
import { filesOf, scannedSession } from '../../testing/sessions';

const experts = (scales: number[]) =>
  filesOf(lampList(Object.fromEntries(scales.map((scale, at) => [`layers.0.experts.${at}.w`, [-scale, scale]]))));
const onlyCell = (session, statistic) => session.model(new Job(), statistic).sections[0].rows[0].cells[0];

test('a cell shows the most unusual expert by its figure, also past the strongest colour', async () => {
  const session = await scannedSession(experts([1, 9, 1, 500, 1, 1]));
  expect(onlyCell(session, 'std')).toMatchObject({ name: 'layers.0.experts.3.w', level: 1 });
});

test("B's NaN shows while comparing", async () => {
  const session = await scannedSession(experts([1, 2, 3]));
  await session.compareWith(new Job(), experts([1, NaN, 3]));
  await session.scan(new Job());
  expect(onlyCell(session, 'relative L2')).toMatchObject({ name: 'layers.0.experts.1.w', mark: 'nan' });
});
