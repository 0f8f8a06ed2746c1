import { applyPatternApart } from '../src/platform/browser/pattern';
import { browserPlatform } from '../src/platform/browser/platform';
import { helperWorkers } from '../src/platform/browser/threads';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';
import { createSession } from '../src/session/session';

exposeCalls(
  new Dispatcher(createSession(browserPlatform({ threads: helperWorkers, applyPattern: applyPatternApart }))),
);
