import type { SessionClient } from '../../client/session-client';
import type { Alignment, DroppedFile } from '../../client/types';
import { rescan } from './scanning';
import { dispatch, useSession } from './session';
import { useView } from './view';

type Second =
  { choice: number; roots?: string[] } | { files: DroppedFile[] | Promise<DroppedFile[]>; earlier?: DroppedFile[][] };

/** Compares the open checkpoint with other files, or with another of those that were dropped with it. */
export function compareWith(second: Second): Promise<void> {
  return rescan((client) => setSecond(client, second));
}

/** For use within `rescan`. Files that do not open are kept too, since the next drop may bring the rest. */
export async function setSecond(client: SessionClient, second: Second): Promise<void> {
  const { epoch } = useSession.getState();
  const [given, earlier] = 'files' in second ? [await second.files, second.earlier ?? []] : [second.choice, []];
  const drops = typeof given === 'number' ? [] : [given, ...earlier];
  dispatch({ type: 'second-dropped', epoch, drops });
  await client.remote.compareWith(given, 'roots' in second ? second.roots : undefined);
  dispatch({ type: 'second-opened', epoch, files: drops.at(0) });
  useView.setState({ tab: 'compare' });
}

export function align(alignment: Alignment): Promise<void> {
  return rescan((client) => client.remote.align(alignment));
}

export function stopComparing(): Promise<void> {
  dispatch({ type: 'second-dropped', epoch: useSession.getState().epoch, drops: [] });
  return rescan((client) => client.remote.stopComparing());
}
