// The one place that knows how a session is reached.
import { create } from 'zustand';
import { launcherSession, SessionClient } from '../../client/session-client';

type OnCrash = (client: SessionClient, reason: Error) => void;

let spare: SessionClient | undefined;

/** A session of its own, for one drop. */
export function connect(onCrash: OnCrash): SessionClient {
  const taken = spare;
  spare = undefined;
  if (taken) return taken;
  const client: SessionClient = new SessionClient((reason) => {
    if (spare === client) spare = undefined;
    onCrash(client, reason);
  });
  return client;
}

/** Starts the next drop's session ahead of it. */
export function connectAhead(onCrash: OnCrash): void {
  spare = connect(onCrash);
}

/** For a question that needs no files. */
export function idleClient(): SessionClient | undefined {
  return spare;
}

/** `changes` rises when the launcher's files do change. `fetching` says that its sessions cannot be reached. */
export const useLauncher = create(() => ({ connected: true, fetching: false, changes: 0 }));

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
    onConnection: (connected) => useLauncher.setState({ connected }),
    onFilesChanged: () => useLauncher.setState(({ changes }) => ({ changes: changes + 1 })),
    onUnreachable() {
      inLauncher.delete(client);
      useLauncher.setState({ fetching: true });
    },
  });
  const client: SessionClient = new SessionClient((reason) => onCrash(client, reason), transport);
  inLauncher.add(client);
  return client;
}
