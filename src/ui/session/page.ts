// The state of the page around the checkpoint: its banners, its questions and its connections.
import { create } from 'zustand';
import type { HubAccess } from '../../core/remote/hub-address';

/** Asks whether a drop completes the open checkpoint or replaces it. */
export interface DropQuestion {
  names: string;
  /** The title of the checkpoint that the files could complete. */
  target?: string;
  doubt: string;
  complete: () => Promise<void>;
  replace: () => Promise<void>;
}

interface Page {
  /** What the page did other than what was asked. It is cleared with the epoch. */
  notice?: string;
  question?: DropQuestion;
  /** A link to files on another origin, which the user must confirm. */
  link?: { hosts: string[]; parameters: URLSearchParams };
  /** The token is stored only here: never in an address, a report or the browser's storage. */
  hub: HubAccess;
  /** `fetching` means that the launcher takes no WebSocket, so the page fetches its files. */
  launcher: 'connected' | 'reconnecting' | 'restarted' | 'fetching';
  /** Counts the changes to the launcher's files. */
  fileChanges: number;
}

export const usePage = create<Page>(() => ({
  hub: { endpoint: new URLSearchParams(location.search).get('hub') ?? undefined },
  launcher: 'connected',
  fileChanges: 0,
}));

export function showNotice(text: string): void {
  usePage.setState(({ notice }) => ({ notice: notice && notice !== text ? `${notice} ${text}` : text }));
}

export function dismissNotice(): void {
  usePage.setState({ notice: undefined });
}
