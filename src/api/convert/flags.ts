// A request as the words of `tensorglass convert`.
import { renameText } from '../../core/text/typed';
import type { GivenAs, Option } from '../../formats/option';
import { isGiven, optionsOf, type ConvertRequest } from './options';
import { ALL_OFFERS, defaultName, type ConversionSource, type Offer } from './outputs';

export function flagOf({ name }: Option): string {
  return `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}

/** Its value is a list of texts, with the flag before each. */
export function isRepeated({ type }: Option): boolean {
  return type === 'tensors' || type === 'filters' || type === 'keys' || type === 'pairs';
}

/** The name is always among them: by default it depends on the PATH. */
export function flagsOf(source: ConversionSource, offer: Offer, request: ConvertRequest): string[] {
  const { target, output } = offer;
  const given = new Map<string, unknown>(Object.entries(request));
  const hasOthers = ALL_OFFERS.some((other) => other !== offer && other.target.id === target.id);
  return [
    '--to',
    target.id,
    ...(hasOthers ? ['--content', output.id] : []),
    '--name',
    request.name ?? defaultName(source, offer),
    ...optionsOf(output).flatMap((option) => wordsOf(option, given.get(option.name))),
  ];
}

function wordsOf(option: Option, value: unknown): string[] {
  const flag = flagOf(option);
  if (!isGiven(value)) return [];
  if (option.type === 'switch') return [flag];
  if (isRepeated(option)) return (value as string[]).flatMap((text) => (text === '' ? [] : [flag, text]));
  if (option.type !== 'renames') return [flag, String(value)];
  return (value as GivenAs['renames']).flatMap((rule) => (rule.pattern === '' ? [] : [flag, renameText(rule)]));
}
