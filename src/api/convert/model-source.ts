import type { Note } from '../../core/model/output';
import { fail } from '../../core/model/problem';
import { writesModel, type ConversionSource, type Offer } from './outputs';

/** For an output that is a model: the source under Transformers' names, with a config and a tokenizer. */
export async function asModels(source: ConversionSource, offer: Offer): Promise<[ConversionSource, Note[]]> {
  const { checkpoint, like, average = [] } = source;
  if (!checkpoint || !writesModel(offer, source)) {
    if (like) fail('bad-option', `A config from another model does nothing for this conversion to ${offer.title}.`);
    return [source, []];
  }
  const { huggingFaceModel } = await import('../layouts/hugging-face-model');
  const { model, notes } = await huggingFaceModel(checkpoint, like);
  const others = await Promise.all(average.map(async (other) => (await huggingFaceModel(other, like)).model));
  return [{ ...source, checkpoint: model, average: others }, notes];
}
