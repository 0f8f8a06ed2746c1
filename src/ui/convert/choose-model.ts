// The other models of a conversion or a probe, such as the other half of a merge.
import type { Purpose } from '../../client/saving';
import type { SessionClient } from '../../client/session-client';
import type { DroppedFile } from '../../client/types';
import type { JobOptions } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { choiceOf, keyOf } from '../session/choices';
import { connect, runsInLauncher } from '../session/connection';
import { convertIn, convertingClient } from '../session/converting';
import { runJob } from '../session/jobs';
import { showFailure, useSession } from '../session/session';
import { useView } from '../session/view';

/** `partner` is the base of the adapter on screen, or an adapter for the model on screen. */
export type ModelPurpose = Purpose | 'partner';
/** Other files, one of the drop's checkpoints, or none. */
type Model = DroppedFile[] | number | null;

/** What was chosen in the launcher's session, by `keyOf`, to be chosen again in the page's. */
let earlier: { epoch: number; purpose: ModelPurpose; key: string }[] = [];

function choose(client: SessionClient, options: JobOptions, purpose: ModelPurpose, model: Model): Promise<void> {
  const remote = client.with(options);
  return purpose === 'partner' ? remote.choosePartner(model) : remote.chooseModel(purpose, model);
}

function onCrash(_: SessionClient, reason: Error): void {
  convertIn(undefined);
  useView.setState(({ otherModels }) => ({ otherModels: { serial: otherModels.serial + 1, chosen: false } }));
  showFailure(reason);
}

/** Opens the launcher's checkpoint in the page too, without a scan. If anything fails, the launcher goes on converting. */
async function chooseInPage(options: JobOptions, purpose: ModelPurpose, files: DroppedFile[]): Promise<void> {
  const { source, overview, epoch } = useSession.getState();
  if (!source || !overview?.checkpoint) return;
  const client = connect(onCrash);
  try {
    const remote = client.with(options);
    let opened = await remote.open(source.files);
    // In a large folder, opening stops at the first checkpoints that it finds.
    if (opened.choices.length < overview.choices.length) opened = (await remote.refresh(source.files)) ?? opened;
    const find = (key: string): number => {
      const choice = choiceOf(opened, key);
      return choice >= 0 ? choice : fail('missing-file', `There is no checkpoint named ${key} here any more.`);
    };
    await remote.choose(find(keyOf(overview, overview.checkpoint.choice)));
    const compared = overview.comparison?.choice;
    if (compared !== undefined) await remote.chooseModel('probe', find(keyOf(overview, compared)));
    for (const one of earlier) if (one.epoch === epoch) await choose(client, options, one.purpose, find(one.key));
    await choose(client, options, purpose, files);
  } catch (thrown) {
    client.close();
    throw thrown;
  }
  if (useSession.getState().epoch === epoch) convertIn(client);
  else client.close();
}

export async function chooseModel(purpose: ModelPurpose, model: Model): Promise<void> {
  const { epoch, overview } = useSession.getState();
  useView.setState(({ otherModels }) => ({ otherModels: { ...otherModels, failure: undefined } }));
  const { status, failure } = await runJob('choose-model', async (options) => {
    const client = convertingClient();
    if (Array.isArray(model) && runsInLauncher(client)) return chooseInPage(options, purpose, model);
    await choose(client, options, purpose, model);
    if (model === null) earlier = earlier.filter((one) => one.purpose !== purpose);
    if (typeof model === 'number' && overview && runsInLauncher(client))
      earlier.push({ epoch, purpose, key: keyOf(overview, model) });
  });
  if (useSession.getState().epoch !== epoch) return;
  useView.setState(({ otherModels: { serial, chosen } }) => ({
    otherModels: {
      serial: serial + 1,
      chosen: purpose === 'partner' && status === 'done' ? model !== null : chosen,
      failure: failure === undefined ? undefined : { purpose, message: failure },
    },
  }));
}
