// The second checkpoint of a merge: the open adapter's base, or an adapter for the open model.
import type { DroppedFile } from '../../client/types';
import { runsInLauncher } from '../session/connection';
import { runJob } from '../session/jobs';
import { reopenInPage } from '../session/opening';
import { currentClient, useSession } from '../session/session';
import { useView } from '../session/view';

export async function choosePartner(second: DroppedFile[] | number | null): Promise<void> {
  if (Array.isArray(second) && runsInLauncher(currentClient())) {
    return reopenInPage(async () => {
      await choosePartner(second);
      useView.setState({ tab: 'adapter' });
    });
  }
  const { epoch } = useSession.getState();
  useView.setState(({ partner }) => ({ partner: { ...partner, failure: undefined } }));
  const { status, failure } = await runJob('partner', (options) => currentClient().with(options).choosePartner(second));
  if (useSession.getState().epoch !== epoch) return;
  useView.setState(({ partner: { serial, chosen } }) => ({
    partner: { serial: serial + 1, chosen: status === 'done' ? second !== null : chosen, failure },
  }));
}
