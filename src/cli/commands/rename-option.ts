import { InvalidArgumentError, Option } from 'commander';
import { parseRename, type RenameRule } from '../../core/text/typed';

export function addRename(text: string, earlier: RenameRule[] = []): RenameRule[] {
  const rule = parseRename(text);
  if (rule) return [...earlier, rule];
  throw new InvalidArgumentError("Write it as FROM=TO, such as '^module\\.=' to remove a prefix.");
}

export function renameOption(whose: string): Option {
  const about = `replace the regular expression FROM in ${whose} names by TO, in which $1 is a group; can be repeated`;
  return new Option('--rename <from=to>', about).argParser(addRename);
}
