// Tied tensors are one in the base, but an adapter can change each by itself.
import { groupBy } from '../../core/collections';
import type { Tensor } from '../../core/model/tensor';
import { Settings } from '../architectures/settings';
import type { Adapter } from './adapter';
import { describedOf, type Base, type BaseNames } from './base';
import type { MergedWeight, Refuse } from './merged-weight';

const WITH_HEAD = /(LM|LMHeadModel|Generation|Seq2Seq|PreTraining)$/;
/** These scale the decoder's output only while the head is tied. */
const SCALED_WHILE_TIED = /^(u?m?t5|longt5|switch_transformers|udop|pop2piano)$/;

/** Names that stand for one tensor in the loaded base. */
export interface Tie {
  /** The first is the one that the others are taken from. */
  members: string[];
  tensor: Tensor;
  /** The member that the config can untie. */
  head?: string;
  /** The members that the base stores with values of their own, which could differ. */
  copies: string[];
}

type Weights = Map<string, MergedWeight>;

export function tiesOf(base: Base, names: BaseNames, usesHead: boolean): Tie[] {
  const { tensors, config = {} } = base;
  const { head, embedding } = names;
  const described = describedOf(base);
  const isCopy = (name: string, source: string): boolean =>
    tensors.has(name) && tensors.has(source) && !(tensors.get(name)?.tiedTo ?? tensors.get(source)?.tiedTo);
  // Tying is the default, which older configs leave unsaid.
  const guessed = embedding !== undefined && config.tie_word_embeddings !== false ? [[head, embedding]] : [];
  const isStated = described?.isTieStated ?? config.tie_word_embeddings === true;
  const className = new Settings(config).text('architectures');
  const hasHead = usesHead && (WITH_HEAD.test(className) || tensors.has(head) || (described && className === ''));
  const pairs = (described ? [...described.tied, ...(described.shared ?? [])] : guessed)
    .map((pair) => pair.map((name) => names.stored(name)))
    .filter(([name, source]) => name !== head || (hasHead && (isStated || !isCopy(name, source))));
  return [...groupBy(pairs, ([, source]) => source)].flatMap(([source, own]) => {
    const members = [...new Set([source, ...own.map(([name]) => name)])];
    const tensor = members.map((name) => tensors.get(name)).find((one) => one !== undefined);
    const copies = members.filter((name) => name === head && isCopy(name, source));
    return tensor ? { members, tensor, copies, head: members.includes(head) ? head : undefined } : [];
  });
}

/** A replacement for one tied name replaces them all, except for a module that `modules_to_save` gave its own copy. */
export function shareReplacements(ties: Tie[], weights: Weights, adapter: Adapter, names: BaseNames): void {
  const own = new Set(
    [...adapter.replacements.keys()].filter((name) => isOwnCopy(adapter, name)).map((name) => names.inBase(name)),
  );
  for (const { members, tensor, copies } of ties) {
    const sharing = members.filter((name) => !own.has(name) && !(copies.includes(name) && weights.has(name)));
    const start = sharing.map((name) => weights.get(name)?.start).find((one) => one !== undefined);
    if (start) for (const name of sharing) weights.set(name, { before: weights.get(name)?.before ?? tensor, start });
  }
}

function isOwnCopy({ config: { modules_to_save: saved } }: Adapter, name: string): boolean {
  return Array.isArray(saved) && saved.some((module) => typeof module === 'string' && name.includes(`${module}.`));
}

/** Leaves in `weights` the members of each tie that must be written. Says whether the head is now untied. */
export function untie(ties: Tie[], weights: Weights, adapter: Adapter, base: Base, refuse: Refuse): boolean {
  const { tensors, config = {} } = base;
  const differ = (members: string[]): boolean =>
    members.length > 1 &&
    members.some((name) => weights.get(name)?.update ?? weights.get(name)?.start !== weights.get(members[0])?.start);
  const broken = ties.filter(({ members }) => differ(members));
  for (const { members, head } of broken) {
    const changed = members.find((name) => weights.has(name));
    if (differ(members.filter((name) => name !== head)))
      refuse(`it changes "${changed}" apart from the tensors that are tied to it, and no config can untie those`);
    if (adapter.config.ensure_weight_tying && members.some((name) => !weights.has(name) || weights.get(name)?.update))
      refuse('it has ensure_weight_tying, and what that does to the tied head is not stored in it');
    if (SCALED_WHILE_TIED.test(new Settings(config).text('model_type')) && config.scale_decoder_outputs !== false)
      refuse(`it changes "${changed}" apart from what is tied to it, and untying would change this model's scale`);
  }
  // The config's one switch undoes every tie, so each name then needs its values.
  for (const { members, tensor } of ties) {
    for (const name of members.filter((one) => !tensors.has(one))) {
      if (broken.length === 0) weights.delete(name);
      else if (!weights.has(name)) weights.set(name, { before: tensor, start: tensor });
    }
  }
  return broken.length > 0;
}
