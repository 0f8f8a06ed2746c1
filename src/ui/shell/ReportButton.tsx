import type { ReactNode } from 'react';
import { download } from '../../client/download';
import { baseName } from '../../core/io/paths';
import { byteSize } from '../../core/text/humanize';
import { cancelJob, runJob, useJob } from '../session/jobs';
import { currentClient, showFailure, useSession } from '../session/session';
import { showNotice } from '../session/page';
import { confirmFiles } from '../session/watching';
import { Icon } from '../widgets/Icon';
import { Meter } from '../widgets/Meter';

/** Hashing may be the first read to find that a file has changed or cannot be reached. */
async function announceGaps(): Promise<void> {
  await confirmFiles();
  const { overview } = useSession.getState();
  const problems = [...(overview?.problems ?? []), ...(overview?.comparison?.problems ?? [])];
  const cause = problems.find(({ code }) => code === 'file-changed' || code === 'unreachable');
  if (overview?.checkpoint && cause)
    showNotice(`The report lacks hashes and figures, since ${cause.file ?? 'a file'} could not be read again.`);
}

async function exportReport(form: 'json' | 'html'): Promise<void> {
  const { checkpoint, savedReport } = useSession.getState().overview ?? {};
  const name = baseName(checkpoint?.name ?? savedReport?.replace(/(\.report)?\.json$/, '') ?? 'tensorglass');
  const outcome = await runJob('report', async (options) => {
    const session = currentClient().with(options);
    if (form === 'html') return download(`${name}.report.html`, 'text/html', await session.htmlReport());
    download(`${name}.report.json`, 'application/json', await session.report());
    await announceGaps();
  });
  if (outcome.status === 'failed') showFailure(outcome.error);
}

export function ReportButton(): ReactNode {
  const phase = useSession((session) => session.phase);
  const remoteBytes = useSession((session) => session.overview?.remoteBytes ?? 0);
  const job = useJob('report');

  if (job?.progress) {
    return (
      <span className="row">
        <Meter label="Computing checksums for the report" progress={job.progress} />
        <button onClick={() => cancelJob('report')}>Cancel report</button>
      </span>
    );
  }
  const disabled = job !== undefined || (phase !== 'ready' && phase !== 'failed');
  return (
    <span className="joined" role="group" aria-label="Save a report">
      <button
        data-testid="export-report"
        title="Save all figures, problems and each tensor's SHA-256 as JSON"
        disabled={disabled}
        onClick={() => void exportReport('json')}
      >
        <Icon name="download" />
        Report{remoteBytes > 0 && phase === 'ready' && ` (downloads ${byteSize(remoteBytes)})`}
      </button>
      <button
        data-testid="export-html"
        title="Save the verdict, the findings and their charts as one page, to send to a colleague"
        disabled={disabled}
        onClick={() => void exportReport('html')}
      >
        HTML
      </button>
    </span>
  );
}
