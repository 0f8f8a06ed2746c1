import { urlOf, type DroppedFile } from '../file-ref';
import { applyPattern } from '../pattern';
import { NO_THREADS, type Platform } from '../platform';
import { browserDestination } from './destination';
import { browserFile } from './file';
import type { BrowserTarget } from './save-target';

/** The page's session brings its workers and its storage. The library, in someone else's page, has neither. */
export function browserPlatform(
  own: Partial<Pick<Platform, 'threads' | 'applyPattern' | 'openSpill'>> = {},
): Platform<DroppedFile, BrowserTarget> {
  return {
    locate: async (addresses, _, hub) => (await import('../http/locate')).locateUrls(addresses, hub),
    openFile: browserFile,
    addressOf: urlOf,
    isRemote: ({ file }) => 'url' in file,
    destination: browserDestination,
    applyPattern: async (request) => applyPattern(request),
    threads: NO_THREADS,
    openSpill: async () => undefined,
    ...own,
  };
}
