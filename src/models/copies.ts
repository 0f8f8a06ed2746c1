// A trainer often keeps its model more than once: as it was at the best epoch, or as a moving average.
import { groupBy, sumOf } from '../core/collections';
import { sameShape, volume } from '../core/model/box';
import type { Tensor } from '../core/model/tensor';

type Named = Pick<Tensor, 'name' | 'shape'>;

export interface Copy {
  /** What its tensors' names begin or end with. */
  part: string;
  /** The part that it copies, which is empty for the unmarked names. Absent if only the shapes agree. */
  of?: string;
  members: Named[];
}

const MAY_BE_COPY = /ema|swa|averag|avg|shadow|best|minvalid/i;
/** Tried on one word of a path, in snake case. */
const MARK =
  /(^|_)(ema|swa|averaged|shadow)(_|$)|^(best|avg|average|min_validation_loss)_(model|state|params|weights)|^model_(best|avg)$/;
/** As TensorFlow names a variable's average. */
const MARKED_END = /\/(ExponentialMovingAverage|EMA|average)$/;
const MAX_DEPTH = 3;
/** A layer can be called `ema` too, but is a far smaller share of the model than this. */
const MIN_SHARE = 0.2;

/** The name within a part, which is the first or the last words of a name. Undefined for a tensor outside it. */
export function nameInPart(name: string, part: string): string | undefined {
  if (part === '') return name;
  if (name.startsWith(part) && /^[./:]./s.test(name.slice(part.length))) return name.slice(part.length + 1);
  return name.endsWith(`/${part}`) ? name.slice(0, -part.length - 1) : undefined;
}

/** Up to the last word that marks a copy, before any layer's number. */
function markedStart(name: string): string | undefined {
  const words = name.split(/[./]/).slice(0, -1).slice(0, MAX_DEPTH);
  const numbered = words.findIndex((word) => /^\d+$/.test(word));
  const last = words
    .slice(0, numbered < 0 ? undefined : numbered)
    .findLastIndex((word) => MARK.test(word.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase()));
  return last < 0 ? undefined : name.slice(0, words.slice(0, last + 1).join('.').length);
}

/** The start itself, and each longer one that all the names share, such as `ema.module`. */
function sharedStarts(start: string, members: Named[]): string[] {
  const [word] = /^[./][^./]+(?=[./])/.exec(members[0].name.slice(start.length)) ?? [];
  const isShared = word && members.every(({ name }) => nameInPart(name, start + word) !== undefined);
  return isShared ? [start, ...sharedStarts(start + word, members)] : [start];
}

/** The nearest part that has each of the members' names, with the same shape. */
function sourceOf(part: string, members: Named[], others: Map<string, Named>): string | undefined {
  const inner = ({ name }: Named): string => name.slice(part.length + 1);
  const first = inner(members[0]);
  const starts = [...others.keys()]
    .filter((name) => name.endsWith(first) && /(^|[./])$/.test(name.slice(0, -first.length)))
    .map((name) => name.slice(0, -first.length));
  const parent = part.split(/[./]/)[0];
  return starts
    .sort((a, b) => Number(b.startsWith(parent)) - Number(a.startsWith(parent)))
    .find((start) => members.every((one) => sameShape(others.get(start + inner(one))?.shape ?? [-1], one.shape)))
    ?.slice(0, -1);
}

/** For copies that are numbered, or whose names have lost their dots. */
function hasShapesOf(members: Named[], others: Named[]): boolean {
  const [own, known] = [members, others].map((all) => groupBy(all, ({ shape }) => String(shape)));
  return [...own].every(([shape, { length }]) => length <= (known.get(shape)?.length ?? 0));
}

/** A name alone is no proof: the tensors that it copies must be there too. */
export function copiesAmong<Member extends Named>(
  tensors: readonly Member[],
  isLearned: (tensor: Member) => boolean,
): Copy[] {
  const marked = tensors.filter((one) => MAY_BE_COPY.test(one.name) && isLearned(one));
  if (marked.length === 0) return [];
  const parameters = tensors.filter(isLearned);
  const rest = new Map(parameters.map((one) => [one.name, one]));
  const valuesIn = (all: Named[]): number => sumOf(all, ({ shape }) => volume(shape));
  const copies: Copy[] = [];
  for (const [part, own] of groupBy(marked, ({ name }) => MARKED_END.exec(name)?.[1])) {
    if (part === undefined) continue;
    const members = own.filter(({ name, shape }) =>
      sameShape(rest.get(name.replace(MARKED_END, ''))?.shape ?? [-1], shape),
    );
    if (members.length > 0) copies.push({ part, of: '', members });
    for (const { name } of members) rest.delete(name);
  }
  const starts = [...groupBy(marked, ({ name }) => markedStart(name))].flatMap(([start, members]) =>
    start === undefined ? [] : { start, members },
  );
  for (const { start, members } of starts.sort((a, b) => b.start.length - a.start.length)) {
    for (const { name } of members) rest.delete(name);
    // An average keeps its decay beside the weights.
    const arrays = members.filter(({ shape }) => shape.length > 0);
    const others = [...rest.values()];
    const isLarge = arrays.length > 0 && valuesIn(arrays) >= MIN_SHARE * valuesIn(others);
    // A small part must share its layers' names too, and not only a last word such as `weight`.
    const namesLayers = arrays.length > 0 && arrays.every(({ name }) => /[./]/.test(name.slice(start.length + 1)));
    const named = (isLarge ? sharedStarts(start, arrays) : namesLayers ? [start] : [])
      .filter((part) => !copies.some((inner) => nameInPart(inner.part, part)))
      .map((part) => ({ part, of: sourceOf(part, arrays, rest) }))
      .find(({ of }) => of !== undefined);
    if (named ?? (isLarge && /ema|shadow/i.test(start) && hasShapesOf(arrays, others)))
      copies.push({ part: start, ...named, members });
    else for (const one of members) rest.set(one.name, one);
  }
  return copies;
}
