// Follows the launcher's files: the new steps of a run appear, and the view stays as it is.
import { replaceEqualDeep } from '@tanstack/react-query';
import type { Overview } from '../../client/types';
import { runsInLauncher } from './connection';
import type { Lister, Source } from './machine';
import { openListed, viewToRestore } from './opening';
import { usePage } from './page';
import { currentClient, dispatch, useSession } from './session';
import { selectTensor, useView } from './view';

let wanted = false;
let running = false;

/** Refreshes run one at a time. A change during one causes another. */
export async function followFiles(): Promise<void> {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted && useSession.getState().phase !== 'opening') {
    wanted = false;
    // The next change brings another try.
    await refreshFiles().catch(() => {});
  }
  running = false;
}

async function refreshFiles(): Promise<void> {
  const { source, overview: before, epoch } = useSession.getState();
  if (!source?.listAgain || !runsInLauncher(source.client)) return;
  const files = await source.listAgain(source.client);
  const overview = await source.client.remote.refresh(files);
  if (useSession.getState().epoch !== epoch) return void (wanted = true);
  if (overview) dispatch({ type: 'files-changed', epoch, files, overview: replaceEqualDeep(before, overview) });
  else await reopen(source, source.listAgain, before);
}

/** The checkpoint on screen has changed. It is opened again, on the same tab and with the same filter and tensor. */
async function reopen(source: Source, list: Lister, overview: Overview | undefined): Promise<void> {
  const { epoch } = useSession.getState();
  const { tab, query, selection } = useView.getState();
  const name = selection.length > 0 ? (await source.client.remote.tensorNames(selection)).at(-1) : undefined;
  if (useSession.getState().epoch !== epoch) return void (wanted = true);
  const view = viewToRestore(source, overview);
  await openListed(list, {
    ...view,
    async onShown() {
      useView.setState({ tab, query });
      const tensor = name === undefined ? undefined : await currentClient().remote.findTensor(name);
      if (tensor !== undefined) selectTensor(tensor);
      await view.onShown?.();
    },
  });
}

/** Back from this tab's own session to the launcher's, which no dropped file can enter. */
export async function followAgain(): Promise<void> {
  const { source, overview } = useSession.getState();
  const { checkpoint } = viewToRestore(source, overview);
  if (source?.listAgain) await openListed(source.listAgain, { checkpoint });
}

export function followLauncher(): void {
  usePage.subscribe((now, before) => now.fileChanges !== before.fileChanges && void followFiles());
  useSession.subscribe(
    (now, before) => wanted && before.phase === 'opening' && now.phase !== 'opening' && void followFiles(),
  );
}
