import type { ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { visible } from '../../core/text/visible';
import { CompareButton } from '../compare/CompareButton';
import { ConvertButton } from '../convert/ConvertButton';
import { closeFiles } from '../session/opening';
import { useSession } from '../session/session';
import { CheckpointPicker } from './CheckpointPicker';
import { pick } from './FileInputs';
import { ReportButton } from './ReportButton';
import { Shortcuts } from './Shortcuts';
import { Status } from './Status';

export function Header(): ReactNode {
  const overview = useSession((session) => session.overview);
  const phase = useSession((session) => session.phase);
  const epoch = useSession((session) => session.epoch);
  const checkpoint = overview?.checkpoint;
  return (
    <header className="header row">
      <title>{checkpoint ? `${visible(checkpoint.title)} · Tensorglass` : 'Tensorglass'}</title>
      <h1>
        <button className="brand" title="Back to the start page" onClick={closeFiles}>
          <img src="icon.svg" alt="" width={20} height={20} />
          Tensorglass
        </button>
      </h1>
      {overview && checkpoint && <Identity overview={overview} checkpoint={checkpoint} />}
      {overview?.savedReport && (
        <div className="identity">
          <h2 className="clip">{visible(overview.savedReport)}</h2>
        </div>
      )}
      <Status />
      {(checkpoint ?? overview?.savedReport) && (
        <>
          <button onClick={() => pick('open-files')}>Open…</button>
          <button onClick={() => pick('open-folder')}>Folder…</button>
        </>
      )}
      {overview && (checkpoint ?? overview.savedReport) && (
        <CompareButton overview={overview} shown={checkpoint?.choice ?? -1} />
      )}
      {checkpoint && <ConvertButton key={`convert-${epoch}`}>Convert…</ConvertButton>}
      {phase !== 'empty' && <ReportButton key={epoch} />}
      <Shortcuts />
    </header>
  );
}

function Identity({ overview, checkpoint }: { overview: Overview; checkpoint: CheckpointOverview }): ReactNode {
  const { title, facts, model } = checkpoint;
  return (
    <div className="identity">
      {overview.choices.length > 1 ? (
        <CheckpointPicker overview={overview} checkpoint={checkpoint} />
      ) : (
        <h2 className="clip" title={visible(title)}>
          {visible(title)}
        </h2>
      )}
      <p className="muted" title={visible([...(model ?? []), ...facts].join(' · '))}>
        {model && <span className="model-facts clip">{visible(model.join(' · '))} </span>}
        <span className="clip">{facts.join(' · ')}</span>
      </p>
    </div>
  );
}
