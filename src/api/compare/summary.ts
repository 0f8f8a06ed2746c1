// What a comparison comes to: how far the whole model moved, and which kinds of tensor and which layers did.
import type { Difference } from '../../analysis/comparison/difference';
import { groupBy, sumOf } from '../../core/collections';
import { volume } from '../../core/model/box';
import { kindOf } from '../../core/model/dtype';
import { greatestMagnitude } from '../../core/model/magnitude';
import { typeName, type Tensor } from '../../core/model/tensor';
import { counted, figure, roughCount } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { parameterTest } from '../../models/describe';
import { foldLayers } from '../../models/fold-names';
import { kindsOf } from '../../models/layers';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { ChangeSummary, GroupChange } from '../report/schema';
import { aligned, hasOtherType, type Pair } from './pair';

/** Rounding to the type moves a value by at most this share of it. */
const ROUNDING: Partial<Record<string, number>> = {
  float64: 0,
  float32: 2 ** -24,
  float16: 2 ** -11,
  bfloat16: 2 ** -8,
};

export type Compared = Pick<Tensor, 'name' | 'displayName' | 'shape'> &
  Pick<Difference, 'likeness' | 'normOfA' | 'distance'>;

/** Undefined if no values were compared. */
export function summaryOf(a: OpenCheckpoint, pairs: Pair[]): ChangeSummary | undefined {
  const measured = pairs.filter(({ difference }) => difference);
  const isParameter = parameterTest(
    a.folder.config,
    a.weights.map(({ tensor }) => tensor),
  );
  const parameters = measured.filter((pair) => isParameter(pair.a.tensor));
  // A step counter would outweigh all the rest.
  const floats = measured.filter((pair) => kindOf(pair.a.tensor.dtype) === 'float' && volume(pair.a.tensor.shape) > 1);
  const taken = [parameters, floats, measured].find(({ length }) => length > 0);
  if (!taken) return undefined;
  const compared = taken.flatMap((pair) => {
    const { name, displayName } = pair.a.tensor;
    return pair.difference ? { name, displayName, shape: aligned(pair, 'b').shape, ...pair.difference } : [];
  });
  const groups = groupChanges(compared);
  const { relativeL2, changed } = changeOf('', compared);
  const values = sumOf(compared, ({ shape }) => volume(shape));
  const [subject, noun] = taken === parameters ? ['The weights', 'parameter'] : ['The tensors', 'value'];
  const extent = `${roughCount(values)} ${noun}${values === 1 ? '' : 's'}`;
  const cast = castAmong(measured);
  const rest = compared.length < measured.length && measured.some(isChanged) ? ', but other tensors did' : '';
  const finite = taken.some(({ difference }) => difference?.nonFinitePairs) ? ', leaving out NaN and Inf' : '';
  const moved =
    changed === 0
      ? `${subject} did not move${rest}.`
      : relativeL2
        ? `${subject} moved by ${distanceInWords(relativeL2)}, over ${extent}${finite}${matricesInWords(compared, relativeL2)}.`
        : `${subject} differ, but have no distance, as A's are zeros or the values that changed are not finite numbers.`;
  const rounding = relativeL2 ? `, and differ by no more than its rounding: ${distanceInWords(relativeL2)}` : '';
  const text = cast
    ? `${counted(measured.filter(hasOtherType).length, 'tensor was', 'tensors were')} cast from ${cast.from} to ${cast.to}${rounding}.`
    : moved;
  return { text, relativeL2, values, cast, ...groups };
}

function isChanged({ difference }: Pair): boolean {
  return difference?.likeness === 'different';
}

/** In a small model the norms, which are near 1 and hardly move, make up most of the whole. */
function matricesInWords(compared: Compared[], whole: number): string {
  const { relativeL2 } = changeOf(
    '',
    compared.filter(({ shape }) => shape.length > 1),
  );
  if (!relativeL2 || Math.abs(relativeL2 / whole - 1) < 0.25) return '';
  return `, and the matrices alone by ${distanceInWords(relativeL2).replace('their norm', 'theirs')}`;
}

function distanceInWords(relativeL2: number): string {
  return relativeL2 < 1.995
    ? `${figure(100 * relativeL2, 3)}% of their norm`
    : `${figure(relativeL2, 3)} times their norm`;
}

/** The one cast that can have made all the differences. */
function castAmong(pairs: Pair[]): ChangeSummary['cast'] {
  const casts = pairs.filter(hasOtherType).map(({ a, b }) => ({ from: typeName(a.tensor), to: typeName(b.tensor) }));
  const rounding = ROUNDING[casts.at(0)?.to ?? ''];
  if (rounding === undefined || casts.some(({ from, to }) => from !== casts[0].from || to !== casts[0].to))
    return undefined;
  const isRounded = (pair: Pair): boolean => {
    const { relativeL2, maxAbsDiff, nonFiniteChanges } = pair.difference ?? {};
    const size = (pair.a.summary && greatestMagnitude(pair.a.summary.stats)) ?? 0;
    const isSmall = (relativeL2 ?? Infinity) <= rounding && (maxAbsDiff ?? Infinity) <= rounding * size;
    return hasOtherType(pair) && nonFiniteChanges === 0 && isSmall;
  };
  return pairs.filter(isChanged).every(isRounded) ? casts[0] : undefined;
}

function changeOf(name: string, members: Compared[]): GroupChange {
  const [norm, distance] = (['normOfA', 'distance'] as const).map((key) =>
    members.reduce((length, one) => Math.hypot(length, one[key] ?? 0), 0),
  );
  const changed = sumOf(members, ({ likeness }) => Number(likeness === 'different'));
  return { name, tensors: members.length, changed, relativeL2: norm > 0 ? distance / norm : changed > 0 ? null : 0 };
}

/** Folded as in the Model tab. */
export function groupChanges(compared: Compared[]): Pick<ChangeSummary, 'kinds' | 'layers' | 'unchanged'> {
  const ordered = compared.toSorted((x, y) => compareNames(x.displayName ?? x.name, y.displayName ?? y.name));
  const folded = kindsOf(ordered);
  const kinds = folded.map(({ label, members }) => {
    const own = [...members.values()].flat().map((index) => ordered[index]);
    return changeOf(own.length === 1 ? (own[0].displayName ?? own[0].name) : label, own);
  });
  // Tensors that are only numbered, as in lamp, do not say which layer they are in.
  const inLayers = folded.flatMap(({ stack, label, members }) =>
    stack === undefined || label.includes('* [')
      ? []
      : [...members].flatMap(([layer, own]) => own.map((index) => ({ ...ordered[index], layer: stack + layer }))),
  );
  const layers = [...groupBy(inLayers, ({ layer }) => layer)]
    .map(([name, own]) => changeOf(name, own))
    .sort((x, y) => compareNames(x.name, y.name));
  const unchangedAmong = (groups: GroupChange[]): { name: string; detail: string }[] =>
    groups.flatMap(({ name, changed }) => (changed === 0 ? { name, detail: '' } : []));
  const named = layers.length > 1 ? layers : [];
  // The kinds of a stack in which no layer changed need no mention.
  const moved = new Set(folded.flatMap(({ stack }, at) => (kinds[at].changed > 0 ? [stack] : [])));
  const mentioned = kinds.filter(
    (_, at) =>
      !named.length ||
      folded[at].stack === undefined ||
      moved.has(folded[at].stack) ||
      folded[at].label.includes('* ['),
  );
  return {
    kinds: kinds.toSorted((x, y) => (y.relativeL2 ?? Infinity) - (x.relativeL2 ?? Infinity) || y.changed - x.changed),
    layers: named,
    unchanged: [...foldLayers(unchangedAmong(named)), ...unchangedAmong(mentioned)].map(({ name }) => name),
  };
}
