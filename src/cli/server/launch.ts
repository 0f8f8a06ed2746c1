import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { sumOf } from '../../core/collections';
import { byteSize, counted } from '../../core/text/humanize';
import { fileAddress } from '../../platform/http/address';
import { hubPlaceOf } from '../../core/remote/hub-address';
import { urlMeantBy } from '../../platform/node/platform';
import { scanFolder } from '../../platform/node/scan-folder';
import { workerThreads } from '../../platform/node/threads';
import { complain } from '../terminal/print';
import { Listing, sharedFiles } from './listing';
import { memoryScans } from './memory-scans';
import { openBrowser } from './open-browser';
import { serve, type Serving, type Site } from './server';
import type { Engine } from './tab-session';

/** The built launcher's folder lies beside the built page's. */
const PAGE = join(fileURLToPath(import.meta.url), '../../dist');

const warned = new Set<string>();

/** The files are listed again for each visit, but each warning is printed only once. */
function warnOnce(message: string): void {
  if (!warned.has(message)) complain(message);
  warned.add(message);
}

export interface LaunchOptions {
  port?: number;
  /** Tried first if no port is asked for. */
  usualPort: number;
  open: boolean;
  out?: string;
  scans?: string;
}

function engineFor(paths: string[], { out, scans }: LaunchOptions): Engine {
  return {
    listing: new Listing(() => sharedFiles(paths, warnOnce)),
    threads: workerThreads,
    scans: memoryScans(scans === undefined ? undefined : scanFolder(scans, warnOnce)),
    out: out === undefined ? undefined : resolve(out),
  };
}

async function listen(site: Site, { port, usualPort }: LaunchOptions): Promise<Serving> {
  try {
    return await serve(site, port ?? usualPort);
  } catch (thrown) {
    const { syscall, code } = thrown as NodeJS.ErrnoException;
    if (syscall !== 'listen') throw thrown;
    if (port === undefined) return serve(site, 0);
    const why = code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${code})`;
    throw new Error(`Port ${port} ${why}. Choose another, or leave out --port.`, { cause: thrown });
  }
}

export async function launch(given: string[], options: LaunchOptions): Promise<void> {
  const paths = given.filter((path) => !urlMeantBy(path));
  const urls = given.flatMap((path) => urlMeantBy(path) ?? []);
  const hub = process.env.HF_ENDPOINT;
  const plain = urls.filter((url) => !hubPlaceOf(url, { endpoint: hub }));
  // Fails now on an address that the page would refuse.
  for (const url of plain) fileAddress(url);
  if (!existsSync(join(PAGE, 'index.html'))) throw new Error(`${PAGE} has no page. Run \`npm run build\` first.`);

  if (paths.length === 0 && (options.out ?? options.scans) !== undefined)
    throw new Error('--out and --scans need a path on this machine to open.');
  const site: Site = {
    page: PAGE,
    engine: paths.length > 0 ? engineFor(paths, options) : undefined,
    urls,
    hub: plain.length < urls.length ? hub : undefined,
  };
  const serving = await listen(site, options);
  const { address, port, files } = serving;
  const amount = `${counted(files.length, 'file')} (${byteSize(sumOf(files, ({ size }) => size))})`;
  const what = site.engine ? (files.length > 0 ? amount : `${paths.join(', ')}, which has no files yet,`) : 'its page';
  console.log(`Tensorglass is serving ${what} at\n\n  ${address}\n`);
  if (process.env.SSH_CONNECTION) {
    console.log(`To reach it from your own machine: ssh -N -L ${port}:127.0.0.1:${port} <this machine>`);
  }
  console.log('Press Ctrl+C to stop.');
  if (options.open) openBrowser(address);
}
