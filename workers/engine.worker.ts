// A page's session, or one of its task workers. They are one script, so a task worker starts from code that is already fetched.
import { TaskWorker } from '../src/api/scheduler/worker';
import { applyPatternApart } from '../src/platform/browser/pattern';
import { browserPlatform } from '../src/platform/browser/platform';
import { openStorageSpill, removeAbandonedSpills } from '../src/platform/browser/spill';
import { workerThreads, isTaskWorker } from '../src/platform/browser/threads';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';
import { startSession } from '../src/session/start';

if (isTaskWorker()) exposeCalls(new Dispatcher(new TaskWorker(browserPlatform({ openSpill: openStorageSpill }))));
else {
  const { first, loadRest } = startSession(
    browserPlatform({ threads: workerThreads, applyPattern: applyPatternApart, openSpill: openStorageSpill }),
  );
  exposeCalls(new Dispatcher(first, loadRest));
  void removeAbandonedSpills();
}
