// Says how much of an adapter's update is left in the weights as they are written.
import type { TensorPlan } from '../../convert/plan';
import { groupBy, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { bytesOf } from '../../core/model/dtype';
import type { Note } from '../../core/model/output';
import { ignoreBadData } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { measureRounding, type Rounding } from '../../models/lora/rounding';
import { FLOAT_TYPES, type FloatType } from '../../models/recipes/cast';
import { recipesIn } from '../../models/recipes/recipe';
import type { Sources } from '../scheduler/sources';

/** Keeping less of the update than this is a loss. */
const POOR_SHARE = 0.9;
const MAX_SAMPLED_WEIGHTS = 32;

/** An updated weight that is written in a 16-bit type. */
export interface RoundedWeight {
  name: string;
  type: FloatType;
  /** The update's A. */
  factor: Tensor;
  /** Undefined for a damaged weight. */
  measure(): Promise<Rounding | undefined>;
}

/** A conversion is planned many times over. This has the last result for each update's A. */
const measured = new WeakMap<Tensor, { base: Tensor; type: FloatType; rounding: Rounding }>();

export function roundedWeights(written: TensorPlan['written'], sources: Sources): RoundedWeight[] {
  return written.flatMap(({ source: { name, slices }, recipe }) => {
    const steps = recipesIn(recipe);
    const sum = steps.find((step) => step.kind === 'add-adapter');
    const cast = steps.find((step) => step.kind === 'cast');
    const type = FLOAT_TYPES.find((one) => one === cast?.to && bytesOf(one) < 4);
    if (!sum || !type || slices.some(({ fault }) => fault)) return [];
    const [base, factor] = sum.inputs.map((input) => sources.build(input));
    const measure = async (): Promise<Rounding | undefined> => {
      const known = measured.get(factor);
      if (known?.base === base && known.type === type) return known.rounding;
      // The scan that precedes every conversion reports damage.
      const rounding = await measureRounding(base, sources.build(sum), type).catch(ignoreBadData);
      if (rounding) measured.set(factor, { base, type, rounding });
      return rounding;
    };
    return { name, type, factor, measure };
  });
}

export async function roundingNotes(weights: RoundedWeight[], job: Job): Promise<Note[]> {
  const notes: Note[] = [];
  for (const [type, own] of groupBy(weights, (weight) => weight.type)) {
    const samples: Rounding[] = [];
    const count = Math.min(own.length, MAX_SAMPLED_WEIGHTS);
    for (let at = 0; at < count; at++) {
      const sample = await own[Math.floor((at * own.length) / count)].measure();
      if (sample) samples.push(sample);
      await job.step();
    }
    const ratio = (part: keyof Rounding, whole: keyof Rounding): number =>
      sumOf(samples, (one) => one[part]) / sumOf(samples, (one) => one[whole]);
    const share = Math.max(0, 1 - ratio('lost', 'intended'));
    if (Number.isNaN(share) || samples.every(({ intended }) => intended === 0)) continue;
    const percent = (part: number): string => `${Math.round(100 * part)}%`;
    const message = `About ${percent(share)} of the adapter's update survives rounding to ${type}. In a sample, ${percent(ratio('unchanged', 'count'))} of the values do not change.`;
    const tensors = own.map(({ name }) => name);
    const remedy = { label: 'Cast to float32', options: { cast: 'float32' } };
    notes.push(
      share < POOR_SHARE
        ? { kind: 'loss', message: `${message} Cast to float32 to keep the whole update.`, tensors, remedy }
        : { kind: 'info', message, tensors },
    );
  }
  return notes;
}
