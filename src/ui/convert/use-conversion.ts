import { useEffect, useState } from 'react';
import { pickFolder, startConversion, type Converted, type PageRequest, type Verdict } from '../../client/saving';
import { convertingClient } from '../session/converting';
import { cancelJob, runJob } from '../session/jobs';
import { outcomeOf } from '../session/outcome';

export type Run =
  | { state: 'running' }
  | { state: 'failed'; message: string }
  | { state: 'done'; result: Converted; folder?: string; verifying?: true; verdict?: Verdict };

/** `out` is the launcher's folder. */
type Where = 'downloads' | 'picked folder' | { out: string };

export interface Conversion {
  run: Run | undefined;
  busy: boolean;
  start: (request: PageRequest, where: Where) => Promise<void>;
  verify: () => Promise<void>;
  cancel: () => void;
  reset: () => void;
}

export function useConversion(): Conversion {
  const [run, setRun] = useState<Run>();
  const busy = run?.state === 'running' || (run?.state === 'done' && run.verifying !== undefined);

  useEffect(() => {
    if (!busy) return undefined;
    const warn = (event: Event): void => event.preventDefault();
    // Leaving the page, or dropping other files on it, would end the worker with its output half written.
    const ignore = (event: Event): void => {
      event.preventDefault();
      event.stopPropagation();
    };
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    window.addEventListener('beforeunload', warn, options);
    for (const type of ['dragenter', 'dragover', 'drop']) window.addEventListener(type, ignore, options);
    return () => listening.abort();
  }, [busy]);

  const start = async (request: PageRequest, where: Where): Promise<void> => {
    const picked = where === 'picked folder' ? await outcomeOf(pickFolder) : undefined;
    if (picked?.status === 'cancelled') return;
    if (picked?.status === 'failed') return setRun({ state: 'failed', message: picked.failure });
    const out = typeof where === 'object' ? where.out : undefined;
    setRun({ state: 'running' });
    const outcome = await runJob('convert', (options) =>
      startConversion(convertingClient(), request, out === undefined ? picked?.value : 'out', options),
    );
    setRun(
      outcome.status === 'done'
        ? { state: 'done', result: outcome.value, folder: out ?? picked?.value?.name }
        : { state: 'failed', message: outcome.failure ?? 'Cancelled. Unfinished files were removed.' },
    );
  };

  const verify = async (): Promise<void> => {
    if (run?.state !== 'done') return;
    setRun({ ...run, verifying: true });
    const { value, failure } = await runJob('verify', (options) => convertingClient().with(options).verify());
    setRun({ ...run, verdict: failure === undefined ? value : { sound: false, message: failure } });
  };

  return {
    run,
    busy,
    start,
    verify,
    cancel: () => cancelJob(run?.state === 'running' ? 'convert' : 'verify'),
    reset: () => setRun(undefined),
  };
}
