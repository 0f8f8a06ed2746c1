import type { ReactNode } from 'react';
import { byteSize } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { runsInLauncher } from '../session/connection';
import { followAgain, followFiles } from '../session/following';
import { scanOf, type Scan } from '../session/machine';
import { cancelOpening } from '../session/opening';
import { usePage } from '../session/page';
import { cancelScan, pauseScan, startScan } from '../session/scanning';
import { useSession } from '../session/session';
import { confirmFiles } from '../session/watching';
import { Meter } from '../widgets/Meter';
import { ToneIcon } from '../widgets/Verdict';

export function Status(): ReactNode {
  const phase = useSession((session) => session.phase);
  const progress = useSession((session) => (session.phase === 'opening' ? session.progress : undefined));
  const scan = useSession(scanOf);
  const verdict = useSession((session) =>
    session.phase === 'ready' && session.overview.checkpoint ? session.overview.verdict : undefined,
  );
  return (
    <div className="status row push" data-testid="status" data-state={phase}>
      {phase === 'opening' && (
        <>
          Opening
          <Meter label="Opening" progress={progress} />
          <button onClick={() => void cancelOpening()}>Cancel</button>
        </>
      )}
      {scan && <ScanControls scan={scan} />}
      <LauncherState scan={scan} />
      <span role="status" className={`row ${verdict?.tone ?? ''}`} title={verdict && visible(verdict.text)}>
        {verdict && <ToneIcon tone={verdict.tone} />}
        {verdict?.brief}
      </span>
    </div>
  );
}

function LauncherState({ scan }: { scan: Scan | undefined }): ReactNode {
  const inLauncher = useSession(({ source }) => runsInLauncher(source?.client));
  const hasLauncherFiles = useSession(({ source }) => source?.listAgain?.launcher);
  const state = usePage(({ launcher }) => launcher);
  if (state === 'restarted') {
    return (
      <span className="warn" title="Open the new address that it printed.">
        The launcher was restarted
      </span>
    );
  }
  if (state === 'fetching') {
    return (
      <span
        className="warn"
        title="No WebSocket reaches the launcher, so this page fetches the files, which is slower."
      >
        Fetching
      </span>
    );
  }
  if (state === 'reconnecting') {
    return (
      <span className="warn" role="alert" title="Check that the launcher and the tunnel are running.">
        Reconnecting to the launcher…
      </span>
    );
  }
  if (hasLauncherFiles && !inLauncher) {
    return (
      <>
        <span className="warn">Not following</span>
        <button title="Ends the comparison with the dropped file" onClick={() => void followAgain()}>
          Follow again
        </button>
      </>
    );
  }
  if (!inLauncher || scan?.status === 'stopped') return null;
  // It has the automation id `start-scan`, which scripts click to have a launcher's files scanned.
  return (
    <button
      data-testid="start-scan"
      title="Look for new and changed files now"
      onClick={() => void followFiles().then(confirmFiles)}
    >
      Refresh
    </button>
  );
}

function ScanControls({ scan }: { scan: Scan }): ReactNode {
  if (scan.status === 'offered') {
    return (
      <button className="primary" data-testid="start-scan" onClick={() => void startScan()}>
        Scan (downloads {byteSize(scan.bytes)})
      </button>
    );
  }
  if (scan.status === 'stopped') {
    return (
      <>
        Scan stopped
        <button data-testid="start-scan" onClick={() => void startScan()}>
          Scan the rest
        </button>
      </>
    );
  }
  if (scan.status === 'preparing') return <Meter label="Opening" progress={undefined} />;
  const { progress } = scan;
  const paused = scan.status === 'paused';
  const rate = progress?.bytesASecond;
  return (
    <>
      <Meter label="Scanning" progress={progress} />
      <span className="rate">{paused ? 'paused' : rate === undefined ? 'scanning' : `${byteSize(rate)}/s`}</span>
      <button onClick={() => pauseScan(!paused)}>{paused ? 'Resume' : 'Pause'}</button>
      <button onClick={cancelScan}>Cancel</button>
    </>
  );
}
