// Starts a probe, and keeps what came of it while other tabs are shown.
import { DEFAULT_TEXT } from '../../core/model/probe-defaults';
import { convertingClient } from '../session/converting';
import { runJob } from '../session/jobs';
import { currentClient, useSession } from '../session/session';
import { paneState, useView, type ProbeState } from '../session/view';

export interface ProbeForm {
  text: string;
  /** As typed. Empty stands for the default. */
  tolerance: string;
}

export const INITIAL_FORM: ProbeForm = { text: DEFAULT_TEXT, tolerance: '' };

export async function startProbe(): Promise<void> {
  const { text, tolerance } = paneState('probe', INITIAL_FORM);
  const request = {
    text,
    tolerance: tolerance.trim() === '' ? undefined : Number(tolerance.replace(/^(\s*0),/, '$1.')),
  };
  await follow(async (options) => {
    const [client, reporting] = [convertingClient(), currentClient()];
    const report = await client.with(options).probe(request);
    if (client !== reporting) await reporting.remote.keepProbe(report);
    return { report };
  });
}

/** After a conversion. */
export async function probeAgainstSource(): Promise<void> {
  useView.setState({ tab: 'probe' });
  const hint = 'The download is too large for the page to hold. Choose it as the other model, and run the probe.';
  const outcome = await follow(async (options) =>
    (await convertingClient().with(options).probeOutput()) ? undefined : { hint },
  );
  useView.setState(({ otherModels }) => ({ otherModels: { ...otherModels, serial: otherModels.serial + 1 } }));
  if (outcome === undefined) await startProbe();
}

async function follow(work: Parameters<typeof runJob<ProbeState | undefined>>[1]): Promise<ProbeState | undefined> {
  const { epoch } = useSession.getState();
  useView.setState({ probe: {} });
  const { status, value, failure } = await runJob('probe', work);
  const outcome =
    status === 'done' ? value : failure === undefined ? { hint: 'The probe was cancelled.' } : { failure };
  if (useSession.getState().epoch !== epoch) return {};
  useView.setState({ probe: outcome ?? {} });
  return outcome;
}
