// Runs one model or two in step, half a layer at a time, and keeps only stats.
import { Distance, sizeOf } from '../../analysis/probe/distance';
import { PredictionDifference, Predictions } from '../../analysis/probe/predictions';
import { indices, sumOf } from '../../core/collections';
import type { Job } from '../../core/io/job';
import type { LayerDifference } from '../../core/model/probe-report';
import { rowsOf, type Activations } from '../../models/forward/activations';
import { addAttention, addMlp, embed, headOf } from '../../models/forward/pass';
import type { ReadyModel } from './model';

/** How many logits are held at a time. */
const LOGITS = 2 ** 20;

export interface Pass {
  model: ReadyModel;
  vocabulary: number;
  stream: Activations;
  layerRms: number[];
  layerMax: number[];
  predictions: Predictions;
}

export interface Measures {
  passes: Pass[];
  /** These are for two models. The first two need them to have one width. */
  embedding?: number;
  layers: LayerDifference[];
  predictions: PredictionDifference;
}

export async function measure(models: ReadyModel[], ids: number[], job: Job): Promise<Measures> {
  job.expect(sumOf(models, ({ stored, headBytes }) => headBytes + sumOf(stored, ({ bytes }) => bytes)));
  const passes: Pass[] = [];
  for (const model of models) {
    const [vocabulary] = model.weights.shapeOf('output.weight');
    const predictions = new Predictions(ids.slice(1));
    passes.push({ model, vocabulary, stream: await embed(model, ids), layerRms: [], layerMax: [], predictions });
  }
  const distance = ([a, b]: Pass[]): number | undefined =>
    b?.stream.width === a.stream.width ? new Distance().add(a.stream.values, b.stream.values).relativeL2 : undefined;
  const embedding = distance(passes);

  const layers: LayerDifference[] = [];
  for (const layer of indices(Math.max(...models.map((model) => model.layers)))) {
    const running = passes.filter(({ model }) => layer < model.layers);
    const run = async (half: typeof addMlp): Promise<number | undefined> => {
      for (const { model, stream, layerRms, layerMax } of running) {
        await half(model, layer, stream);
        const { rms, max } = sizeOf(stream.values);
        [layerRms[layer], layerMax[layer]] = [rms, Math.max(max, layerMax[layer] ?? 0)];
        await job.step(model.stored[layer].bytes / 2);
      }
      return distance(running);
    };
    const [afterAttention, relativeL2] = [await run(addAttention), await run(addMlp)];
    if (afterAttention !== undefined && relativeL2 !== undefined) layers.push({ afterAttention, relativeL2 });
  }
  return { passes, embedding, layers, predictions: await predict(passes, ids.length - 1, job) };
}

/** The last token predicts nothing that the text could confirm, so `positions` leaves it out. */
async function predict(passes: Pass[], positions: number, job: Job): Promise<PredictionDifference> {
  const difference = new PredictionDifference(positions);
  const heads = await Promise.all(passes.map(({ model, stream }) => headOf(model, rowsOf(stream, indices(positions)))));
  const step = Math.ceil(LOGITS / positions);
  for (let start = 0; passes.some(({ vocabulary }) => start < vocabulary); start += step) {
    const logits: Activations[] = [];
    for (const [at, { model, vocabulary, predictions }] of passes.entries()) {
      if (start >= vocabulary) continue;
      const own = await heads[at](start, Math.min(vocabulary, start + step));
      predictions.add(own, start);
      logits.push(own);
      await job.step((model.headBytes * own.width) / vocabulary);
    }
    if (logits.length === 2) difference.add(logits[0], logits[1]);
  }
  return difference;
}
