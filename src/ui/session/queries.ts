import { QueryClient } from '@tanstack/react-query';

export const queries = new QueryClient({
  // The "server" is a worker: it needs no network, and a request that failed would fail again.
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, staleTime: Infinity, gcTime: 10_000 },
  },
});

/** The first part of the key of every query whose answer changes as a scan goes on. */
export const LIVE = 'live';
