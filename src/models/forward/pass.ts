// One pass of a model over some tokens, half a layer at a time. Only the residual stream is kept from one to the next.
import { indices } from '../../core/collections';
import { add, type Activations } from './activations';
import { latentAttention, softmaxAttention } from './attention';
import { deltaNet } from './delta-net';
import { mlp } from './mlp';
import { hasWeight, type Layer, type Model } from './model';
import { normalized } from './norms';

export async function embed({ weights, computation }: Model, ids: number[]): Promise<Activations> {
  const stream = await weights.rows('token_embd.weight', ids);
  const { embeddingScale = 1 } = computation;
  for (let at = 0; at < stream.values.length; at++) stream.values[at] *= embeddingScale;
  if (weights.has('position_embd.weight'))
    add(stream, (await weights.rows('position_embd.weight', indices(ids.length))).values);
  return stream;
}

export async function addAttention(model: Model, index: number, stream: Activations): Promise<void> {
  const layer = { model, prefix: `blk.${index}.` };
  const block = model.computation.attention(index);
  const input = await normalized(layer, 'attn_norm', stream);
  const output =
    block.kind === 'softmax'
      ? softmaxAttention(layer, block, input)
      : block.kind === 'latent'
        ? latentAttention(layer, block, input)
        : deltaNet(layer, block, input);
  await addOutput(layer, 'post_attention_norm', await output, stream);
}

export async function addMlp(model: Model, index: number, stream: Activations): Promise<void> {
  const layer = { model, prefix: `blk.${index}.` };
  const input = await normalized(layer, hasWeight(layer, 'ffn_norm') ? 'ffn_norm' : 'post_attention_norm', stream);
  await addOutput(layer, 'post_ffw_norm', await mlp(layer, input), stream);
}

async function addOutput(layer: Layer, norm: string, output: Activations, stream: Activations): Promise<void> {
  add(stream, (layer.model.computation.normsOutputs ? await normalized(layer, norm, output) : output).values);
}

/** Gives the logits of a range of the vocabulary. Those of all of it would be the largest thing in a pass. */
export async function headOf(
  model: Model,
  stream: Activations,
): Promise<(start: number, end: number) => Promise<Activations>> {
  const input = await normalized({ model, prefix: '' }, 'output_norm', stream);
  const { logitCap: cap } = model.computation;
  return async (start, end) => {
    const [logits] = await model.weights.multiply([{ name: 'output', rows: [start, end], input }]);
    return cap ? { ...logits, values: logits.values.map((logit) => cap * Math.tanh(logit / cap)) } : logits;
  };
}
