// The second checkpoint of a merge: the open adapter's base, or an adapter for the open model.
import { create } from 'zustand';
import type { DroppedFile } from '../../client/types';
import { reopenInPage } from '../drops/receiving';
import { runsInLauncher } from '../session/connection';
import { currentClient, useSession } from '../session/session';
import { useView } from '../session/view';

interface Partner {
  /** It goes with the checkpoint that was on screen then. */
  epoch?: number;
  /** Rises with each choice. */
  serial: number;
  chosen: boolean;
  opening?: boolean;
  failure?: string;
}

const useStore = create<Partner>(() => ({ serial: 0, chosen: false }));
const NONE = useStore.getState();

export function usePartner(): Partner {
  const epoch = useSession((session) => session.epoch);
  return useStore((partner) => (partner.epoch === epoch ? partner : NONE));
}

export async function choosePartner(second: DroppedFile[] | number | null): Promise<void> {
  if (Array.isArray(second) && runsInLauncher(currentClient())) {
    return reopenInPage(async () => {
      await choosePartner(second);
      useView.setState({ tab: 'adapter' });
    });
  }
  const { epoch } = useSession.getState();
  const before = useStore.getState();
  const chosen = before.epoch === epoch && before.chosen;
  useStore.setState({ epoch, chosen, opening: true, failure: undefined });
  const outcome = await currentClient()
    .call('choosePartner', [second])
    .then(
      () => ({ chosen: second !== null }),
      (thrown: Error) => ({ failure: thrown.message }),
    );
  if (useStore.getState().epoch === epoch)
    useStore.setState(({ serial }) => ({ ...outcome, opening: false, serial: serial + 1 }));
}
