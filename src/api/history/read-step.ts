// One step's stats, and its change from the step before. Only two steps are ever open.
import { fillsChannels } from '../../analysis/findings/channels';
import { areComparable, type Difference } from '../../analysis/comparison/difference';
import type { TensorAtStep } from '../../analysis/history/series';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { sameShape } from '../../core/model/box';
import { roleOf } from '../../models/roles';
import { pairBytes } from '../compare/compare-entries';
import { comparesInOnePass } from '../compare/comparison';
import { measurePairs, type Pair } from '../compare/pair';
import { isScannable, isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withFiles } from '../open/origin';
import { valueFindings } from '../scan/findings';
import { listTensors, scanSome } from '../scan/scan';
import { shownName } from '../table/row';

export async function readStep(
  now: OpenCheckpoint,
  before: OpenCheckpoint | undefined,
  job: Job,
): Promise<[name: string, TensorAtStep][]> {
  // With no tensor to read, this walks any records and takes up any saved scans.
  await scanSome(now, [], job);
  const changes = before ? await scanAgainst(now, before, job) : undefined;
  await scanSome(now, now.all, job);
  return now.weights.map((entry) => [entry.tensor.name, tensorAtStep(entry, changes?.get(entry))]);
}

async function scanAgainst(
  now: OpenCheckpoint,
  before: OpenCheckpoint,
  job: Job,
): Promise<Map<Entry, Difference | undefined>> {
  await listTensors(before, job);
  const earlier = new Map(before.weights.map((entry) => [entry.tensor.name, entry]));
  const pairs = now.weights.flatMap((b): Pair[] => {
    const a = earlier.get(b.tensor.name);
    const fits = a && sameShape(a.tensor.shape, b.tensor.shape) && areComparable(a.tensor.dtype, b.tensor.dtype);
    return fits && [a, b].every((side) => isWhole(side) && isScannable(side)) ? [{ a, b }] : [];
  });
  job.expect(sumOf(pairs, ({ a, b }) => pairBytes(a, b)));
  const inOnePass = pairs.filter(({ a, b }) => !b.scanned && comparesInOnePass(a, b));
  await scanSome(now, now.all, job, {
    baseline: { checkpoint: before, pairs: new Map(inOnePass.map((pair) => [pair.b, pair])) },
  });
  const left = pairs.filter(({ difference }) => !difference);
  if (left.length > 0)
    await scanSome(
      before,
      left.map(({ a }) => a),
      job,
    );
  await withFiles([now.origin, before.origin], () => measurePairs(left, [now, before], job));
  return new Map(pairs.map(({ b, difference }) => [b, difference]));
}

function tensorAtStep(entry: Entry, difference: Difference | undefined): TensorAtStep {
  const { tensor, summary } = entry;
  const unreadable = !isWhole(entry) || !entry.scanned;
  const [stats, spread] = unreadable ? [] : [summary?.stats, summary?.spread];
  const { outliers, nanChannels } = entry.scan?.oddLines ?? {};
  const findings = valueFindings(entry).filter(({ normalFor }) => !normalFor);
  const hasOutliers = findings.some(({ kind }) => kind === 'outlier' || kind === 'outlier-channel');
  return {
    label: shownName(entry),
    shape: tensor.shape,
    dtype: tensor.dtype,
    role: roleOf(tensor),
    stats,
    spread: spread && { range: spread.range, sketch: spread.sketch, quantiles: spread.quantiles },
    unreadable,
    nonFinite: findings.flatMap(({ kind }) => (kind === 'nan' || kind === 'inf' ? kind : [])),
    outliers: hasOutliers ? (outliers ?? { axis: 0, indices: [], ratio: 0 }) : undefined,
    nanChannels: stats && fillsChannels(tensor.shape, stats, nanChannels) ? nanChannels : undefined,
    change: difference && { relativeL2: difference.relativeL2, identical: difference.likeness === 'identical' },
  };
}
