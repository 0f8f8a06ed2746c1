// The one place that knows how a session is reached.
import { launcherSession, SessionClient } from '../../client/session-client';
import { usePage } from './page';

type OnCrash = (client: SessionClient, reason: Error) => void;

let idle: SessionClient | undefined;

/** A new session, for one drop. */
export function connect(onCrash: OnCrash): SessionClient {
  const taken = idle;
  idle = undefined;
  if (taken) return taken;
  const client: SessionClient = new SessionClient((reason) => {
    if (idle === client) idle = undefined;
    onCrash(client, reason);
  });
  return client;
}

/** Starts a worker now, so that the next drop need not wait for one. */
export function connectAhead(onCrash: OnCrash): void {
  idle = connect(onCrash);
}

/** For a question that needs no files. */
export function idleClient(): SessionClient | undefined {
  return idle;
}

const inLauncher = new WeakSet<SessionClient>();

/** The launcher serves the page under its token. */
export function isLauncherPage(): boolean {
  return /^\/[\da-f]{32}\//.test(location.pathname);
}

export function runsInLauncher(client: SessionClient | undefined): boolean {
  return client !== undefined && inLauncher.has(client);
}

/** A session beside the launcher's files. */
export function connectToLauncher(onCrash: OnCrash): SessionClient {
  const transport = launcherSession({
    onConnection: (connected) => usePage.setState({ launcher: connected ? 'connected' : 'reconnecting' }),
    onFilesChanged: () => usePage.setState(({ fileChanges }) => ({ fileChanges: fileChanges + 1 })),
    onRestarted: (notice) => usePage.setState({ launcher: 'restarted', notice }),
    onUnreachable() {
      inLauncher.delete(client);
      usePage.setState({ launcher: 'fetching' });
    },
  });
  const client: SessionClient = new SessionClient((reason) => onCrash(client, reason), transport);
  inLauncher.add(client);
  return client;
}
