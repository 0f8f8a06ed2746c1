import type { AdapterDescription, ModelDescription } from '../../core/model/description';
import { counted, roughCount } from '../../core/text/humanize';
import { describeModel } from '../../models/describe';
import { describeAdapter } from '../../models/lora/adapter';
import { adapterOf } from '../lora/adapter';
import type { OpenCheckpoint } from './open-checkpoint';

/** A walk through records can add tensors. A scan changes none of this. */
const described = new WeakMap<OpenCheckpoint, { tensors: number; model?: ModelDescription }>();

export function modelOf(checkpoint: OpenCheckpoint): ModelDescription | undefined {
  const { entries, folder, metadata } = checkpoint;
  const known = described.get(checkpoint);
  if (known?.tensors === entries.length) return known.model;
  const seen = describeModel(
    checkpoint.weights.map(({ tensor }) => tensor),
    folder,
    metadata,
  );
  const isCounted = !checkpoint.weights.some(({ partOf }) => partOf === 'undecoded');
  const model = seen && (isCounted ? seen : uncounted(seen));
  const adapter = adapterOf(checkpoint);
  if (model && adapter) model.adapter = describeAdapter(adapter);
  described.set(checkpoint, { tensors: entries.length, model });
  return model;
}

function uncounted({ architecture, layers, components }: ModelDescription): ModelDescription {
  const parts = components?.map(({ name, ...part }) => ({
    name,
    architecture: part.architecture,
    layers: part.layers,
  }));
  return { architecture, layers, precision: 'quantized', components: parts };
}

/** Such as "Llama · 8.03 B parameters · 32 layers · bfloat16". */
export function modelFacts({
  architecture,
  parameters,
  layers,
  precision,
  components,
  adapter,
}: ModelDescription): string[] {
  return [
    ...(adapter ? adapterFacts(adapter) : []),
    // The header has little room, and the report has the whole name.
    architecture?.replace(/(?<=.)(For(CausalLM|ConditionalGeneration)|LMHeadModel)$/, ''),
    parameters === undefined ? undefined : `${roughCount(parameters)} ${parameters === 1 ? 'parameter' : 'parameters'}`,
    layers === undefined ? components && counted(components.length, 'component') : counted(layers, 'layer'),
    precision,
  ].filter((fact) => fact !== undefined);
}

function adapterFacts({ method, ranks, alphas }: AdapterDescription): string[] {
  const span = (name: string, values: number[]): string[] =>
    values.length === 0 ? [] : [`${name} ${values[0]}${values.length > 1 ? ` to ${values.at(-1)}` : ''}`];
  return [`${method} adapter`, ...span('rank', ranks), ...span('alpha', alphas)];
}
