// The loss that a trainer left in or beside its checkpoints.
import { isJsonObject, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import { folderOf } from '../../core/io/paths';
import { toProblem, warning, type Problem } from '../../core/model/problem';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';

const LOSS_KEYS = ['loss', 'train_loss', 'training_loss', 'val_loss', 'validation_loss'];
const LOSS_IN_NAME = /(?<![a-z])((?:[a-z]+_)?loss)[-_=]?(\d+\.\d+)/i;

export interface RecordedLoss {
  /** What the trainer calls it. */
  name: string;
  /** The last that was recorded when the step was saved. */
  value: number;
  /** All that was logged up to then, by step. */
  log?: [step: number, loss: number][];
}

/** A file that should have had it, and cannot be read, gives a warning. */
export async function lossOf(checkpoint: OpenCheckpoint): Promise<RecordedLoss | Problem | undefined> {
  const { found, origin, contents, metadata, entries } = checkpoint;
  const path = `${folderOf(found.name)}trainer_state.json`;
  try {
    const log = await withFiles([origin], () => trainerLog(checkpoint, path));
    if (log.length > 0) return { name: 'loss', value: log[log.length - 1][1], log };
  } catch (thrown) {
    const { code, message } = toProblem(thrown, path);
    return warning(code, `${message} Its loss is not shown.`, { file: path });
  }
  const series = contents.curves?.at(0)?.series.at(0);
  if (series) return { name: `${series.name} loss`, value: series.points[series.points.length - 1][1] };
  const metrics = isJsonObject(metadata.metrics) ? metadata.metrics : {};
  for (const name of LOSS_KEYS) {
    const stats = entries.find(({ tensor }) => tensor.name === name)?.summary?.stats;
    const value = stats?.count === 1 ? (stats.mean ?? NaN) : (metadata[name] ?? metrics[name]);
    // Python writes a loss that is not finite as a bare word.
    if (value === 'NaN' || value === 'Infinity') return { name, value: Number(value) };
    if (typeof value === 'number') return { name, value };
  }
  const written = LOSS_IN_NAME.exec(found.name);
  return written ? { name: written[1], value: Number(written[2]) } : undefined;
}

async function trainerLog({ origin }: OpenCheckpoint, path: string): Promise<[number, number][]> {
  const source = origin.fileSet.finder().find(path);
  const state = source ? parsePythonJson(await readTextFile(source), path) : null;
  const rows = isJsonObject(state) && Array.isArray(state.log_history) ? state.log_history.filter(isJsonObject) : [];
  return rows.flatMap(({ step, loss }) =>
    Number(step) >= 0 && loss !== undefined ? [[Number(step), Number(loss ?? NaN)]] : [],
  );
}
