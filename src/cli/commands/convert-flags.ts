// The flags of `convert`, from what the engine and the formats declare.
import { readFileSync } from 'node:fs';
import { InvalidArgumentError, Option as Flag } from 'commander';
import { flagOf, isRepeated } from '../../api/convert/flags';
import { CHANGE_OPTIONS, CHOICE_OPTIONS, COMMON_OPTIONS } from '../../api/convert/options';
import { ALL_OFFERS } from '../../api/convert/outputs';
import { parseChoice } from '../../api/convert/parse-options';
import { decodeTextFile } from '../../codecs/text/text-file';
import { groupBy } from '../../core/collections';
import { listed } from '../../core/text/humanize';
import type { Option } from '../../formats/option';
import { addRename } from '../options';

const ARGUMENTS: Partial<Record<Option['type'], string>> = {
  document: 'file',
  integer: 'n',
  size: 'n',
  tensor: 'tensor',
  tensors: 'name',
  filters: 'filter',
  keys: 'key',
  pairs: 'key=value',
  records: 'numbers',
  renames: 'from=to',
};

function flagFor(option: Option, group: string): Flag {
  const { type, help, choices, argument = ARGUMENTS[type] ?? 'text' } = option;
  // The other flags' help is in lower case, with no full stop.
  const about = help.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, '');
  const flag = new Flag(type === 'switch' ? flagOf(option) : `${flagOf(option)} <${argument}>`, about).helpGroup(group);
  if (type === 'renames') return flag.argParser(addRename);
  if (type === 'document') return flag.argParser(textOrFile);
  if (isRepeated(option)) return flag.argParser((name, earlier?: string[]) => [...(earlier ?? []), name]);
  if (!choices) return flag;
  return option.aliases ? flag.choices(choices).argParser((text) => chosen(option, text)) : flag.choices(choices);
}

/** The dialog's "Copy as command" gives the text itself. */
function textOrFile(given: string): string {
  if (/\{[{%]/.test(given)) return given;
  try {
    return decodeTextFile(readFileSync(given));
  } catch (thrown) {
    throw new InvalidArgumentError(`It cannot be read as a file (${(thrown as NodeJS.ErrnoException).code}).`);
  }
}

function chosen(option: Option, text: string): string {
  try {
    return parseChoice(option, text);
  } catch {
    throw new InvalidArgumentError(`Allowed choices are ${option.choices?.join(', ')}.`);
  }
}

export function targetFlags(): Flag[] {
  const byTarget = groupBy(ALL_OFFERS, ({ target }) => target.id);
  const contents = [...byTarget]
    .filter(([, own]) => own.length > 1)
    .map(([id, own]) => `for ${id}: ${own.map(({ output }) => output.id).join(', ')}`);
  return [
    new Flag('--to <format>', 'what to write; needed unless --out names a file').choices([...byTarget.keys()]),
    new Flag('--content <kind>', `what goes in it; ${contents.join('; ')}`),
    new Flag('--name <stem>', "what the files' names begin with; by default the source's, and -converted"),
  ];
}

export function optionFlags(): Flag[] {
  const declared = ALL_OFFERS.flatMap(({ output, title }) => output.options.map((option) => ({ option, title })));
  return [
    ...COMMON_OPTIONS.map((option) => flagFor(option, 'Options:')),
    ...CHOICE_OPTIONS.map((option) => flagFor(option, 'Which tensors:')),
    ...CHANGE_OPTIONS.map((option) => flagFor(option, 'Changes to them:')),
    ...[...groupBy(declared, ({ option }) => option.name).values()].map((uses) =>
      flagFor(uses[0].option, `For ${listed(uses.map(({ title }) => title))}:`),
    ),
  ];
}
