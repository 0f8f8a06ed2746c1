// A part of a checkpoint, such as its moving average, taken as one side of a comparison.
import { parseRoot } from '../../convert/root';
import { fail } from '../../core/model/problem';
import { quotedList } from '../../core/text/humanize';
import { nameInPart, type Copy } from '../../models/copies';
import { copiesOfModel } from '../../models/describe';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Alignment } from './alignment';
import type { Unpaired } from './matching';

type Roots = NonNullable<Alignment['roots']>;

const copies = new WeakMap<OpenCheckpoint['weights'], Copy[]>();

function copiesIn({ weights }: OpenCheckpoint): Copy[] {
  const known = copies.get(weights) ?? copiesOfModel(weights.map(({ tensor }) => tensor));
  copies.set(weights, known);
  return known;
}

/** Each copy of the model that pairs with it by name, after the part that it copies. */
export function comparableParts(checkpoint: OpenCheckpoint): Roots[] {
  return copiesIn(checkpoint).flatMap(({ part, of }): Roots[] => (of === undefined ? [] : [[of, part]]));
}

/** lamp's `minValidationLossModel` stands for the list in it, and `ema` for `ema.module`. */
function rootIn(checkpoint: OpenCheckpoint, typed: string): string {
  const root = typed.trim().replace(/^\/|[./:]$/g, '');
  const within = copiesIn(checkpoint).filter(({ part }) => part === root || (root !== '' && nameInPart(part, root)));
  const names = checkpoint.weights.map(({ tensor }) => tensor.name);
  return within.length === 1 ? within[0].part : (parseRoot(root, names) ?? '');
}

/** One root is for both sides. Within one checkpoint it is B, and is held against the part that it copies. */
export function rootsOf(a: OpenCheckpoint, b: OpenCheckpoint, typed: readonly string[]): Roots | undefined {
  if (typed.length === 0) return undefined;
  const roots: Roots = [rootIn(a, typed[0]), rootIn(b, typed[typed.length - 1])];
  if (a !== b || roots[0] !== roots[1]) return roots;
  const found = comparableParts(a).find(([, part]) => part === roots[1]);
  return found ?? fail('bad-option', `Name another part to compare "${roots[1]}" with. ${partsInWords(a)}`);
}

export function partsInWords(checkpoint: OpenCheckpoint): string {
  const parts = comparableParts(checkpoint).map(([, part]) => part);
  const { name } = checkpoint.found;
  return parts.length > 0
    ? `${name} has its model again as ${quotedList(parts)}.`
    : `${name} has no copy of its model.`;
}

/**
 * Each side's items, with their names within its root. Where a checkpoint is compared with a part of itself, the side
 * without a root keeps only the names that the part has too.
 */
export function inRoots<Item>(
  sides: [readonly Item[], readonly Item[]],
  nameOf: (item: Item) => string,
  roots: Roots = ['', ''],
): Unpaired<Item>[][] {
  const taken = sides.map((items, side) =>
    items.flatMap((item) => {
      const name = nameInPart(nameOf(item), roots[side]);
      return name === undefined ? [] : { item, name };
    }),
  );
  return taken.map((own, side) => {
    if (sides[0] !== sides[1] || roots[side] !== '') return own;
    const names = new Set(taken[1 - side].map(({ name }) => name));
    return own.filter(({ name }) => names.has(name));
  });
}

/** A's and B's titles, each with its part. */
export function withRoots(titles: string[], { roots }: Alignment): string[] {
  return titles.map((title, side) => (roots?.[side] ? `${title} › ${roots[side]}` : title));
}
