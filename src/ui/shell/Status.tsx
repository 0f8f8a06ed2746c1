import type { ReactNode } from 'react';
import { byteSize, counted } from '../../core/text/humanize';
import { cancelScan, closeFiles, pauseScan, startScan, useSession } from '../session/session';
import { Icon } from '../widgets/Icon';
import { Meter } from '../widgets/Meter';

export function Status(): ReactNode {
  const phase = useSession((session) => session.phase);
  const progress = useSession((session) => session.progress);
  const errors = useSession((session) => session.overview?.problemCounts.errors ?? 0);
  return (
    <div className="status row push" data-testid="status" data-state={phase}>
      {phase === 'opening' && (
        <>
          Opening
          <Meter label="Opening" progress={progress} />
          <button onClick={closeFiles}>Cancel</button>
        </>
      )}
      {phase === 'scanning' && <ScanControls />}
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

function ScanControls(): ReactNode {
  const scan = useSession((session) => session.scan);
  const progress = useSession((session) => session.progress);
  const toDownload = useSession((session) => session.toDownload);
  if (scan === 'stopped' && toDownload !== undefined) {
    return (
      <button className="primary" data-testid="start-scan" onClick={() => void startScan()}>
        Scan (downloads {byteSize(toDownload)})
      </button>
    );
  }
  if (scan === 'stopped') {
    return (
      <>
        Scan stopped
        <button data-testid="start-scan" onClick={() => void startScan()}>
          Scan the rest
        </button>
      </>
    );
  }
  const rate = progress?.bytesASecond;
  return (
    <>
      <Meter label="Scanning" progress={progress} />
      <span className="rate">
        {scan === 'paused' ? 'paused' : rate === undefined ? 'scanning' : `${byteSize(rate)}/s`}
      </span>
      <button onClick={() => pauseScan(scan !== 'paused')}>{scan === 'paused' ? 'Resume' : 'Pause'}</button>
      <button onClick={cancelScan}>Cancel</button>
    </>
  );
}
