// A page's session, or one of its helpers. As they are one script, a helper starts from code that is already fetched.
import { ScanHelper } from '../src/api/scan/helper';
import { applyPatternApart } from '../src/platform/browser/pattern';
import { browserPlatform } from '../src/platform/browser/platform';
import { openStorageSpill, removeAbandonedSpills } from '../src/platform/browser/spill';
import { helperWorkers, isHelperWorker } from '../src/platform/browser/threads';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';
import { startSession } from '../src/session/start';

if (isHelperWorker()) exposeCalls(new Dispatcher(new ScanHelper(browserPlatform({ openSpill: openStorageSpill }))));
else {
  const { first, loadRest } = startSession(
    browserPlatform({ threads: helperWorkers, applyPattern: applyPatternApart, openSpill: openStorageSpill }),
  );
  exposeCalls(new Dispatcher(first, loadRest));
  void removeAbandonedSpills();
}
