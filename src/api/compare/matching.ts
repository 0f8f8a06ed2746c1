// Pairs the items of two lists, which are a checkpoint's tensors or a saved report's.
import { groupBy } from '../../core/collections';
import { neutralSpelling } from '../../models/names/tensorflow';
import { withoutWrappers } from '../../models/names/wrappers';
import type { AutoRule } from './alignment';

/** Each makes one side's names more like the other's. */
const NAME_RULES = { wrappers: withoutWrappers, spellings: neutralSpelling };

/** An item that has no partner yet, under the name that `rules` have made of its own so far. */
export interface Unpaired<Item> {
  item: Item;
  name: string;
  rules?: AutoRule[];
}

export interface Match<Item> {
  a: Item;
  b: Item;
  /** The automatic rules that lined it up. */
  rules?: AutoRule[];
}

export interface Pairing<Pair extends Match<unknown>> {
  pairs: Pair[];
  onlyInA: Pair['a'][];
  onlyInB: Pair['b'][];
  /** The patterns of the user's rules that matched no name. */
  idleRules: string[];
  /** How many pairs and lone tensors the filter leaves out. */
  filteredOut: number;
}

/** Pairs in several rounds, each among the items that the earlier ones left. */
export class Matcher<Item> {
  a: Unpaired<Item>[];
  b: Unpaired<Item>[];
  #pairs: Match<Item>[] = [];

  constructor(a: Unpaired<Item>[], b: Unpaired<Item>[]) {
    this.a = a;
    this.b = b;
  }

  /** Takes their items out of the later rounds. */
  add(pairs: Match<Item>[]): void {
    this.#pairs = this.#pairs.concat(pairs);
    const [inA, inB] = [new Set(pairs.map(({ a }) => a)), new Set(pairs.map(({ b }) => b))];
    this.a = this.a.filter(({ item }) => !inA.has(item));
    this.b = this.b.filter(({ item }) => !inB.has(item));
  }

  matchPositions(): void {
    this.add(this.a.slice(0, this.b.length).map(({ item }, at) => ({ a: item, b: this.b[at].item })));
  }

  /** A name that several items have pairs none of them. */
  matchEqualNames(): void {
    const [inA, inB] = [this.a, this.b].map((side) => groupBy(side, ({ name }) => name));
    const pairs = this.b.flatMap((b) => {
      const claims = inA.get(b.name);
      if (claims?.length !== 1 || inB.get(b.name)?.length !== 1) return [];
      const [a] = claims;
      return { a: a.item, b: b.item, rules: [...new Set([...(a.rules ?? []), ...(b.rules ?? [])])] };
    });
    this.add(pairs);
  }

  /** The new names stay for the later rounds. */
  matchAfter(rule: keyof typeof NAME_RULES): void {
    if (this.a.length === 0 || this.b.length === 0) return;
    const renamed = (one: Unpaired<Item>): Unpaired<Item> => {
      const name = NAME_RULES[rule](one.name);
      return name === one.name ? one : { item: one.item, name, rules: [...(one.rules ?? []), rule] };
    };
    [this.a, this.b] = [this.a.map(renamed), this.b.map(renamed)];
    this.matchEqualNames();
  }

  pairing(idleRules: string[] = []): Pairing<Match<Item>> {
    const [onlyInA, onlyInB] = [this.a, this.b].map((side) => side.map(({ item }) => item));
    return { pairs: this.#pairs, onlyInA, onlyInB, idleRules, filteredOut: 0 };
  }
}

/** A pair passes if either of its items does. */
export function filterPairing<Pair extends Match<unknown>>(
  all: Pairing<Pair>,
  passes: (item: Pair['a'] | Pair['b']) => boolean,
): Pairing<Pair> {
  const taken = {
    ...all,
    pairs: all.pairs.filter(({ a, b }) => passes(a) || passes(b)),
    onlyInA: all.onlyInA.filter(passes),
    onlyInB: all.onlyInB.filter(passes),
  };
  const size = ({ pairs, onlyInA, onlyInB }: Pairing<Pair>): number => pairs.length + onlyInA.length + onlyInB.length;
  return { ...taken, filteredOut: size(all) - size(taken) };
}
