import { InvalidArgumentError, Option } from 'commander';

export interface RenameRule {
  pattern: string;
  replacement: string;
}

/** It is cut at its last `=`, since a pattern may have one, as in `(?=…)`. */
export function renameOption(whose: string): Option {
  const about = `replace the regular expression FROM in ${whose} names by TO, in which $1 is a group; can be repeated`;
  return new Option('--rename <from=to>', about).argParser((text, earlier: RenameRule[] | undefined) => {
    const at = text.lastIndexOf('=');
    if (at < 1) throw new InvalidArgumentError("Write it as FROM=TO, such as '^module\\.=' to remove a prefix.");
    return [...(earlier ?? []), { pattern: text.slice(0, at), replacement: text.slice(at + 1) }];
  });
}
