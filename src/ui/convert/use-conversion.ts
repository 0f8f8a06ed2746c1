import { useEffect, useRef, useState } from 'react';
import type { Task } from '../../client/session-client';
import { pickFolder, startConversion, type Converted, type PageRequest, type Verdict } from '../../client/saving';
import type { Progress } from '../../core/io/job';
import { isAbort } from '../../core/model/problem';
import { currentClient } from '../session/session';

export type Run =
  | { state: 'running'; progress?: Progress }
  | { state: 'failed'; message: string }
  | { state: 'done'; result: Converted; folder?: string; verifying?: Progress; verdict?: Verdict };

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

function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function useConversion(): Conversion {
  const [run, setRun] = useState<Run>();
  const task = useRef<Task<unknown>>(undefined);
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
    try {
      const picked = where === 'picked folder' ? await pickFolder() : undefined;
      const out = typeof where === 'object' ? where.out : undefined;
      setRun({ state: 'running' });
      const started = startConversion(currentClient(), request, out === undefined ? picked : 'out', {
        onProgress: (progress) => setRun({ state: 'running', progress }),
      });
      task.current = started;
      setRun({ state: 'done', result: await started.result, folder: out ?? picked?.name });
    } catch (thrown) {
      // Without a task, it is the folder picker that was dismissed.
      if (isAbort(thrown) && !task.current) return;
      setRun({
        state: 'failed',
        message: isAbort(thrown) ? 'Cancelled. No unfinished file was kept.' : messageOf(thrown),
      });
    } finally {
      task.current = undefined;
    }
  };

  const verify = async (): Promise<void> => {
    if (run?.state !== 'done') return;
    setRun({ ...run, verifying: { done: 0, total: 0 } });
    const started = currentClient().start('verify', [], { onProgress: (verifying) => setRun({ ...run, verifying }) });
    task.current = started;
    const verdict = await started.result.catch((thrown: unknown) =>
      isAbort(thrown) ? undefined : { sound: false, message: messageOf(thrown) },
    );
    task.current = undefined;
    setRun({ ...run, verdict });
  };

  return { run, busy, start, verify, cancel: () => task.current?.cancel(), reset: () => setRun(undefined) };
}
