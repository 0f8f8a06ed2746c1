import { expose } from 'comlink';
import type { BrowserTarget } from '../src/engine/conversion/browser-target';
import { Dispatcher, type DroppedFile } from '../src/engine/dispatcher';
import { Engine } from '../src/engine/engine';
import type { Platform } from '../src/engine/platform';
import { browserFile } from './browser-file';
import { locate } from './http-locate';
import { downloadDestination } from './save-download';
import { folderDestination } from './save-folder';
import { startHelper } from './start-helper';
import { applyPatternApart } from './start-pattern';

/** Past four threads the disk and the browser's file process are the limit. */
const MOST_THREADS = 4;

const platform: Platform<DroppedFile, BrowserTarget> = {
  openFile: browserFile,
  network: { locate, remotePath: ({ path, file }) => ('url' in file ? path : undefined) },
  destination: (target) => ('folder' in target ? folderDestination(target.folder) : downloadDestination(target.page)),
  applyPattern: applyPatternApart,
  helpers: Math.min(navigator.hardwareConcurrency, MOST_THREADS) - 1,
  startHelper,
};

expose(new Dispatcher(new Engine(platform)));
