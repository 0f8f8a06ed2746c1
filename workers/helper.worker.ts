import { ScanHelper } from '../src/api/scan/helper';
import { browserPlatform } from '../src/platform/browser/platform';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';

exposeCalls(new Dispatcher(new ScanHelper(browserPlatform())));
