import type { ReactNode } from 'react';
import { DropQuestion } from '../drops/DropQuestion';
import { followAddress } from '../remote/address';
import { WaitNote } from '../remote/WaitNote';
import { dismissNotice } from '../session/page';
import { usePage } from '../session/page';
import { dismissFailure, useSession } from '../session/session';
import { Welcome } from '../welcome/Welcome';
import { Boundary } from '../widgets/Boundary';
import { Icon } from '../widgets/Icon';
import { onDemand } from '../widgets/on-demand';
import { visible } from '../../core/text/visible';
import '../widgets/widgets.css';
import { DropTarget } from './DropTarget';
import { FileInputs } from './FileInputs';
import { Header } from './Header';
import { preloadViews, views } from './on-demand-views';
import './shell.css';

const Workspace = onDemand(async () => (await import('./Workspace')).Workspace);
// Not needed for the empty page to work, but fetched at once so that it is there for the first drop.
Workspace.preload();
const stopWaiting = useSession.subscribe(({ phase }) => {
  if (phase === 'empty') return;
  stopWaiting();
  preloadViews();
});

followAddress();

export function App(): ReactNode {
  const overview = useSession((session) => session.overview);
  const epoch = useSession((session) => session.epoch);
  const failure = useSession((session) => session.failure);
  const notice = usePage((state) => state.notice);
  return (
    <div className="app">
      <Header />
      {failure && (
        <p className="note error row banner" role="alert">
          {visible(failure)}
          <button className="quiet push" aria-label="Dismiss" onClick={dismissFailure}>
            <Icon name="close" />
          </button>
        </p>
      )}
      {notice && (
        <p className="note row banner" role="status" data-testid="notice">
          {visible(notice)}
          <button className="quiet push" aria-label="Dismiss the notice" onClick={dismissNotice}>
            <Icon name="close" />
          </button>
        </p>
      )}
      <WaitNote />
      <main>
        <Boundary key={epoch}>
          {overview?.checkpoint ? (
            <Workspace overview={overview} checkpoint={overview.checkpoint} />
          ) : overview?.savedReport ? (
            <views.ReportView overview={overview} />
          ) : (
            <Welcome />
          )}
        </Boundary>
      </main>
      <FileInputs />
      <DropTarget />
      <DropQuestion />
    </div>
  );
}
