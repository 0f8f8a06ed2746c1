import { existsSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { browserFile } from '../browser/file';
import { urlOf, type DroppedFile, type FileLocation } from '../file-ref';
import type { HubAccess } from '../../core/remote/hub-address';
import { withScheme } from '../../core/remote/url-text';
import { applyPattern, MAX_PATTERN_MS, patternTooSlow } from '../pattern';
import { NO_THREADS, type Platform, type Threads } from '../platform';
import type { ScanStore } from '../scan-store';
import { diskDestination } from './destination';
import { diskFile, type DiskFile } from './file';
import { locatePaths, type DiskPolicy } from './locate';

const URL_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;
/** A mistyped `model.ckpt/x` must not become a request. */
const PLAIN_HOST = /^(localhost|[\d.]+\.\d+\.\d+\.\d+|[^/]+(:\d+|\.(com?|org|net|edu|gov|io|ai|cloud)))\//i;

export type NodeFile = DiskFile | DroppedFile;

/** The URL that a PATH stands for, if any. Without a scheme, it must plainly begin with a host, and not with a folder. */
export function urlMeantBy(address: string): string | undefined {
  if (URL_SCHEME.test(address)) return address;
  return PLAIN_HOST.test(address) && !existsSync(address.split('/')[0]) ? withScheme(address) : undefined;
}

async function locateRemote(urls: string[], given: HubAccess = {}): Promise<FileLocation<DroppedFile>[]> {
  const [{ locateUrls }, { hubAccessFor }] = await Promise.all([import('../http/locate'), import('./hub-access')]);
  return locateUrls(urls, await hubAccessFor(urls, given, process.env));
}

/** A place to save to is the path of a folder. */
export function nodePlatform(
  policy: DiskPolicy,
  threads: Threads = NO_THREADS,
  scans?: ScanStore<NodeFile>,
): Platform<NodeFile, string> {
  return {
    async locate(given, _, hub = {}) {
      const meant = given.map((address) => urlMeantBy(address) ?? address);
      const addresses = given.some(urlMeantBy)
        ? await (await import('./hub-access')).withHubCache(meant, hub, process.env)
        : given;
      const urls = addresses.flatMap((address) => urlMeantBy(address) ?? []);
      const paths = addresses.filter((address) => !urlMeantBy(address));
      const remote = urls.length > 0 ? await locateRemote(urls, hub) : [];
      return [...(paths.length > 0 ? await locatePaths(paths, policy) : []), ...remote];
    },
    openFile: (ref) => ('place' in ref ? diskFile(ref) : browserFile(ref)),
    addressOf: (ref) => ('place' in ref ? ref.address : urlOf(ref)),
    isRemote: (ref) => 'file' in ref && 'url' in ref.file,
    destination: diskDestination,
    applyPattern: async (request) => withinTimeLimit(() => applyPattern(request)),
    threads,
    openSpill: async () => (await import('./spill')).openDiskSpill(),
    scans,
  };
}

/** V8 can interrupt a regular expression when it runs under a script's timeout. */
function withinTimeLimit<Result>(work: () => Result): Result {
  try {
    return runInNewContext('work()', { work }, { timeout: MAX_PATTERN_MS }) as Result;
  } catch (thrown) {
    throw (thrown as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? patternTooSlow() : thrown;
  }
}
