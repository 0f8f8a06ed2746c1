// Finds the repeated layers of a model, from its names and shapes alone.
import { groupBy, remembered, sumOf } from '../core/collections';
import { shapeText, volume } from '../core/model/box';
import type { Tensor } from '../core/model/tensor';
import { numberRanges } from './fold-names';

type Named = Pick<Tensor, 'name' | 'displayName' | 'shape'>;

/** The tensors that play one part in each layer, such as every `q_proj.weight`. */
export interface Kind {
  /** What the names have in common, with `*` for the layer and `{0-7}` for the experts. */
  label: string;
  /** What comes before the layer's number. Absent for a tensor that is in no layer. */
  stack?: string;
  /** By layer: positions in the list that was given. There are several where a layer has experts. */
  members: Map<number, number[]>;
}

/** As in `layers.3.mlp`. */
const WHOLE_NUMBER = /(?<=^|[./])\d+(?=[./])/g;
const FIRST_WHOLE_NUMBER = new RegExp(WHOLE_NUMBER.source);
/** As in `dense_3/kernel` or `h3/attn`. In the last part, as in `w1`, a number is no layer's. */
const TRAILING_NUMBER = /(?<=[a-z]_?)\d+(?=[./])/i;
/** As lamp numbers the tensors of a list. */
const LIST_INDEX = /(?<=^|[./])\d+$/;
const STACK_WORD = /(^|[./_])(layers?|blk|blocks?|h)[./_]?$/i;

/** What follows the layer's number. */
interface Tail {
  /** With `#` for each further number. */
  rest: string;
  further: number[];
}

interface LayerPosition extends Tail {
  stack?: string;
  layer: number;
}

function tailOf(text: string): Tail {
  return { rest: text.replace(WHOLE_NUMBER, '#'), further: (text.match(WHOLE_NUMBER) ?? []).map(Number) };
}

function positionOf(name: string, readTail = tailOf): LayerPosition {
  const match = FIRST_WHOLE_NUMBER.exec(name) ?? TRAILING_NUMBER.exec(name);
  if (!match) return { layer: 0, rest: name, further: [] };
  const { rest, further } = readTail(name.slice(match.index + match[0].length));
  return { stack: name.slice(0, match.index), layer: Number(match[0]), rest, further };
}

/** The pattern alone would be tried at every character. */
function isListItem(name: string): boolean {
  return /\d/.test(name.slice(-1)) && LIST_INDEX.test(name);
}

/** A label for a tensor's layer: `layers.3` for `model.layers.3.mlp.up.weight`, and `norm` for `model.norm.weight`. */
export function layerName(name: string): string {
  const { stack, layer } = positionOf(name);
  if (stack !== undefined) return `${/[^./]*[./]?$/.exec(stack.slice(-40))?.[0] ?? ''}${layer}`;
  const parts = name.split(/[./]/);
  return parts[Math.max(0, parts.length - (isListItem(name) ? 1 : 2))];
}

function positionsOf(tensors: readonly Named[]): LayerPosition[] {
  const seen = new Map<string, number>();
  const readTail = remembered(tailOf);
  const positions = tensors.map(({ name, displayName = name, shape }): LayerPosition => {
    if (!isListItem(displayName)) return positionOf(displayName, readTail);
    // Such tensors have only their shapes to tell what they are.
    const [stack, rest] = [displayName.replace(LIST_INDEX, ''), ` ${shapeText(shape)}`];
    const layer = seen.get(stack + rest) ?? 0;
    seen.set(stack + rest, layer + 1);
    return { stack, layer, rest, further: [] };
  });
  // TensorFlow numbers a layer from its second use on: dense, dense_1, dense_2.
  const numbered = new Map(
    positions
      .filter(({ stack }) => stack?.endsWith('_'))
      .map((position) => [position.stack?.slice(0, -1) + position.rest, position]),
  );
  return positions.map((position) => {
    const later = position.stack === undefined ? numbered.get(position.rest) : undefined;
    return later ? { ...later, layer: 0 } : position;
  });
}

/** In the order in which their first members are given. */
export function kindsOf(tensors: readonly Named[]): readonly Kind[] {
  const positions = positionsOf(tensors);
  // The steps of a Sequential are numbered like experts, but differ in shape.
  const shapeOf = (index: number): string =>
    positions[index].further.length > 0 ? `[${tensors[index].shape.join()}]` : '';
  const splitBy = (groups: number[][], keyOf: (index: number) => unknown): number[][] =>
    groups.flatMap((group) => [...groupBy(group, keyOf).values()]);
  const stacks = splitBy([[...positions.keys()]], (index) => positions[index].stack);
  const namesakes = splitBy(stacks, (index) => positions[index].rest);
  const kinds = splitBy(namesakes, shapeOf).sort(([a], [b]) => a - b);
  return kinds.map((own) => {
    const { stack, rest } = positions[own[0]];
    let at = 0;
    const spelled = rest.replace(/(?<=[./])#(?=[./])/g, () => {
      const numbers = [...new Set(own.map((index) => positions[index].further[at]))];
      at++;
      return numbers.length > 1 ? `{${numberRanges(numbers)}}` : String(numbers[0]);
    });
    return {
      label: stack === undefined ? rest : `${stack}*${spelled}`,
      stack,
      members: groupBy(own, (index) => positions[index].layer),
    };
  });
}

/** The layers of the stack that has the most values. Undefined if nothing repeats, or is called a layer. */
export function layerCount(tensors: readonly Named[], kinds = kindsOf(tensors)): number | undefined {
  const stacks = [...groupBy(kinds, ({ stack }) => stack)].flatMap(([stack, own]) => {
    const repeats = (): boolean =>
      own.some(({ members }) => {
        const shapes = new Set<string>();
        for (const [first] of members.values())
          if (shapes.size === shapes.add(String(tensors[first].shape)).size) return true;
        return false;
      });
    const isNamed = own.every(({ label }) => !label.includes('* ['));
    if (stack === undefined || !isNamed || !(STACK_WORD.test(stack) || repeats())) return [];
    const valuesIn = (layer: number[]): number => sumOf(layer, (index) => volume(tensors[index].shape));
    return {
      layers: new Set(own.flatMap(({ members }) => [...members.keys()])).size,
      values: sumOf(own, ({ members }) => sumOf(members.values(), valuesIn)),
    };
  });
  return stacks.sort((a, b) => b.values - a.values).at(0)?.layers;
}
