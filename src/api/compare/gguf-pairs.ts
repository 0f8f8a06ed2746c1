// Pairs the tensors of a Hugging Face model with their forms in GGUF.
import { groupBy } from '../../core/collections';
import type { GgufTensor } from '../../models/architectures/architecture';
import type { FullArchitecture } from '../../models/architectures/hugging-face';
import { ggufFormsByName, operationToGguf } from '../../models/names/gguf';
import { withoutWrappers } from '../../models/names/wrappers';
import type { Operation } from '../../models/recipes/recipe';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { AutoRule } from './alignment';
import type { Unpaired } from './matching';
import type { Pair } from './pair';

/** The tensors of one checkpoint that have no partner yet, under their names after the user's rules. */
export interface Side {
  checkpoint: OpenCheckpoint;
  unpaired: Unpaired<Entry>[];
}

/** In each pair, `a` is the model's and `b` the GGUF's. */
export function pairsWithGguf(model: Side, gguf: Side, isOn: (rule: AutoRule) => boolean): Pair[] {
  if (!gguf.unpaired.some(({ name }) => /^(blk\.|token_embd\.|output)/.test(name))) return [];
  const stored = new Map(gguf.unpaired.map(({ name, item }) => [name, item]));
  const formsOf = formFinder(model, gguf);
  const pairs = model.unpaired.flatMap(({ item: entry, name }) => {
    const isWrapped = formsOf(name).length === 0;
    return formsOf(isWrapped ? withoutWrappers(name) : name).flatMap((form): Pair[] => {
      const pair = pairOf(entry, stored.get(form.name), form, isOn);
      if (!pair || (isWrapped && !isOn('wrappers'))) return [];
      return [isWrapped ? { ...pair, rules: ['wrappers', ...(pair.rules ?? [])] } : pair];
    });
  });
  // Where several tensors claim the same values, none is paired.
  const claims = groupBy(pairs, ({ b, forms }) => JSON.stringify([b.id, forms?.b]));
  return [...claims.values()].filter(({ length }) => length === 1).flat();
}

function formFinder({ checkpoint, unpaired }: Side, gguf: Side): (name: string) => GgufTensor[] {
  const byName = ggufFormsByName(
    unpaired.map(({ name }) => name),
    gguf.checkpoint.metadata,
  );
  const { architecture } = checkpoint.components[0];
  if (!architecture || !('family' in architecture)) return byName;
  const full = architecture as FullArchitecture;
  const described = new Map(full.tensors().map(({ name, gguf: forms = [] }) => [name, forms]));
  return (name) => described.get(full.storedName(name)) ?? byName(name);
}

function pairOf(a: Entry, b: Entry | undefined, form: GgufTensor, isOn: (rule: AutoRule) => boolean): Pair | undefined {
  const { expert, change } = form;
  if (!b || change === 'other') return undefined;
  const isPart = expert !== undefined || change === 'first-half' || change === 'second-half';
  if (isPart && !isOn('gguf-experts')) return undefined;
  if (expert !== undefined && !(b.tensor.shape.length > 1 && expert < b.tensor.shape[0])) return undefined;
  const ofA = isPart || isOn('gguf-values') ? operationToGguf(form, a.tensor.shape) : undefined;
  const ofB: Operation | undefined = expert === undefined ? undefined : { kind: 'index', index: expert };
  if (!ofA && !ofB) return { a, b, rules: ['gguf-names'] };
  const rules: AutoRule[] = ['gguf-names', isPart ? 'gguf-experts' : 'gguf-values'];
  return { a, b, rules, forms: { a: ofA, b: ofB } };
}

export function swapped({ a, b, forms, ...rest }: Pair): Pair {
  return { ...rest, a: b, b: a, forms: forms && { a: forms.b, b: forms.a } };
}
