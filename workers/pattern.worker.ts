import type { PatternService } from '../src/platform/browser/pattern';
import { applyPattern } from '../src/platform/pattern';
import { Dispatcher } from '../src/platform/rpc/dispatcher';
import { exposeCalls } from '../src/platform/rpc/transport';

exposeCalls(new Dispatcher<PatternService>({ ready() {}, apply: (_, request) => applyPattern(request) }));
