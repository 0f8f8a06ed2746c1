import { runInNewContext } from 'node:vm';
import { browserFile } from '../browser/file';
import { urlOf, type DroppedFile } from '../file-ref';
import { applyPattern, MAX_PATTERN_MS, patternTooSlow } from '../pattern';
import { NO_THREADS, type Platform, type Threads } from '../platform';
import type { ScanStore } from '../scan-store';
import { diskDestination } from './destination';
import { diskFile, type DiskFile } from './file';
import { locatePaths, type DiskPolicy } from './locate';

const URL_SCHEME = /^[a-z][a-z\d+.-]+:\/\//i;

export type NodeFile = DiskFile | DroppedFile;

export function isUrl(address: string): boolean {
  return URL_SCHEME.test(address);
}

/** A place to save to is the path of a folder. */
export function nodePlatform(
  policy: DiskPolicy,
  threads: Threads = NO_THREADS,
  scans?: ScanStore<NodeFile>,
): Platform<NodeFile, string> {
  return {
    async locate(addresses) {
      const [urls, paths] = [addresses.filter(isUrl), addresses.filter((address) => !isUrl(address))];
      const remote = urls.length > 0 ? await (await import('../http/locate')).locateUrls(urls) : [];
      return [...(paths.length > 0 ? await locatePaths(paths, policy) : []), ...remote];
    },
    openFile: (ref) => ('place' in ref ? diskFile(ref) : browserFile(ref)),
    addressOf: (ref) => ('place' in ref ? ref.address : urlOf(ref)),
    isRemote: (ref) => 'file' in ref && 'url' in ref.file,
    destination: diskDestination,
    applyPattern: async (request) => withinTimeLimit(() => applyPattern(request)),
    threads,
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
