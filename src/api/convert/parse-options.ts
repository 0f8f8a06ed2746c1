import { PERMUTE_PRESETS } from '../../convert/permute';
import type { Changes } from '../../convert/request';
import type { FloatType } from '../../models/recipes/cast';
import { fail } from '../../core/model/problem';
import type { Ranges } from '../../core/model/records';
import { listed } from '../../core/text/humanize';
import { parseAxes, parseInteger, parsePairs, parseSize } from '../../core/text/typed';
import type { Option } from '../../formats/option';
import type { OutputTensor } from '../../formats/writer';
import { CAST_OPTION, isGiven, optionsOf, type ConvertRequest } from './options';
import { ALL_OFFERS, type Offer } from './outputs';

const EVERY_OUTPUT_TAKES = ['to', 'content', 'name', 'fileName'];

/** Reads the options that refer to the source. */
interface Resolvers {
  tensor(name: string): OutputTensor;
  records(typed: string): Ranges;
}

/** An option that would have no effect is refused, not ignored. */
export function checkApplicable(request: ConvertRequest, offer: Offer): void {
  const has = ({ output }: Offer, key: string): boolean => optionsOf(output).some(({ name }) => name === key);
  for (const [key, value] of Object.entries(request)) {
    if (!isGiven(value) || EVERY_OUTPUT_TAKES.includes(key) || has(offer, key)) continue;
    const owners = ALL_OFFERS.filter((other) => has(other, key)).map(({ title }) => title);
    if (owners.length === 0) fail('bad-option', `A conversion has no option "${key}".`);
    const words = key.replace(/[A-Z]/g, ' $&').toLowerCase();
    fail('bad-option', `The option "${words}" does nothing for ${offer.title}. It is for ${listed(owners)}.`);
  }
}

/** The values of the options that were given, as a writer receives them. */
export function parseOptions(options: readonly Option[], request: object, resolvers: Resolvers): object {
  const given = new Map<string, unknown>(Object.entries(request));
  return Object.fromEntries(
    options
      .filter(({ name }) => isGiven(given.get(name)))
      .map((option) => [option.name, parseOption(option, given.get(option.name), resolvers)]),
  );
}

export function parseChoice({ label, choices = [], aliases = {} }: Option, typed: string): string {
  const text = typed.toLowerCase();
  const choice = choices.find((one) => one.toLowerCase() === text || one === aliases[text]);
  return choice ?? fail('bad-option', `${label}: "${typed}" is none of ${listed(choices, Infinity)}.`);
}

function parseOption(option: Option, value: unknown, resolvers: Resolvers): unknown {
  const { label, type, min = 0 } = option;
  const text = String(value);
  const list = (): unknown[] => (Array.isArray(value) ? value : fail('bad-option', `${label} must be a list.`));
  switch (type) {
    case 'integer':
      return parseInteger(text, min, label);
    case 'size':
      return parseSize(text, label);
    case 'choice':
      return parseChoice(option, text);
    case 'tensor':
      return resolvers.tensor(text);
    case 'records':
      return text.trim() === '' ? undefined : resolvers.records(text);
    case 'switch':
      return value === true || fail('bad-option', `${label} must be true or false.`);
    case 'tensors':
    case 'filters':
    case 'keys':
    case 'renames':
      return list();
    case 'pairs':
      return parsePairs(list().map(String), label);
    case 'text':
    case 'document':
      return text;
  }
}

export function changesOf({
  dropOptimizer,
  tidyNames,
  portToPytorch,
  rename,
  cast,
  permute = '',
  permuteNames,
}: ConvertRequest): Changes {
  const preset = PERMUTE_PRESETS.find(({ id }) => id === permute);
  const orders = permute.trim() === '' ? [] : parseAxes(preset?.axes ?? permute);
  if (portToPytorch && preset)
    fail('bad-option', 'A port to PyTorch already reorders the axes. Leave out the permute.');
  const pattern = permuteNames ?? preset?.pattern ?? '';
  return {
    dropOptimizer,
    tidyNames,
    portToPytorch,
    rename,
    cast: cast ? (parseChoice(CAST_OPTION, cast) as FloatType) : undefined,
    permute: orders.length > 0 || pattern !== '' ? { pattern, orders } : undefined,
  };
}
