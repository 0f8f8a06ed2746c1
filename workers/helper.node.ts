import { parentPort } from 'node:worker_threads';
import nodeEndpoint from 'comlink/dist/esm/node-adapter';
import { ScanHelper } from '../src/api/scan/helper';
import { nodePlatform } from '../src/platform/node/platform';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';

// A helper is given its files, and looks for none.
const platform = nodePlatform({ confined: true, warn() {} });
if (parentPort) exposeCalls(new Dispatcher(new ScanHelper(platform)), nodeEndpoint(parentPort));
