// The one place that knows how a session is reached.
import { SessionClient } from '../../client/session-client';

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
export function spareClient(): SessionClient | undefined {
  return spare;
}
