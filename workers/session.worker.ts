import { expose } from 'comlink';
import type { BrowserTarget } from '../src/platform/browser/save-target';
import { Dispatcher, type DroppedFile } from '../src/session/dispatcher';
import { Engine } from '../src/session/session';
import type { Platform } from '../src/platform/platform';
import { browserFile } from '../src/platform/browser/file';
import { locate } from '../src/platform/http/locate';
import { downloadDestination } from '../src/platform/browser/save-download';
import { folderDestination } from '../src/platform/browser/save-folder';
import { startHelper } from '../src/platform/browser/start-helper';
import { applyPatternApart } from '../src/platform/browser/start-pattern';

/** Past four threads the disk and the browser's file process are the limit. */
const MAX_THREADS = 4;

const platform: Platform<DroppedFile, BrowserTarget> = {
  openFile: browserFile,
  network: { locate, remotePath: ({ path, file }) => ('url' in file ? path : undefined) },
  destination: (target) => ('folder' in target ? folderDestination(target.folder) : downloadDestination(target.page)),
  applyPattern: applyPatternApart,
  helpers: Math.min(navigator.hardwareConcurrency, MAX_THREADS) - 1,
  startHelper,
};

expose(new Dispatcher(new Engine(platform)));
