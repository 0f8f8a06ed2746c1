import { urlOf, type DroppedFile } from '../file-ref';
import { applyPattern } from '../pattern';
import { NO_THREADS, type Platform } from '../platform';
import { browserDestination } from './destination';
import { browserFile } from './file';
import type { BrowserTarget } from './save-target';

/** The page's session brings its workers. A helper has none, and nor has the library in someone else's page. */
export function browserPlatform(
  workers: Partial<Pick<Platform, 'threads' | 'applyPattern'>> = {},
): Platform<DroppedFile, BrowserTarget> {
  return {
    locate: async (addresses, _, hub) => (await import('../http/locate')).locateUrls(addresses, hub),
    openFile: browserFile,
    addressOf: urlOf,
    isRemote: ({ file }) => 'url' in file,
    destination: browserDestination,
    applyPattern: async (request) => applyPattern(request),
    threads: NO_THREADS,
    ...workers,
  };
}
