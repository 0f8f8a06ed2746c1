// What a model's own layers show to be missing, where nothing says what it should be.
import { entryOf, groupBy } from '../../core/collections';
import { roleOf } from '../../models/roles';
import { toFinding, type Finding } from '../findings/findings';
import { FILL, type Listed } from './model';

const IN_LAYER = /^(.*?(?:^|[./_])(?:layers?|blk|blocks?|h)[./_]?)(\d+)([./].+)$/i;
/** Fewer layers than this prove no rule. */
const MIN_LIKE_LAYERS = 3;

/** By layer, and then by what follows its number. */
type Stack = Map<number, Map<string, Listed>>;

export function missingAmongLayers(tensors: Listed[]): Finding[] {
  const stacks = new Map<string, Stack>();
  for (const tensor of tensors) {
    const [, prefix, layer, rest] = IN_LAYER.exec(tensor.name) ?? [];
    // A frozen layer has no optimizer state, and a quantizer may spare one.
    if (prefix === undefined || tensor.quantized === 'part' || roleOf(tensor) === 'optimizer') continue;
    const stack = entryOf(stacks, prefix, (): Stack => new Map());
    entryOf(stack, Number(layer), () => new Map()).set(rest, tensor);
  }
  const packed = new Set(
    tensors.flatMap(({ name, quantized }) => (quantized === 'part' ? (IN_LAYER.exec(name)?.[1] ?? []) : [])),
  );
  return [...stacks].flatMap(([prefix, stack]) =>
    stack.size < MIN_LIKE_LAYERS || packed.has(prefix) ? [] : inStack(prefix, stack),
  );
}

function inStack(prefix: string, stack: Stack): Finding[] {
  const numbers = [...stack.keys()].sort((a, b) => a - b);
  const partsOf = (layer: number): string[] => [...(stack.get(layer)?.keys() ?? [])];
  const kinds = [...groupBy(numbers, (layer) => partsOf(layer).sort().join()).values()];
  const missing = (layer: number, rest: string, why: string, severity: Finding['severity']): Finding =>
    toFinding(prefix + layer + rest, { kind: 'missing-tensor', severity, what: `is missing, ${why}`, fix: FILL });

  const lacking = kinds.flatMap(([layer, ...twins]) => {
    if (twins.length > 0) return [];
    const own = partsOf(layer);
    const fuller = kinds.filter(([other]) => other !== layer && own.every((rest) => stack.get(other)?.has(rest)));
    const like = fuller.sort((a, b) => partsOf(a[0]).length - partsOf(b[0]).length).at(0);
    if (!like || like.length < MIN_LIKE_LAYERS) return [];
    const absent = partsOf(like[0]).filter((rest) => !stack.get(layer)?.has(rest));
    const why = `although the ${like.length} layers that are like layer ${layer} all have it`;
    // The first and the last layer often do without something, and so does one that was built without a whole block.
    const isEnd = layer === numbers[0] || layer === numbers.at(-1);
    const blockOf = (rest: string): string => rest.slice(1).split(/[./]/)[0];
    const blocks = new Set(own.map(blockOf));
    const isPartial = absent.length <= 2 || absent.every((rest) => blocks.has(blockOf(rest)));
    if (!isEnd) return absent.map((rest) => missing(layer, rest, why, isPartial ? 'fault' : 'note'));
    const isOneMatrix = absent.length === 1 && (stack.get(like[0])?.get(absent[0])?.shape.length ?? 0) > 1;
    return isOneMatrix ? [missing(layer, absent[0], why, 'note')] : [];
  });

  // The steps of a Sequential skip numbers by design, and are single modules.
  const modules = new Set(partsOf(numbers[0]).map((rest) => rest.replace(/[^./]*$/, '')));
  const gaps = numbers.slice(1).flatMap((layer, at) => (layer - numbers[at] > 1 ? [[numbers[at], layer]] : []));
  const [[before, after] = [0, 0]] = gaps;
  if (kinds.length > 1 || modules.size < 2 || gaps.length !== 1 || after - before > numbers.length) return lacking;
  const why = `as is all of its layer, between layers ${before} and ${after}`;
  return Array.from({ length: after - before - 1 }, (_, at) => before + 1 + at).flatMap((layer) =>
    partsOf(before).map((rest) => missing(layer, rest, why, 'fault')),
  );
}
