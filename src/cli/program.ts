import { existsSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { checkCommand } from './commands/check';
import { convertCommand } from './commands/convert';
import { diffCommand } from './commands/diff';
import { historyCommand } from './commands/history';
import { lsCommand } from './commands/ls';
import { probeCommand } from './commands/probe';
import { EXIT, type Finish } from './exit';
import { scanCommand } from './commands/scan';
import { refuseRepeatedFlags } from './options';
import { launcherCommand } from './server/command';
import { complain } from './terminal/print';

const COMMANDS = [lsCommand, checkCommand, diffCommand, convertCommand, historyCommand, probeCommand, scanCommand];

/** Gives the exit status. */
export async function runProgram(args: string[]): Promise<number> {
  let status: number = EXIT.ok;
  const finish: Finish = (result) => void (status = result);
  const launcher = launcherCommand().version(version, '-v, --version', 'print the version');
  const commands = COMMANDS.map((define) => define(finish));
  for (const command of [launcher, ...commands]) {
    refuseRepeatedFlags(command);
    command
      .exitOverride()
      .helpOption('-h, --help', 'print this')
      .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'tensorglass:')) });
  }
  const [first = '', ...rest] = args;
  const command = namesPath(args) ? undefined : commands.find((candidate) => candidate.name() === first);
  try {
    if (!command) refuseMistyped(first, commands);
    // They are its children for the help alone: a later word that names one is a PATH.
    const wantsHelp = args.some((word) => word === '-h' || word === '--help');
    if (command || wantsHelp) for (const child of commands) launcher.addCommand(child).helpCommand(false);
    await (command?.parseAsync(rest, { from: 'user' }) ?? launcher.parseAsync(args, { from: 'user' }));
    return status;
  } catch (thrown) {
    if (thrown instanceof CommanderError) return thrown.exitCode === 0 ? EXIT.ok : EXIT.unusable;
    complain(thrown instanceof Error ? thrown.message : String(thrown));
    return command ? EXIT.unusable : EXIT.failed;
  }
}

/** A file or folder may have a command's name. The word means that one unless another PATH follows. */
function namesPath([first = '', ...rest]: string[]): boolean {
  if (!existsSync(first)) return false;
  const values = new Set(['-p', '--port', '--out', '--scans']);
  return rest.every((word, index) => word.startsWith('-') || values.has(rest[index - 1]));
}

/** The parser suggests a command only where there is nothing else that the word could be. */
function refuseMistyped(word: string, commands: Command[]): void {
  if (!/^[a-z]+$/i.test(word) || existsSync(word)) return;
  const parser = new Command()
    .exitOverride()
    .helpCommand(false)
    .configureOutput({ writeErr() {} });
  for (const command of commands) parser.command(command.name());
  try {
    parser.parse([word], { from: 'user' });
  } catch (thrown) {
    const [suggestion] = /Did you mean.*\?/.exec((thrown as Error).message) ?? [];
    if (!suggestion) return;
    complain(`"${word}" is not a command, a file or a folder. ${suggestion}`);
    throw thrown;
  }
}
