import { Job, type Progress } from '../../core/io/job';
import { byteSize } from '../../core/text/humanize';

/** Work that is over sooner needs no bar. */
const QUIET_MS = 300;
const REDRAW_MS = 100;
const MAX_BAR_WIDTH = 30;
const ERASE_LINE = '\r\x1b[K';

function duration(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${Math.ceil(seconds)} s`;
}

/** `unit` is what the work is counted in. */
export function progressLine(
  label: string,
  { done, total }: Progress,
  unit: Unit,
  seconds: number,
  width: number,
): string {
  const share = Math.min(1, done / (total || 1));
  const rate = done / seconds;
  const figures = [
    `${Math.floor(100 * share)}%`.padStart(4),
    ...(unit === 'bytes' ? [`${byteSize(rate)}/s`.padStart(9)] : []),
    (rate > 0 ? `${duration(Math.max(0, total - done) / rate)} left` : '').padEnd(16),
  ].join('  ');
  const room = Math.max(0, Math.min(MAX_BAR_WIDTH, width - label.length - figures.length - 4));
  const filled = Math.round(share * room);
  return `${label}  ${'█'.repeat(filled)}${'░'.repeat(room - filled)} ${figures}`.slice(0, width - 1).trimEnd();
}

type Unit = 'bytes' | 'files';

/** Runs work as a job that the signal cancels, under a bar on stderr if that is a terminal. */
export async function withProgress<Result>(
  label: string,
  unit: Unit,
  signal: AbortSignal,
  work: (job: Job) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  const began = performance.now();
  let drawnAt: number | undefined;
  const onProgress = (progress: Progress): void => {
    const now = performance.now();
    if (!stderr.isTTY || now - began < QUIET_MS || now - (drawnAt ?? 0) < REDRAW_MS) return;
    drawnAt = now;
    stderr.write(ERASE_LINE + progressLine(label, progress, unit, (now - began) / 1000, stderr.columns || 80));
  };
  try {
    return await Job.run({ signal, onProgress }, work);
  } finally {
    if (drawnAt !== undefined) stderr.write(ERASE_LINE);
  }
}
