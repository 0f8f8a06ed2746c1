import { parentPort } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter';
import { TaskWorker } from '../src/api/scheduler/worker';
import { nodePlatform } from '../src/platform/node/platform';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';

// A worker is given its files, and looks for none.
const platform = nodePlatform({ confined: true, warn() {} });
if (parentPort) exposeCalls(new Dispatcher(new TaskWorker(platform)), nodeEndpoint(parentPort));
