import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { counted } from '../../core/text/humanize';
import { ConvertButton } from '../convert/ConvertButton';
import { ProblemList } from '../problems/ProblemList';
import { LinkQuestion } from '../remote/LinkQuestion';
import { TokenForm } from '../remote/TokenForm';
import { UrlForm } from '../remote/UrlForm';
import { idleClient, runsInLauncher } from '../session/connection';
import { currentClient, useSession } from '../session/session';
import { pick } from '../shell/FileInputs';
import { linkTo, listSamples, openSample } from './sample-files';
import './welcome.css';

/** The empty page. It also says why a drop could not be opened. */
export function Welcome(): ReactNode {
  const overview = useSession((session) => session.overview);
  const opening = useSession((session) => session.phase === 'opening');
  const following = useSession(({ source }) => runsInLauncher(source?.client));
  const isEmpty = useSession(({ source }) => source?.files.length === 0);
  if (opening) return <p className="placeholder">Opening…</p>;
  return (
    <div className="scroll welcome">
      <div className="welcome-column">
        <LinkQuestion />
        <TokenForm />
        {overview && overview.images > 0 && (
          <section className="offer row">
            <p>What you dropped has {counted(overview.images, 'image')}.</p>
            <span className="push" />
            <ConvertButton>Pack into RecordIO…</ConvertButton>
          </section>
        )}
        {overview && following && (
          <section className="offer" role="status" data-testid="waiting">
            <p>Waiting for the first checkpoint. It opens here as soon as it is saved.</p>
          </section>
        )}
        {overview && !(following && isEmpty) && overview.images < Math.max(1, overview.unrecognizedCount / 2) && (
          <section className="refusal" aria-label="Nothing could be opened" role="alert">
            <ProblemList overview={overview} />
          </section>
        )}
        <section className="drop-zone">
          <img src="icon.svg" alt="" width={52} height={52} />
          <h2>Drop a checkpoint here</h2>
          <p className="muted">
            Files or a whole folder, of any size. They are read in this tab, and nothing is uploaded.
          </p>
          <div className="row">
            <button className="primary" onClick={() => pick('open-files')}>
              Choose files
            </button>
            <button onClick={() => pick('open-folder')}>Choose a folder</button>
          </div>
          <UrlForm />
          <FormatList />
        </section>
        <Samples />
      </div>
    </div>
  );
}

/** The formats that the engine reads. With no files open, the session that waits for the next drop is asked. */
function FormatList(): ReactNode {
  const epoch = useSession((session) => session.epoch);
  const { data: names } = useQuery({
    queryKey: ['formatNames', epoch],
    queryFn: () => (idleClient() ?? currentClient()).remote.formatNames(),
    placeholderData: keepPreviousData,
  });
  return (
    <ul className="formats" aria-label="Formats">
      {names?.map((name) => (
        <li key={name}>{name}</li>
      ))}
    </ul>
  );
}

function Samples(): ReactNode {
  const { data: samples } = useQuery({ queryKey: ['samples'], queryFn: listSamples });
  if (!samples) return null;
  return (
    <section className="samples" aria-label="Samples">
      <h3 className="muted">Or try a sample</h3>
      <ul>
        {samples.map((sample) => (
          <li key={sample.id}>
            <a
              href={linkTo(sample)}
              onClick={(event) => {
                if (event.ctrlKey || event.metaKey || event.shiftKey) return;
                event.preventDefault();
                openSample(sample);
              }}
            >
              <b>{sample.title}</b>
              <span className="muted">{sample.about}</span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
