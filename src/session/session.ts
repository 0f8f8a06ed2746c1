import type { Platform } from '../platform/platform';
import * as rest from './methods/rest';
import { bound, FIRST_METHODS, type Bound } from './start';
import { SessionState } from './state';

const METHODS = { ...FIRST_METHODS, ...rest };

/** All that a page can ask. */
export type Session = Bound<typeof METHODS>;

export function createSession(platform: Platform): Session {
  return bound(METHODS, new SessionState(platform));
}
