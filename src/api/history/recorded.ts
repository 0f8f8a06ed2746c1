// The loss and other metrics that a trainer left in or beside one checkpoint.
import { METRICS, type LogPoint, type Metric, type RunCurve } from '../../core/model/run-curves';
import { isJsonObject, objectOf, parsePythonJson } from '../../codecs/text/json';
import { readTextFile } from '../../codecs/text/text-file';
import { folderOf } from '../../core/io/paths';
import type { Metadata } from '../../core/model/metadata';
import { toProblem, warning, type Problem } from '../../core/model/problem';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';

/** The first of each is Trainer's. */
const KEYS: Record<Metric, string[]> = {
  loss: ['loss', 'train_loss', 'training_loss'],
  evalLoss: ['eval_loss', 'val_loss', 'validation_loss', 'valid_loss'],
  gradNorm: ['grad_norm'],
  learningRate: ['learning_rate', 'lr'],
};
const LAMP_SERIES: Partial<Record<string, Metric>> = { training: 'loss', validation: 'evalLoss' };
const LOSS_IN_NAME = /(?<![a-z])([a-z]+_)?loss[-_=]?(\d+\.\d+)/gi;
const LANGUAGE_MODEL = /(ForCausalLM|LMHeadModel|ForMaskedLM|ForConditionalGeneration)$/;

export type MetricValues = Partial<Record<Metric, number>>;

export interface Recorded {
  /** Those that the checkpoint itself states. */
  values: MetricValues;
  /** All that was logged up to then. */
  log: RunCurve[];
  /** How many tokens a language model chooses from. */
  vocabulary?: number;
  /** About a file that should have had the loss, and cannot be read. */
  problem?: Problem;
}

export async function recordedAt(step: number, checkpoint: OpenCheckpoint): Promise<Recorded> {
  const folder = folderOf(checkpoint.found.name);
  const path = `${folder}trainer_state.json`;
  // A config that cannot be read is already among the step's problems.
  const vocabulary = await jsonAt(checkpoint, `${folder}config.json`).then(vocabularyIn, () => undefined);
  try {
    const log = trainerLog(await jsonAt(checkpoint, path), path);
    return { vocabulary, ...(lampLog(step, checkpoint) ?? { log, values: ownValues(checkpoint, log) }) };
  } catch (thrown) {
    const { code, message } = toProblem(thrown, path);
    return { values: {}, log: [], problem: warning(code, `${message} Its loss is not shown.`, { file: path }) };
  }
}

async function jsonAt({ origin }: OpenCheckpoint, path: string): Promise<Metadata> {
  const source = origin.fileSet.finder().find(path);
  const value = source ? parsePythonJson(await withFiles([origin], () => readTextFile(source)), path) : null;
  return objectOf(value);
}

function vocabularyIn({ architectures, vocab_size: size }: Metadata): number | undefined {
  const names = Array.isArray(architectures) ? architectures : [];
  const predictsTokens = names.some((name) => typeof name === 'string' && LANGUAGE_MODEL.test(name));
  return predictsTokens && typeof size === 'number' && size > 1 ? size : undefined;
}

function trainerLog({ log_history: history }: Metadata, source: string): RunCurve[] {
  const rows = Array.isArray(history) ? history.filter(isJsonObject).filter(({ step }) => Number(step) >= 0) : [];
  const keys = [...new Set(rows.flatMap(Object.keys))];
  return METRICS.flatMap((metric) => {
    // With several evaluation sets, each has its name in the key.
    const named = metric === 'evalLoss' ? keys.find((key) => /^eval_.+_loss$/.test(key)) : undefined;
    const key = keys.includes(KEYS[metric][0]) ? KEYS[metric][0] : named;
    const logged =
      key === undefined ? [] : rows.filter((row) => key in row && (row[key] !== null || metric === 'loss'));
    const points = logged.map((row): LogPoint => [Number(row.step), Number(row[key ?? ''] ?? NaN)]);
    return points.length > 0 ? { metric, source, points } : [];
  });
}

function lampLog(step: number, { contents, found }: OpenCheckpoint): Pick<Recorded, 'values' | 'log'> | undefined {
  const all = contents.curves?.flatMap(({ series }) => series) ?? [];
  const own = all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
  if (own.length === 0) return undefined;
  const lastEpoch = Math.max(...own.map(({ points }) => points[points.length - 1][0]));
  // A file is numbered by the epoch that has ended or by the next. Any other number has no place on the curve.
  const shift = step - lastEpoch;
  const recorded: Pick<Recorded, 'values' | 'log'> = { values: {}, log: [] };
  for (const { name, points } of own) {
    const [metric, [epoch, value]] = [LAMP_SERIES[name], points[points.length - 1]];
    if (!metric) continue;
    if (epoch === lastEpoch) recorded.values[metric] = value;
    if (shift === 0 || shift === 1)
      recorded.log.push({ metric, source: found.name, points: points.map(([x, y]) => [x + shift, y]) });
  }
  return recorded;
}

function ownValues({ found, metadata, entries }: OpenCheckpoint, log: RunCurve[]): MetricValues {
  const values: MetricValues = {};
  if (log.length > 0) {
    // An evaluation may be many steps old, so it is taken from the log, by its step.
    for (const { metric, points } of log) if (metric !== 'evalLoss') values[metric] = points[points.length - 1][1];
    return values;
  }
  const metrics = objectOf(metadata.metrics);
  for (const metric of METRICS) {
    for (const name of KEYS[metric]) {
      const stats = entries.find(({ tensor }) => tensor.name === name)?.summary?.stats;
      const value = stats?.count === 1 ? (stats.mean ?? NaN) : (metadata[name] ?? metrics[name]);
      // Python writes a number that is not finite as a bare word.
      if (typeof value === 'number' || value === 'NaN' || value === 'Infinity') values[metric] ??= Number(value);
    }
  }
  for (const [, word = '', value] of found.name.matchAll(LOSS_IN_NAME))
    values[/^(val|eval|test)/i.test(word) ? 'evalLoss' : 'loss'] ??= Number(value);
  return values;
}
