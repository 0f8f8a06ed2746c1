// The MLP of a layer: one for all tokens, or the experts that a router chooses for each.
import { groupBy, indices, sumOf } from '../../core/collections';
import type { Mlp, Routing } from '../architectures/computation';
import { ACTIVATE, rowOf, rowsOf, sigmoid, split, zeros, type Activations } from './activations';
import { softmax } from './attention';
import { hasWeight, project, type Layer } from './model';

/** Makes gpt-oss's gate close to GELU. */
const GATE_SLOPE = 1.702;

interface Work {
  input: Activations;
  expert?: number;
}

export async function mlp(layer: Layer, input: Activations): Promise<Activations> {
  const { routing } = layer.model.computation;
  if (!routing || !hasWeight(layer, 'ffn_gate_inp')) return (await feedForward(layer, '', [{ input }]))[0];
  const [logits] = await project(layer, input, 'ffn_gate_inp');
  const biasName = `${layer.prefix}exp_probs_b.bias`;
  const bias = layer.model.weights.has(biasName) ? await layer.model.weights.values(biasName) : undefined;
  const choices = indices(input.tokens).flatMap((token) =>
    route(Float64Array.from(rowOf(logits, token)), routing, bias).map((choice) => ({ token, ...choice })),
  );
  // An expert that no token goes to is never read.
  const byExpert = [...groupBy(choices, ({ expert }) => expert)].sort(([a], [b]) => a - b);
  const work = byExpert.map(([expert, own]) => ({
    expert,
    input: rowsOf(
      input,
      own.map(({ token }) => token),
    ),
  }));
  const outputs = await feedForward(layer, '_exps', work);
  const [sum] = hasWeight(layer, 'ffn_up_shexp')
    ? await feedForward(layer, '_shexp', [{ input }])
    : [zeros(input.tokens, input.width)];
  for (const [index, [, own]] of byExpert.entries())
    for (const [row, { token, weight }] of own.entries()) {
      const [to, from] = [rowOf(sum, token), rowOf(outputs[index], row)];
      for (let at = 0; at < to.length; at++) to[at] += weight * from[at];
    }
  return sum;
}

/** `bias` counts for which experts are chosen, and not for their weights. */
function route(logits: Float64Array, routing: Routing, bias?: Float32Array): { expert: number; weight: number }[] {
  const { used, groups, normalizes, scale } = routing;
  const scores = routing.scores === 'sigmoid' ? logits.map(sigmoid) : logits;
  if (routing.scores === 'softmax') softmax(scores);
  const ranks = scores.map((score, expert) => score + (bias?.[expert] ?? 0));
  // NaN scores cannot be ranked, so the NaN is passed on to the output.
  if (ranks.some(Number.isNaN)) return [{ expert: 0, weight: NaN }];
  let ranked = indices(scores.length).sort((a, b) => ranks[b] - ranks[a]);
  if (groups) {
    const groupOf = (expert: number): number => Math.floor((expert * groups.count) / scores.length);
    const worthOf = (experts: number[]): number => sumOf(experts.slice(0, 2), (expert) => ranks[expert]);
    const best = [...groupBy(ranked, groupOf)].sort(([, a], [, b]) => worthOf(b) - worthOf(a)).slice(0, groups.used);
    ranked = ranked.filter((expert) => best.some(([group]) => group === groupOf(expert)));
  }
  const chosen = ranked.slice(0, used);
  const total = normalizes ? sumOf(chosen, (expert) => scores[expert]) + 1e-20 : 1;
  return chosen.map((expert) => ({ expert, weight: (scale * scores[expert]) / total }));
}

/** `ending` tells the layer's own weights from its experts'. */
async function feedForward(layer: Layer, ending: string, work: Work[]): Promise<Activations[]> {
  const { model, prefix } = layer;
  const block = model.computation.mlp;
  const parts = hasWeight(layer, `ffn_gate${ending}`) ? ['gate', 'up'] : ['up'];
  const nameOf = (part: string): string => `${prefix}ffn_${part}${ending}`;
  const first = await model.weights.multiply(
    work.flatMap((one) => parts.map((part) => ({ ...one, name: nameOf(part) }))),
  );
  const inner = work.map((_, at) => activated(block, first.slice(at * parts.length, (at + 1) * parts.length)));
  return model.weights.multiply(work.map(({ expert }, at) => ({ name: nameOf('down'), expert, input: inner[at] })));
}

function activated(block: Mlp, parts: Activations[]): Activations {
  const [first] = parts;
  if (block.kind === 'plain') return { ...first, values: first.values.map(ACTIVATE[block.activation]) };
  // Where one weight gives both, gpt-oss interleaves them, and Phi 3 has two halves.
  const run = block.kind === 'clamped' ? 1 : first.width / 2;
  const [gate, { values: up }] = parts.length === 2 ? parts : split(first, run, run);
  const { values } = gate;
  if (block.kind === 'clamped')
    for (let at = 0; at < values.length; at++) {
      const held = Math.min(values[at], block.limit);
      values[at] = held * sigmoid(GATE_SLOPE * held) * (Math.max(-block.limit, Math.min(up[at], block.limit)) + 1);
    }
  else {
    const activate = ACTIVATE[block.activation];
    for (let at = 0; at < values.length; at++) values[at] = activate(values[at]) * up[at];
  }
  return gate;
}
