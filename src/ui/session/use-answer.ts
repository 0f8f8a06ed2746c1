import { hashKey, keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Arguments, Method, Result } from '../../client/types';
import type { Progress } from '../../core/io/job';
import { clientFor } from './converting';
import { useConsent } from './downloads';
import { runJob, useProgress } from './jobs';
import { LIVE, queries } from './queries';
import { useSession } from './session';

/** These read a whole tensor without being asked to. */
const SCANS = new Set<Method>(['summary', 'heat', 'pairHistograms']);

interface Options {
  /** Ask again as the scan goes on. */
  live?: boolean;
  /** Go on showing the last answer while the next is on its way. */
  keep?: boolean;
  enabled?: boolean;
  /** Ask again when this changes. */
  version?: unknown;
}

export interface Waiting {
  error?: Error;
  /** There is no answer yet for the present arguments. */
  busy: boolean;
  cancelled: boolean;
  progress?: Progress;
  /** Present while the answer waits for consent to download, and gives it. */
  allow?: () => void;
  cancel: () => void;
  retry: () => void;
}

export interface Answer<Value> extends Waiting {
  data: Value | undefined;
}

/** Asks the session, and cancels the job when its answer is no longer wanted. */
export function useAnswer<Name extends Method>(
  method: Name,
  args: Arguments<Name>,
  options: Options = {},
): Answer<Result<Name>> {
  const { live = false, keep = false, version } = options;
  const allow = useConsent(method, args);
  const enabled = (options.enabled ?? true) && !allow;
  const epoch = useSession((session) => session.epoch);
  const queryKey = [live ? LIVE : 'fixed', epoch, method, args, version];
  const job = `answer ${hashKey(queryKey)}` as const;
  const progress = useProgress(job);
  const cancel = (): void => void queries.cancelQueries({ queryKey });
  const query = useQuery({
    queryKey,
    // Boxed, since a query may not answer with undefined.
    queryFn: async ({ signal }) => {
      const outcome = await runJob(
        job,
        ({ onProgress }) => ({ ...clientFor(method).start(method, args, { signal, onProgress }), cancel }),
        { isScan: SCANS.has(method) },
      );
      if (outcome.status !== 'done') throw outcome.error;
      return outcome;
    },
    placeholderData: keep && !allow ? keepPreviousData : undefined,
    structuralSharing: live,
    enabled,
  });
  const unanswered = enabled && (query.isPending || query.isPlaceholderData);
  return {
    data: query.data?.value,
    error: query.error ?? undefined,
    busy: unanswered && query.isFetching,
    cancelled: unanswered && !query.isFetching,
    progress,
    allow,
    cancel,
    retry: () => void query.refetch(),
  };
}

/** For a one-off request from an event handler. */
export async function ask<Name extends Method>(method: Name, ...args: Arguments<Name>): Promise<Result<Name>> {
  return clientFor(method).call(method, args);
}
