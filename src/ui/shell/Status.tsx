import type { ReactNode } from 'react';
import { byteSize, counted } from '../../core/text/humanize';
import { scanOf, type Scan, type Session } from '../session/machine';
import { cancelOpening } from '../session/opening';
import { cancelScan, pauseScan, startScan } from '../session/scanning';
import { useSession } from '../session/session';
import { Icon } from '../widgets/Icon';
import { Meter } from '../widgets/Meter';

function errorsOnScreen({ overview }: Session): number {
  const ofSecond = overview?.comparison?.problems.filter(({ severity }) => severity === 'error') ?? [];
  return (overview?.problemCounts.errors ?? 0) + ofSecond.length;
}

export function Status(): ReactNode {
  const phase = useSession((session) => session.phase);
  const progress = useSession((session) => (session.phase === 'opening' ? session.progress : undefined));
  const scan = useSession(scanOf);
  const errors = useSession(errorsOnScreen);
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
      <span role="status" className={errors > 0 ? 'row bad' : 'row good'}>
        {phase === 'ready' && (
          <>
            <Icon name={errors > 0 ? 'error' : 'check'} />
            {errors > 0 ? `Scanned, with ${counted(errors, 'error')}` : 'Scanned'}
          </>
        )}
      </span>
    </div>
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
