// An open adapter, held against an open base.
import { nameWithin } from '../../convert/root';
import { sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { storedBytes } from '../../core/model/tensor';
import { changeNorm } from '../../models/lora/change';
import { planMerge, type Merge } from '../../models/lora/merge';
import { isWhole, type Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import type { WeightChange } from '../report/schema';
import { loadingFindings } from '../scan/loading';
import { scanSome } from '../scan/scan';
import { scanTensor } from '../scan/scan-tensor';
import { adapterOf, alphasIn } from './adapter';
import type { RoundedWeight } from './rounding';

export interface OpenMerge extends Merge {
  /** The base's weights, by their names within the root. */
  entries: Map<string, Entry>;
}

/** Throws if the two do not fit. */
export async function mergeOf(base: OpenCheckpoint, checkpoint: OpenCheckpoint, root?: string): Promise<OpenMerge> {
  const refuse = (why: string): never =>
    fail(
      'unsupported',
      `${checkpoint.found.name} cannot be merged into ${base.found.name}: ${why}${/[.?]$/.test(why) ? '' : '.'}`,
    );
  if (base.folder.adapterConfig)
    refuse('that is an adapter, and no base. Give the base first, and merge the adapter into it');
  const adapter =
    adapterOf(checkpoint) ??
    refuse(
      checkpoint.folder.problems.at(0)?.message ??
        'it is no PEFT adapter. Give the folder that has adapter_model.safetensors and adapter_config.json, which has its alpha',
    );
  const damage = checkpoint.problems.find(({ severity }) => severity === 'error');
  if (damage ?? !checkpoint.entries.every(isWhole)) refuse(`it is not whole. ${damage?.message ?? ''}`.trim());

  const entries = new Map<string, Entry>();
  for (const entry of base.weights) {
    const name = nameWithin(entry.tensor.name, root);
    if (name !== undefined) entries.set(name, entry);
  }
  const undecoded = base.weights.some(({ partOf }) => partOf);
  if (undecoded) refuse(`the base cannot be dequantized. ${base.quantizationProblems.at(0)?.message ?? ''}`.trim());
  const tensors = new Map([...entries].map(([name, { tensor }]) => [name, tensor]));
  const { config } = base.folder;
  const architecture = base.components.find(({ prefix }) => prefix === '')?.architecture;
  if (adapter.refusal) refuse(adapter.refusal);
  const refuseMisfit = (why: string): never => {
    const wrapped = loadingFindings(base).find(({ kind, fix }) => kind === 'wrapped-names' && fix);
    if (!wrapped || root !== undefined) return refuse(why);
    return refuse(
      `the base's names have a wrapper, as in "${wrapped.tensor}". Convert it with --repair first, and merge into the result`,
    );
  };
  const alphas = await alphasIn(adapter, checkpoint);
  const merge = planMerge(adapter, alphas, { tensors, config, architecture }, refuseMisfit);
  return { ...merge, entries };
}

/** How much each weight changes, with the rounding of those in `rounded`. It scans the adapter and those weights, if that is not yet done. */
export async function weightChanges(
  base: OpenCheckpoint,
  adapter: OpenCheckpoint,
  root: string | undefined,
  job: Job,
  rounded: RoundedWeight[] = [],
): Promise<WeightChange[]> {
  const entriesOf = ({ weights, entries }: OpenMerge): Map<unknown, Entry> => {
    const touched = new Set([...weights.values()].map(({ before }) => before));
    return new Map(
      [...entries.values()].flatMap((entry) => (touched.has(entry.tensor) ? [[entry.tensor, entry]] : [])),
    );
  };
  await scanSome(adapter, adapter.entries, job);
  await scanSome(base, [...entriesOf(await mergeOf(base, adapter, root)).values()], job);
  const merge = await mergeOf(base, adapter, root);
  const scanned = entriesOf(merge);
  const byFactor = new Map(rounded.map((weight) => [weight.factor.name, weight]));
  job.expect(sumOf(merge.weights.values(), ({ start }) => storedBytes(start)));
  return withUnchangedFiles([base.origin, adapter.origin], async () => {
    const changes: WeightChange[] = [];
    for (const [name, weight] of merge.weights) {
      const entry = scanned.get(weight.before);
      const norm = entry && isWhole(entry) ? await changeNorm(weight, job) : undefined;
      let ratio = entry && norm !== undefined ? norm / (await normOf(entry, job)) : NaN;
      const rounding = weight.update && ratio > 0 ? await byFactor.get(weight.update.a.name)?.measure() : undefined;
      if (rounding && rounding.intended > 0) ratio *= Math.sqrt(rounding.written / rounding.intended);
      const { rank, alpha, scale } = weight.update ?? {};
      changes.push({
        name,
        rank,
        alpha,
        scale,
        relativeL2: Number.isFinite(ratio) ? ratio : null,
        ...(!Number.isFinite(norm ?? 0) && { nonFinite: true }),
      });
    }
    return changes;
  });
}

async function normOf(entry: Entry, job: Job): Promise<number> {
  // A part of a stored tensor has only the stats of the whole.
  const { summary } = entry === entry.stored ? entry : await scanTensor(entry.tensor, job);
  if (!summary) return NaN;
  const { count, nan, posInf, negInf, mean, std } = summary.stats;
  return nan + posInf + negInf > 0 ? NaN : Math.sqrt(count) * Math.hypot(mean ?? NaN, std ?? NaN);
}
