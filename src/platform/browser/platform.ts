import type { DroppedFile } from '../file-ref';
import { locateUrls } from '../http/locate';
import type { Platform, Threads } from '../platform';
import { browserFile } from './file';
import { applyPatternApart } from './pattern';
import { downloadDestination } from './save-download';
import { folderDestination } from './save-folder';
import type { BrowserTarget } from './save-target';

/** For a worker of the page. */
export function browserPlatform(threads: Threads): Platform<DroppedFile, BrowserTarget> {
  return {
    locate: locateUrls,
    openFile: browserFile,
    isRemote: ({ file }) => 'url' in file,
    destination: (target) => ('folder' in target ? folderDestination(target.folder) : downloadDestination(target.page)),
    applyPattern: applyPatternApart,
    threads,
  };
}
