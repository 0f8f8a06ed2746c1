import type { ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { visible } from '../../core/text/visible';
import { CompareButton } from '../compare/CompareButton';
import { ConvertButton } from '../convert/ConvertButton';
import { choose, closeFiles } from '../session/opening';
import { useSession } from '../session/session';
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
      {overview && checkpoint && <Identity choices={overview.choices} checkpoint={checkpoint} />}
      <Status />
      {checkpoint && (
        <>
          <button onClick={() => pick('open-files')}>Open…</button>
          <button onClick={() => pick('open-folder')}>Folder…</button>
        </>
      )}
      {overview && checkpoint && (checkpoint.tensors > 0 || checkpoint.records) && (
        <CompareButton choices={overview.choices} shown={checkpoint.choice} />
      )}
      {checkpoint && <ConvertButton key={`convert-${epoch}`}>Convert…</ConvertButton>}
      {phase !== 'empty' && <ReportButton key={epoch} />}
      <Shortcuts />
    </header>
  );
}

function Identity({
  choices,
  checkpoint,
}: {
  choices: Overview['choices'];
  checkpoint: CheckpointOverview;
}): ReactNode {
  const { title, format, facts, model } = checkpoint;
  const mixed = choices.some((choice) => choice.format !== format);
  return (
    <div className="identity">
      {choices.length > 1 ? (
        <select
          aria-label="Checkpoint"
          value={checkpoint.choice}
          onChange={(event) => void choose(Number(event.target.value))}
        >
          {choices.map((choice, index) => (
            <option key={index} value={index}>
              {visible(choice.title)}
              {mixed && ` · ${choice.format}`}
              {choice.current && ' (current)'}
              {choice.failure !== undefined && ' (does not open)'}
            </option>
          ))}
        </select>
      ) : (
        <h2 className="clip" title={visible(title)}>
          {visible(title)}
        </h2>
      )}
      <p className="muted clip" title={visible([...(model ?? []), ...facts].join(' · '))}>
        {model && <span className="model-facts">{visible(model.join(' · '))} </span>}
        {facts.join(' · ')}
      </p>
    </div>
  );
}
