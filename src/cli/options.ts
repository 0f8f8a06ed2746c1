import { parseArgs } from 'node:util';

/** With no paths there is nothing to keep secret, and a steady address keeps the installed, offline page working. */
export const PAGE_PORT = 4173;

export const HELP = `Usage: tensorglass [options] [paths…]

Opens checkpoints in your browser. Each path is a file or a folder. One file of
a multi-file checkpoint brings the others. With no path, the page opens empty.

Options:
  -p, --port N   listen on this port (default: a free one, or ${PAGE_PORT} with no path)
      --no-open  print the address, and do not open a browser
  -h, --help     print this
  -v, --version  print the version

The server only reads, and listens on 127.0.0.1 alone. For files on another machine:
  ssh -t -L 8400:127.0.0.1:8400 that-machine tensorglass --port 8400 run/
`;

export interface Options {
  paths: string[];
  port?: number;
  open: boolean;
  help: boolean;
  version: boolean;
}

export function parseOptions(args: string[]): Options {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      port: { type: 'string', short: 'p' },
      'no-open': { type: 'boolean', default: false },
      help: { type: 'boolean', short: 'h', default: false },
      version: { type: 'boolean', short: 'v', default: false },
    },
  });
  const { port, help, version } = values;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 2 ** 16)) {
    throw new Error(`--port takes a number from 0 to 65535, not "${port}".`);
  }
  const url = positionals.find((path) => /^[a-z][a-z\d]+:\/\//i.test(path));
  if (url) throw new Error(`${url.split('?')[0]} is a URL. Run tensorglass with no path, and paste it into the page.`);
  const open = !values['no-open'];
  return { paths: positionals, port: port === undefined ? undefined : Number(port), open, help, version };
}
