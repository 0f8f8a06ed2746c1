// New steps of a running job appear, and what is on screen stays.
import { replaceEqualDeep } from '@tanstack/react-query';
import { runsInLauncher, useLauncher } from './connection';
import { openListed, samePlace } from './opening';
import { dispatch, useSession } from './session';

let wanted = false;
let running = false;

/** One look at a time, and another after it if the files changed meanwhile. */
export async function followFiles(): Promise<void> {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted && useSession.getState().phase !== 'opening') {
    wanted = false;
    // The next change brings another try.
    await takeInFiles().catch(() => {});
  }
  running = false;
}

async function takeInFiles(): Promise<void> {
  const { source, overview: before, epoch } = useSession.getState();
  if (!source?.listAgain || !runsInLauncher(source.client)) return;
  const files = await source.listAgain(source.client);
  const overview = await source.client.call('refresh', [files]);
  if (useSession.getState().epoch !== epoch) return void (wanted = true);
  if (overview) dispatch({ type: 'files-changed', epoch, files, overview: replaceEqualDeep(before, overview) });
  else await openListed(source.listAgain, samePlace(source, before));
}

export function followLauncher(): void {
  useLauncher.subscribe((now, before) => now.changes !== before.changes && void followFiles());
  useSession.subscribe(
    (now, before) => wanted && before.phase === 'opening' && now.phase !== 'opening' && void followFiles(),
  );
}
