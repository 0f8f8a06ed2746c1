import { useEffect, useRef, type ReactNode } from 'react';
import { canPickFolder, type ConvertMenu } from '../../client/saving';
import type { Result } from '../../client/types';
import { baseName } from '../../core/io/paths';
import { byteSize } from '../../core/text/humanize';
import { probeAgainstSource } from '../probe/probing';
import { changeRecordQuery } from '../records/actions';
import { convertsInPage } from '../session/converting';
import { useJob } from '../session/jobs';
import { useSession } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { usePaneState, useView } from '../session/view';
import { visible } from '../../core/text/visible';
import { CopyCommand } from '../widgets/CopyButton';
import { Wait } from '../widgets/Wait';
import './convert.css';
import { Check } from './fields';
import { chosenIn, requestOf, type Form } from './form';
import { PlanPreview } from './PlanPreview';
import { RunStatus } from './RunStatus';
import { TargetFields } from './TargetFields';
import { TensorFields } from './TensorFields';
import { useConversion } from './use-conversion';

interface Props {
  /** Each has its own saved settings. `pack` opens on the output that packs images. */
  form: 'convert' | 'pack' | 'repair';
  onClose: () => void;
}

export function ConvertDialog(props: Props): ReactNode {
  // A record file's tensors appear with the scan.
  const phase = useSession((session) => session.phase);
  const { serial } = useView((view) => view.otherModels);
  const menu = useAnswer('convertMenu', [], { keep: true, version: [phase, serial] });
  if (menu.error) throw menu.error;
  return menu.data && <Dialog {...props} menu={menu.data} />;
}

function Dialog({ menu, form: key, onClose }: Props & { menu: ConvertMenu }): ReactNode {
  const checkpoint = useSession((session) => session.overview?.checkpoint);
  const phase = useSession((session) => session.phase);
  const query = useView((view) => view.query);
  const selection = useView((view) => view.selection);
  const [form, setForm] = usePaneState<Form>(key, (key === 'pack' && menu.packing) || {});
  const otherModels = useView((view) => view.otherModels);
  const isChoosingModel = useJob('choose-model') !== undefined;
  const chosen = chosenIn(menu, { to: menu.defaultTarget, ...form });
  const { run, busy, start, verify, cancel, reset } = useConversion();
  // The filter of records is the Records tab's own.
  const where = useView((view) => view.recordQuery.filter);
  const request = { ...requestOf({ ...form, where }, chosen, query, selection), mayScan: convertsInPage() };
  // A scan can add losses to the plan, and so can a conversion that stopped because it found some.
  const plan = useAnswer('plan', [request], {
    keep: true,
    version: [phase, otherModels.serial, run?.state === 'failed'],
  });
  const change = (change: Form): void => {
    setForm({ ...form, ...change });
    if (typeof change.where === 'string') changeRecordQuery({ filter: change.where });
    reset();
  };
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  // Closed by the browser, which then gives the focus back.
  const close = (): void => dialog.current?.close();
  const probe = (): void => {
    close();
    void probeAgainstSource();
  };
  const unplanned = isChoosingModel || plan.busy || plan.cancelled || plan.error !== undefined || !plan.data?.fileCount;
  const errors = plan.data?.errors ?? [];
  const blocked = busy || unplanned || (errors.length > 0 && form.salvage !== true);
  const out = menu.outputFolder;
  const toFolder = canPickFolder();

  return (
    <dialog
      ref={dialog}
      className="convert"
      aria-labelledby="convert-title"
      closedby={busy ? 'none' : 'closerequest'}
      onClose={onClose}
      onCancel={(event) => busy && event.preventDefault()}
    >
      <h2 id="convert-title" className="clip">
        {menu.mergesInto !== undefined
          ? `Merge an adapter into ${visible(menu.mergesInto)}`
          : checkpoint && !chosen.output.packsImages
            ? `Convert ${visible(checkpoint.name)}`
            : `Pack images into ${chosen.target.label}`}
      </h2>
      <fieldset disabled={busy}>
        <TargetFields form={{ ...form, where }} change={change} menu={menu} chosen={chosen} />
        {chosen.output.changesTensors && (
          <TensorFields
            chosen={chosen}
            form={form}
            change={change}
            menu={menu}
            optimizerBytes={plan.data?.optimizerBytes}
          />
        )}
      </fieldset>
      <div className="plan" role="region" aria-label="Plan" aria-busy={plan.busy} tabIndex={0}>
        {plan.error || plan.cancelled || (plan.busy && plan.progress) ? (
          <Wait on={plan} doing="Planning" />
        ) : (
          plan.data && <PlanPreview plan={plan.data} change={busy ? undefined : change} />
        )}
      </div>
      {errors.length > 0 && (
        <fieldset className="note error salvage" data-testid="convert-salvage" disabled={busy}>
          <p className="clip" title={visible(errors.join(' '))}>
            The source is damaged. {visible(errors[0])}
          </p>
          <Check form={form} change={change} field="salvage">
            Salvage: write what can still be read
          </Check>
        </fieldset>
      )}
      <div className="row convert-actions">
        {(!plan.data || plan.data.command) && <CopyCommand command={plan.data?.command ?? ''} disabled={unplanned} />}
        {!run && <DownloadNote download={plan.data?.download} />}
        {run && (
          <RunStatus
            run={run}
            onVerify={() => void verify()}
            onProbe={checkpoint?.canProbe && chosen.output.changesTensors ? probe : undefined}
          />
        )}
        <button className="push" onClick={busy ? cancel : close}>
          {busy ? 'Cancel' : 'Close'}
        </button>
        {out !== undefined && (
          <button
            disabled={blocked}
            title={`${visible(out)}, on the launcher's machine`}
            onClick={() => void start(request, { out })}
          >
            Save in {visible(baseName(out))}
          </button>
        )}
        {toFolder && (
          <button disabled={blocked} onClick={() => void start(request, 'downloads')}>
            Download
          </button>
        )}
        <button
          className="primary"
          data-testid="convert-start"
          disabled={blocked}
          onClick={() => void start(request, toFolder ? 'picked folder' : 'downloads')}
        >
          {toFolder ? 'Save to a folder…' : 'Convert and download'}
        </button>
      </div>
    </dialog>
  );
}

/** Nothing, if the files are local. */
function DownloadNote({ download }: Pick<Result<'plan'>, 'download'>): ReactNode {
  const remoteBytes = useSession((session) => session.overview?.remoteBytes ?? 0);
  if (remoteBytes === 0) return null;
  if (!download) return <span className="muted">Converting downloads up to {byteSize(remoteBytes)}.</span>;
  return (
    <span className="muted">
      Converting downloads about {byteSize(download.bytes)}
      {download.forScan > 0 && ', as it checks the unscanned values before it writes them'}.
    </span>
  );
}
