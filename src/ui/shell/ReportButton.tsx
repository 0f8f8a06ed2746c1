import { useState, type ReactNode } from 'react';
import { download } from '../../client/download';
import type { Task } from '../../client/session-client';
import type { Progress } from '../../core/io/job';
import { baseName } from '../../core/io/paths';
import { byteSize } from '../../core/text/humanize';
import { currentClient, showFailure, useSession } from '../session/session';
import { showNotice } from '../session/notice';
import { confirmFiles } from '../session/watching';
import { Icon } from '../widgets/Icon';
import { Meter } from '../widgets/Meter';

/** Reading the files for their hashes can be the first to meet a change or an outage. */
async function tellOfGaps(): Promise<void> {
  await confirmFiles();
  const { overview } = useSession.getState();
  const problems = [...(overview?.problems ?? []), ...(overview?.comparison?.problems ?? [])];
  const cause = problems.find(({ code }) => code === 'file-changed' || code === 'unreachable');
  if (overview?.checkpoint && cause)
    showNotice(`The report lacks hashes and figures, since ${cause.file ?? 'a file'} could not be read again.`);
}

export function ReportButton(): ReactNode {
  const phase = useSession((session) => session.phase);
  const remoteBytes = useSession((session) => session.overview?.remoteBytes ?? 0);
  const [task, setTask] = useState<Task<string>>();
  const [progress, setProgress] = useState<Progress>();

  const exportReport = async (): Promise<void> => {
    const { overview } = useSession.getState();
    const started = currentClient().start('report', [], { onProgress: setProgress });
    setTask(started);
    try {
      download(
        `${baseName(overview?.checkpoint?.name ?? 'tensorglass')}.report.json`,
        'application/json',
        await started.result,
      );
      await tellOfGaps();
    } catch (thrown) {
      showFailure(thrown);
    }
    setTask(undefined);
    setProgress(undefined);
  };

  if (task && progress) {
    return (
      <span className="row">
        <Meter label="Computing checksums for the report" progress={progress} />
        <button onClick={() => task.cancel()}>Cancel report</button>
      </span>
    );
  }
  return (
    <button
      data-testid="export-report"
      title="Save all figures, problems and each tensor's SHA-256 as JSON"
      disabled={task !== undefined || (phase !== 'ready' && phase !== 'failed')}
      onClick={() => void exportReport()}
    >
      <Icon name="download" />
      Report{remoteBytes > 0 && phase === 'ready' && ` (downloads ${byteSize(remoteBytes)})`}
    </button>
  );
}
