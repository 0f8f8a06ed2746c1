import type { Platform } from '../platform/platform';
import { bound, FIRST_METHODS, type Bound } from './bind';
import type * as rest from './methods/rest';
import { SessionState } from './state';

/** A session for a page, which has less code to wait for before its first drop. */
export function startSession(platform: Platform): {
  first: Bound<typeof FIRST_METHODS>;
  loadRest: () => Promise<Bound<typeof rest>>;
} {
  const state = new SessionState(platform);
  return { first: bound(FIRST_METHODS, state), loadRest: async () => bound(await import('./methods/rest'), state) };
}
