// Names that a training wrapper has changed, so that no loader finds them.
import { quotedList, counted, grouped } from '../../core/text/humanize';
import { withoutInnerWrappers } from '../../models/names/wrappers';
import type { Finding } from '../findings/findings';
import { REPAIR, type ListedModel } from './model';

/** DistributedDataParallel's, PEFT's and a training loop's own. Only a known architecture shows that they do not belong. */
const OUTER = /^(module|base_model\.model|state_dict|model|net)\./;
const PEFT_LAYER = /\.base_layer(?=\.)/;
/** A PEFT model's own `state_dict()` has the adapter's name in its keys, which loading then adds once more. */
const ADAPTER_NAME =
  /(?<=\.lora_(?:[AB]|magnitude_vector))\.[^.]+(?=\.(?:weight|bias)$)|(?<=\.lora_embedding_[AB])\.[^.]+$|\.modules_to_save\.default(?=\.)/;
const MAX_OUTER = 4;

/** The name that the loader expects, for each tensor that a wrapper hides from it. */
export function unwrappedNames({ tensors, architecture, isAdapter }: ListedModel): Map<string, string> {
  const known = architecture?.depth === 'none' ? undefined : architecture;
  // PEFT saves other adapters' tensors too where this one's name is a part of their keys, and then ignores them.
  const hasOwnName = isAdapter && !tensors.some(({ name }) => /\.lora_([AB]\.weight|embedding_[AB])$/.test(name));
  const inner = tensors.map(({ name }) => {
    const plain = withoutInnerWrappers(name);
    if (hasOwnName) return plain.replace(ADAPTER_NAME, '');
    return known ? plain.replace(PEFT_LAYER, '') : plain;
  });
  const expected = new Set(known?.tensors().map(({ name }) => name));
  const score = (names: string[]): number =>
    known
      ? names.filter((name) => expected.has(known.storedName(name))).length
      : Number(isAdapter && names.every((name) => name.startsWith('base_model.')));
  let [best, stripped] = [inner, inner];
  for (let depth = 0; depth < MAX_OUTER && (known || isAdapter); depth++) {
    const prefix = OUTER.exec(stripped.at(0) ?? '')?.[0];
    if (!prefix || !stripped.every((name) => name.startsWith(prefix))) break;
    stripped = stripped.map((name) => name.slice(prefix.length));
    if (score(stripped) > score(best)) best = stripped;
  }
  return new Map(tensors.flatMap(({ name }, at) => (best[at] === name ? [] : [[name, best[at]] as const])));
}

export function wrapperFindings(model: ListedModel, unwrapped: Map<string, string>): Finding[] {
  const [first] = unwrapped;
  if (!first) return [];
  const [name, plain] = first;
  const { tensors, config, isAdapter } = model;
  const parts = name.split(/[./]/);
  for (const part of plain.split(/[./]/)) parts.splice(parts.lastIndexOf(part), 1);
  const which =
    unwrapped.size === tensors.length
      ? `All ${counted(tensors.length, 'name has', 'names have')}`
      : `${grouped(unwrapped.size)} of ${grouped(tensors.length)} names have`;
  // A training loop loads its own checkpoints through the same wrapper.
  const hasLoader = isAdapter || config !== undefined;
  const outcome = isAdapter
    ? 'PEFT would find none of those, so the adapter would do nothing.'
    : hasLoader
      ? 'Transformers would find none of those, and fill the model with random values.'
      : 'Only a model that is wrapped in the same way can load those.';
  const hasFactors = !isAdapter && tensors.some((tensor) => tensor.name.includes('.lora_'));
  const names = new Set(tensors.map((tensor) => unwrapped.get(tensor.name) ?? tensor.name));
  return [
    {
      kind: 'wrapped-names',
      severity: hasLoader ? 'fault' : 'note',
      tensor: name,
      message: `${which} a wrapper's ${quotedList(parts)} in them, such as "${name}". ${outcome}${hasFactors ? ' It also holds an adapter that was never merged.' : ''}`,
      fix: hasFactors || names.size < tensors.length ? undefined : REPAIR,
    },
  ];
}
