import { expose } from 'comlink';
import { Dispatcher } from '../src/engine/dispatcher';
import { Engine } from '../src/engine/engine';
import { browserFile } from './browser-file';
import { startHelper } from './start-helper';
import { applyPatternApart } from './start-pattern';

/** Past four threads the disk and the browser's file process are the limit. */
const MOST_THREADS = 4;

const helpers = Math.min(navigator.hardwareConcurrency, MOST_THREADS) - 1;
expose(new Dispatcher(new Engine({ openFile: browserFile, applyPattern: applyPatternApart, helpers, startHelper })));
