import { sumOf } from '../../core/collections';
import { Job } from '../../core/io/job';
import { ProblemError, type Problem } from '../../core/model/problem';
import { reportFrom, scannedSession, type TestSession, type TestFile } from '../sessions';

const MAX_BROWSED = 24;

/** Does with the files what a user would. Gives every failure that is ours, and not a fault found in the files. */
export async function faultsWith(files: TestFile[]): Promise<string[]> {
  const faults: string[] = [];
  const note = (problems: Problem[]): void => {
    for (const { code, message } of problems) if (code === 'internal') faults.push(message);
  };
  const caught = (thrown: unknown): void => {
    if (thrown instanceof ProblemError) note([thrown.problem]);
    else faults.push(thrown instanceof Error ? String(thrown.stack) : String(thrown));
  };
  try {
    const session = await scannedSession(files);
    const { checkpoints, problems } = await reportFrom(session);
    note([...problems, ...checkpoints.flatMap((checkpoint) => checkpoint.problems)]);
    const { checkpoint } = session.overview();
    if (!checkpoint) return problems.length > 0 ? faults : ['The files were refused without a reason'];

    for (const [id, { shape }] of checkpoints[0].tensors.slice(0, MAX_BROWSED).entries()) {
      await browseTensor(session, id, shape).catch(caught);
    }
    if (checkpoint.records) await browseRecords(session).catch(caught);
    for (const { path, size } of checkpoint.files) {
      const { segments } = await session.byteMap(new Job(), path);
      if (sumOf(segments, ({ length }) => length) !== size) faults.push(`The byte map does not tile ${path}`);
    }
    session.health();
    session.metadata(new Job(), [], 0, MAX_BROWSED);
    note(session.overview().problems);
  } catch (thrown) {
    caught(thrown);
  }
  return faults;
}

/** Looks at the last corner, where a wrong size shows. */
async function browseTensor(session: TestSession, id: number, shape: readonly number[]): Promise<void> {
  session.tensor(new Job(), id);
  await session.slicePlaces(new Job(), id, 0, MAX_BROWSED);
  const size = shape.map((length, axis) => Math.min(length, axis < shape.length - 2 ? 1 : 4));
  const start = shape.map((length, axis) => length - size[axis]);
  await session.cells(new Job(), id, { start, size });
}

async function browseRecords(session: TestSession): Promise<void> {
  for (const { number } of await session.recordRows(new Job(), 0, MAX_BROWSED)) await session.record(new Job(), number);
  await session.checkDataset(new Job());
}
