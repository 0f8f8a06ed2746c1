import { groupBy } from '../core/collections';
import type { Tensor } from '../core/model/tensor';
import type { Writer } from '../formats/writer';
import { pytorchNames } from '../models/names/tensorflow';
import type { Notes } from './notes';
import type { Changes, RenameRule, Replace } from './request';
import { nameWithin } from './root';

/** From DataParallel, and from MXNet's modules. In a training checkpoint the first follows the state dict's key. */
const PREFIXES = /^(arg|aux):|(?<=^|^(model|state_dict|model_state_dict)\.)(module\.)+/g;

/** In a TensorFlow checkpoint of Keras 3, the way to a variable leads through these, by numbers that say nothing. */
const KERAS_LISTS = /(^variables|\/_(operations|layers|trainable_variables))\/\d/;

/** Whether tidying could change its name, under some root. */
export function isUntidy({ name, displayName = name }: Tensor): boolean {
  return displayName !== name || /(^|\.)((arg|aux):|module\.)/.test(name);
}

/** The tensors' new names, all distinct. */
export async function newNames(
  tensors: Tensor[],
  { root, unwrapped, tidyNames, portToPytorch, rename = [] }: Changes,
  replace: Replace,
  { holdableName }: Writer,
  notes: Notes,
): Promise<string[]> {
  const inner = (name: string): string => {
    const within = nameWithin(name, root) ?? name;
    return unwrapped?.get(within) ?? within;
  };
  const namesakes = groupBy(
    portToPytorch ? tensors.filter(({ name }) => KERAS_LISTS.test(name)) : [],
    ({ variableName }) => variableName,
  );
  const shown = ({ name, displayName = name, variableName }: Tensor): string =>
    variableName && KERAS_LISTS.test(name) && namesakes.get(variableName)?.length === 1 ? variableName : displayName;
  const tidied = tensors.map((tensor) =>
    tidyNames || portToPytorch ? inner(shown(tensor)).replace(PREFIXES, '') : inner(tensor.name),
  );
  if (tidyNames && tidied.every((name, index) => name === inner(tensors[index].name)))
    notes.add('warning', 'Nothing is tidied: no name has an object path or a prefix to strip.');
  const ported = portToPytorch ? pytorchNames(tidied) : tidied;
  const wanted = (await renamed(ported, rename, replace, notes)).map((asked, index) => {
    const chosen = holdableName?.(asked) ?? asked;
    if (chosen !== asked)
      notes.add('change', 'Renamed, because the format cannot hold the name as it is.', tensors[index].name);
    if (chosen !== '' || tensors[index].name === '') return chosen;
    notes.add('change', 'Not renamed, because the new name would be empty.', tensors[index].name);
    return tensors[index].name;
  });

  const reserved = new Set(wanted);
  const lastNumber = new Map<string, number>();
  return wanted.map((name, index) => {
    let number = lastNumber.get(name) ?? 0;
    do number++;
    while (number > 1 && reserved.has(`${name}_${number}`));
    lastNumber.set(name, number);
    if (number === 1) return name;
    notes.add(
      'change',
      'Names collide after renaming, so the later ones get a number at the end.',
      tensors[index].name,
    );
    reserved.add(`${name}_${number}`);
    return `${name}_${number}`;
  });
}

async function renamed(
  names: string[],
  rules: readonly RenameRule[],
  replace: Replace,
  notes: Notes,
): Promise<string[]> {
  for (const { replacement } of rules.filter(({ pattern }) => pattern === ''))
    notes.add('warning', `Nothing is renamed to "${replacement}": there is no pattern to replace.`);
  const usable = rules.filter(({ pattern }) => pattern !== '');
  const result = await applyRenameRules(names, usable, replace);
  for (const pattern of result.idleRules)
    notes.add('warning', `Nothing is renamed by "${pattern}": it matches no tensor's name.`);
  return result.names;
}

/** Each rule works on what the one before it left. `idleRules` are the patterns that matched no name. */
export async function applyRenameRules(
  names: string[],
  rules: readonly RenameRule[],
  replace: Replace,
): Promise<{ names: string[]; idleRules: string[] }> {
  const idleRules: string[] = [];
  for (const { pattern, replacement } of rules) {
    const replaced = await replace(names, pattern, replacement);
    if (replaced.every((name) => name === null)) idleRules.push(pattern);
    names = names.map((name, index) => replaced[index] ?? name);
  }
  return { names, idleRules };
}
