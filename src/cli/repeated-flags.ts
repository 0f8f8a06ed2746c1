import type { Command } from 'commander';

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
