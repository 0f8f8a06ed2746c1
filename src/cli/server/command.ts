import { Command, InvalidArgumentError } from 'commander';
import { scansOption } from '../options';
import type { LaunchOptions } from './launch';

/** With no paths there is nothing to keep secret, and a steady address keeps the installed, offline page working. */
const PAGE_PORT = 4173;

const ABOUT = `Opens checkpoints in your browser, or with a command works on them here.

A path is a file, a folder, a URL or hf://OWNER/REPO[@REVISION][/PATH].
One file of a multi-file checkpoint brings the others. With no path, the page opens empty.`;

const EXAMPLES = `
Examples:
  tensorglass run/                     open a folder in the browser
  tensorglass check model.safetensors  fail if it is damaged, or has NaN or Inf
  tensorglass diff --help              say more about a command

It listens on 127.0.0.1 alone. For files on another machine:
  ssh -t -L 8400:127.0.0.1:8400 that-machine tensorglass --port 8400 run/`;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError('--port takes a number from 0 to 65535.');
}

export function launcherCommand(): Command {
  return new Command('tensorglass')
    .description(ABOUT)
    .usage('[options] [paths…]\n       tensorglass <command> [options] paths…')
    .argument('[paths...]')
    .option('-p, --port <n>', `listen on this port (default: a free one, or ${PAGE_PORT} with no path)`, parsePort)
    .option('--no-open', 'print the address, and do not open a browser')
    .option('--out <folder>', 'let the page save conversions in this folder')
    .addOption(scansOption())
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], options: Omit<LaunchOptions, 'usualPort'>) => {
      const { launch } = await import('./launch');
      await launch(paths, { ...options, usualPort: paths.length > 0 ? 0 : PAGE_PORT });
    });
}
