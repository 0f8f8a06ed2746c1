// The options that several commands take, and the parsers of their values.
import { Command, InvalidArgumentError, Option } from 'commander';
import { parseRename, type RenameRule } from '../core/text/typed';

/** A command over PATH…, with the options that choose among the checkpoints there. */
export function commandOverPaths(name: string, takesAll = false): Command {
  return new Command(name)
    .argument('<paths...>', 'files, folders, URLs or hf://OWNER/REPO; one file of a checkpoint brings the others')
    .option(
      '--checkpoint <name>',
      takesAll ? 'take only this one, or this folder' : 'take this one, where there are several',
    )
    .addOption(
      new Option('--all', takesAll ? 'take them all, which is the default' : 'take them all').conflicts('checkpoint'),
    )
    .addOption(scansOption())
    .addOption(jsonOption());
}

export function hashOption(): Option {
  return new Option('--hash', "add each tensor's SHA-256");
}

export function featureOption(use: 'image' | 'label'): Option {
  return new Option(`--${use}-feature <name>`, `the feature of a TFRecord file's Examples that is the ${use}`);
}

export function scansOption(): Option {
  return new Option('--scans <folder>', 'use the results that `tensorglass scan` saved there');
}

export function jsonOption(): Option {
  return new Option('--json', 'print the report, and nothing else');
}

export function htmlOption(): Option {
  return new Option('--html <file>', 'also write one page that stands alone, to send to a colleague');
}

export function addRename(text: string, earlier: RenameRule[] = []): RenameRule[] {
  const rule = parseRename(text);
  if (rule) return [...earlier, rule];
  throw new InvalidArgumentError("Write it as FROM=TO, such as '^module\\.=' to remove a prefix.");
}

export function renameOption(whose: string): Option {
  const about = `replace the regular expression FROM in ${whose} names by TO, in which $1 is a group; can be repeated`;
  return new Option('--rename <from=to>', about).argParser(addRename);
}

export function parseTolerance(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('It takes a number from 0 up, such as 0.01 or 1e-6.');
}

export function addName(name: string, earlier: string[] = []): string[] {
  if (earlier.length < 2) return [...earlier, name];
  throw new InvalidArgumentError('Give it once for both sides, or twice for A and then B.');
}

/** The parser lets a second value replace the first. Only a flag that gathers a list may be given two. */
export function refuseRepeatedFlags(command: Command): void {
  for (const option of command.options.filter(({ required, optional }) => required || optional)) {
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      first ??= value;
      if (value !== first && !Array.isArray(command.getOptionValue(option.attributeName())))
        command.error(`error: --${option.name()} takes one value, but was given "${first}" and "${value}"`);
    });
  }
}
