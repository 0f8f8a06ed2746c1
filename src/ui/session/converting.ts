// Which session converts and probes. Chosen files never leave this tab, so under the launcher they need one in the page.
import type { SessionClient } from '../../client/session-client';
import type { Method } from '../../client/types';
import { currentClient, useSession } from './session';

const CONVERTING = new Set<Method>([
  'convertMenu',
  'plan',
  'modelMenu',
  'adapterView',
  'adapterChanges',
  'probeDownload',
]);

let inPage: SessionClient | undefined;

export function convertingClient(): SessionClient {
  return inPage ?? currentClient();
}

export function convertsInPage(): boolean {
  return inPage !== undefined;
}

export function clientFor(method: Method): SessionClient {
  return CONVERTING.has(method) ? convertingClient() : currentClient();
}

/** Converts and probes in `client` until the checkpoint changes. The launcher's session still does the rest. */
export function convertIn(client: SessionClient | undefined): void {
  inPage?.close();
  inPage = client;
}

useSession.subscribe((now, before) => now.epoch !== before.epoch && convertIn(undefined));
