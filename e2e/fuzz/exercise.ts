import { sumOf } from '../../src/core/collections';
import { Job } from '../../src/core/job';
import { ProblemError, type Problem } from '../../src/core/problem';
import { reportFrom, scannedEngine, type TestEngine, type TestFile } from '../support/node-engine';

const MOST_BROWSED = 24;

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
    const engine = await scannedEngine(files);
    const { checkpoints, problems } = await reportFrom(engine);
    note([...problems, ...checkpoints.flatMap((checkpoint) => checkpoint.problems)]);
    const { checkpoint } = engine.overview();
    if (!checkpoint) return problems.length > 0 ? faults : ['The files were refused without a reason'];

    for (const [id, { shape }] of checkpoints[0].tensors.slice(0, MOST_BROWSED).entries()) {
      await browseTensor(engine, id, shape).catch(caught);
    }
    if (checkpoint.records) await browseRecords(engine).catch(caught);
    for (const { path, size } of checkpoint.files) {
      const { segments } = await engine.byteMap(new Job(), path);
      if (sumOf(segments, ({ length }) => length) !== size) faults.push(`The byte map does not tile ${path}`);
    }
    engine.health();
    engine.metadata(new Job(), [], 0, MOST_BROWSED);
    note(engine.overview().problems);
  } catch (thrown) {
    caught(thrown);
  }
  return faults;
}

/** Looks at the last corner, where a wrong size shows. */
async function browseTensor(engine: TestEngine, id: number, shape: readonly number[]): Promise<void> {
  engine.tensor(new Job(), id);
  await engine.slicePlaces(new Job(), id, 0, MOST_BROWSED);
  const size = shape.map((length, axis) => Math.min(length, axis < shape.length - 2 ? 1 : 4));
  const start = shape.map((length, axis) => length - size[axis]);
  const { reasons } = await engine.cells(new Job(), id, { start, size });
  const wrapped = reasons.find((reason) => reason.includes('unexpected error'));
  if (wrapped) throw new Error(wrapped);
}

async function browseRecords(engine: TestEngine): Promise<void> {
  for (const { number } of await engine.recordRows(new Job(), 0, MOST_BROWSED)) await engine.record(new Job(), number);
}
