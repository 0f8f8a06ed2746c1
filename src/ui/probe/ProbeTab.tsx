import type { ReactNode } from 'react';
import type { CheckpointOverview } from '../../client/types';
import { DEFAULT_TOLERANCE } from '../../core/model/probe-defaults';
import type { ProbeReport } from '../../core/model/probe-report';
import { byteSize } from '../../core/text/humanize';
import { probeFacts } from '../../core/text/probe';
import { visible } from '../../core/text/visible';
import { ModelPicker } from '../convert/ModelPicker';
import { cancelJob, useJob } from '../session/jobs';
import { useAnswer } from '../session/use-answer';
import { usePaneState, useView } from '../session/view';
import { Facts, Failure } from '../widgets/labels';
import { Meter } from '../widgets/Meter';
import { Verdict } from '../widgets/Verdict';
import { LayerChart } from './LayerChart';
import { LossText } from './LossText';
import './probe.css';
import { INITIAL_FORM, startProbe } from './probing';

export function ProbeTab({ checkpoint }: { checkpoint: CheckpointOverview }): ReactNode {
  const { report, failure, hint } = useView((view) => view.probe);
  const isRunning = useJob('probe') !== undefined;
  return (
    <div className="scroll probe">
      <Form checkpoint={checkpoint} />
      <Failure message={failure} />
      {hint && (
        <p className="note neutral" role="status">
          {hint}
        </p>
      )}
      {report && <Result report={report} />}
      {!report && !failure && !hint && !isRunning && (
        <p className="placeholder">
          The probe runs the model once over this text, a layer at a time, and shows how well it predicts each token.
          With another model, such as a conversion, it finds the first layer at which the two diverge.
        </p>
      )}
    </div>
  );
}

function Form({ checkpoint: { format, isAdapter, sideFiles } }: { checkpoint: CheckpointOverview }): ReactNode {
  const [form, setForm] = usePaneState('probe', INITIAL_FORM);
  const [job, isChoosing] = [useJob('probe'), useJob('choose-model') !== undefined];
  const serial = useView((view) => view.otherModels.serial);
  const download = useAnswer('probeDownload', [], { keep: true, version: serial }).data ?? 0;
  const isGguf = format === 'GGUF';
  const isComplete = [/^config\.json$/, /^tokenizer\.(json|model)$|^merges/].every((name) =>
    sideFiles.some(({ path }) => name.test(path)),
  );
  return (
    <div className="probe-form">
      <fieldset disabled={job !== undefined}>
        <label htmlFor="probe-text">Text</label>
        <textarea
          id="probe-text"
          rows={3}
          spellCheck={false}
          value={form.text}
          onChange={({ target }) => setForm({ ...form, text: target.value })}
        />
        <span>Against</span>
        <div className="row wrap">
          <ModelPicker purpose="probe" />
          <label className="row" title="The relative L2 up to which two models compute the same">
            Tolerance
            <input
              type="text"
              inputMode="decimal"
              size={7}
              placeholder={DEFAULT_TOLERANCE.toExponential()}
              value={form.tolerance}
              onChange={({ target }) => setForm({ ...form, tolerance: target.value })}
            />
          </label>
        </div>
        {!isGguf && (
          <>
            <span>{isAdapter ? 'Base' : 'Adapter'}</span>
            <div className="row wrap">
              <ModelPicker purpose="partner" />
            </div>
          </>
        )}
        {!isGguf && !isComplete && (
          <>
            <span>Config and tokenizer</span>
            <div className="row wrap">
              <ModelPicker purpose="like" />
            </div>
          </>
        )}
      </fieldset>
      <p className="row">
        <button
          className={job ? undefined : 'primary'}
          disabled={isChoosing && !job}
          onClick={() => (job ? cancelJob('probe') : void startProbe())}
        >
          {job ? 'Cancel' : 'Run the probe'}
        </button>
        {job && <Meter label="Probing" progress={job.progress} />}
        {download > 0 && <span className="muted">It downloads up to {byteSize(download)}.</span>}
      </p>
    </div>
  );
}

function Result({ report }: { report: ProbeReport }): ReactNode {
  const { tone, verdict, notes, models } = report;
  const names = models.map(({ name }, at): [string, string] => [models.length > 1 ? 'AB'[at] : 'Model', name]);
  return (
    <>
      <div role="status">
        <Verdict tone={tone} text={verdict} />
      </div>
      <Facts facts={[...names, ...probeFacts(report)]} />
      {notes.map((note) => (
        <p key={note} className="note neutral">
          {visible(note)}
        </p>
      ))}
      <LossText report={report} />
      <LayerChart report={report} />
    </>
  );
}
