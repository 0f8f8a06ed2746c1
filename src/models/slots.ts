// PyTorch's optimizers know their parameters only by number. A slot gets its parameter's name where that can be proved.
import { isJsonObject } from '../codecs/text/json';
import { groupBy } from '../core/collections';
import { sameShape, type Shape } from '../core/model/box';
import { kindOf } from '../core/model/dtype';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import type { Tensor } from '../core/model/tensor';
import { isLearnedRole, roleOf } from './roles';

const SLOT = /^(.*?)state\.(\d+)\.(\w+)$/;
/** Slots that have their parameter's shape. */
const FULL_SLOT = /^(exp_avg(_sq)?|momentum_buffer|square_avg|sum|exp_inf|acc_delta|ax)$/;

/** safetensors sorts its names. Transformers makes the modules of these families in this order. */
const DECODERS = new Set<MetadataValue | undefined>(['llama', 'mistral', 'qwen2']);
const DECODER_STACK = ['model.embed_tokens.', 'model.layers.', 'model.norm.', 'lm_head.'];
const DECODER_LAYER = [
  ...['q', 'k', 'v', 'o', 'gate', 'up', 'down'].map((name) => `.${name}_proj.`),
  '.input_',
  '.post_',
];

export function hasNumberedSlots(tensors: readonly Tensor[]): boolean {
  return tensors.some(({ name, role }) => role === 'optimizer' && SLOT.test(name));
}

export function parametersAmong(tensors: readonly Tensor[]): Tensor[] {
  return tensors.filter((one) => kindOf(one.dtype) === 'float' && !one.tiedTo && isLearnedRole(roleOf(one)));
}

/** Undefined for a model whose order is not known. */
export function inModuleOrder(parameters: Tensor[], config: Metadata | undefined): Tensor[] | undefined {
  const ranks = new Map(
    parameters.map((tensor) => {
      const layer = /^model\.layers\.(\d+)/.exec(tensor.name)?.[1];
      const within = layer === undefined ? 0 : DECODER_LAYER.findIndex((word) => tensor.name.includes(word));
      const stack = DECODER_STACK.findIndex((start) => tensor.name.startsWith(start));
      return [tensor, [stack, Number(layer ?? 0), within, Number(tensor.name.endsWith('bias'))]];
    }),
  );
  if (!DECODERS.has(config?.model_type) || [...ranks.values()].flat().includes(-1)) return undefined;
  return [...ranks].sort(([, a], [, b]) => a.map((rank, at) => rank - b[at]).find(Boolean) ?? 0).map(([one]) => one);
}

/** By stored name. Unless the parameters are `ordered` as the model made them, only a shape that is unique proves anything. */
export function slotNames(
  tensors: readonly Tensor[],
  metadata: Metadata,
  parameters: Tensor[],
  ordered: boolean,
): Map<string, string> {
  const slots = tensors.flatMap(({ name, shape, role }) => {
    const match = role === 'optimizer' ? SLOT.exec(name) : null;
    return match ? { name, shape, key: match[1], number: Number(match[2]), slot: match[3] } : [];
  });
  const names = new Map<string, string>();
  for (const [key, own] of groupBy(slots, ({ key }) => key)) {
    const shapes = new Map(own.flatMap(({ number, slot, shape }) => (FULL_SLOT.test(slot) ? [[number, shape]] : [])));
    const proven = groupsAt(metadata, key).flatMap(({ params, param_names: given }): [number, unknown][] => {
      const numbers = Array.isArray(params) ? params.map(Number) : [];
      if (Array.isArray(given)) return numbers.map((number, at) => [number, given[at]]);
      const known = numbers.flatMap((number) =>
        shapes.has(number) ? { number, shape: shapes.get(number) ?? [] } : [],
      );
      const wanted = known.map(({ shape }) => shape);
      return (ordered ? byOrder : byShape)(wanted, parameters).map((name, at) => [known[at].number, name]);
    });
    const claims = groupBy(proven, ([, name]) => name);
    const byNumber = new Map(proven.filter(([, name]) => claims.get(name)?.length === 1));
    for (const { name, number, slot } of own) {
      const parameter = byNumber.get(number);
      if (typeof parameter === 'string') names.set(name, `${key}state.${parameter}.${slot}`);
    }
  }
  return names;
}

function groupsAt(metadata: Metadata, key: string): Metadata[] {
  const groups = `${key}param_groups`
    .split('.')
    .reduce<MetadataValue | undefined>((value, name) => (Object(value) as Metadata)[name], metadata);
  return Array.isArray(groups) ? groups.filter(isJsonObject) : [];
}

function byShape(shapes: Shape[], parameters: Tensor[]): (string | undefined)[] {
  const alike = groupBy(parameters, ({ shape }) => String(shape));
  if (!shapes.every((shape) => alike.has(String(shape)))) return [];
  return shapes
    .map((shape) => alike.get(String(shape)) ?? [])
    .map((all) => (all.length === 1 ? all[0].name : undefined));
}

/** A group is some of the parameters, in the model's order or sorted by name. A name is proved if every fit agrees on it. */
function byOrder(shapes: Shape[], parameters: Tensor[]): (string | undefined)[] {
  if (!earliestFit(shapes, parameters)) return [];
  const sorted = parameters.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const fits = [parameters, sorted]
    .flatMap((order) => [earliestFit(shapes, order), earliestFit(shapes.toReversed(), order.toReversed())?.reverse()])
    .filter((fit) => fit !== undefined);
  return fits[0].map((name, at) => (fits.every((fit) => fit[at] === name) ? name : undefined));
}

function earliestFit(shapes: Shape[], order: Tensor[]): string[] | undefined {
  const names: string[] = [];
  for (const { name, shape } of order)
    if (names.length < shapes.length && sameShape(shape, shapes[names.length])) names.push(name);
  return names.length === shapes.length ? names : undefined;
}
