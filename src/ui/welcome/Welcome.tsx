import type { ReactNode } from 'react';
import { counted } from '../../core/text/humanize';
import { ConvertButton } from '../convert/ConvertButton';
import { ProblemList } from '../problems/ProblemList';
import { LinkQuestion } from '../remote/LinkQuestion';
import { TokenForm } from '../remote/TokenForm';
import { UrlForm } from '../remote/UrlForm';
import { runsInLauncher } from '../session/connection';
import { useSession } from '../session/session';
import { pick } from '../shell/FileInputs';
import { FormatList } from './FormatList';
import { Samples } from './Samples';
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
