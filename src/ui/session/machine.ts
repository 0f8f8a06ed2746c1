// The page's states, and how each event changes them. Effects are in the files beside this one.
import type { SessionClient } from '../../client/session-client';
import type { DroppedFile, Overview } from '../../client/types';
import type { Progress } from '../../core/io/job';

export interface Lister {
  (client: SessionClient): Promise<DroppedFile[]>;
  /** These are the launcher's files, which a session in its process can open. */
  launcher?: boolean;
}

/** Files, and the session that has them open. */
export interface Source {
  client: SessionClient;
  files: DroppedFile[];
  /** Lists the same files afresh. Only a drop or a URL allows that. */
  listAgain?: Lister;
  /** Drops that these files replaced, newest first. A later drop may need them. */
  earlier?: DroppedFile[][];
  /** What was dropped to compare with, newest first, whether it opened or not. */
  secondDrops?: DroppedFile[][];
  /** The files of the checkpoint that is compared with, unless it is among the first. */
  secondFiles?: DroppedFile[];
}

export type ScanProgress = Progress & { bytesASecond?: number };

export type Scan =
  | { status: 'running' | 'paused'; progress?: ScanProgress }
  /** The checkpoint or the comparison is changing, so it is not yet known whether the scan needs a download. */
  | { status: 'preparing' }
  | { status: 'stopped' }
  /** It would download this many bytes, and waits to be asked for. */
  | { status: 'offered'; bytes: number };

type Settled =
  | { phase: 'empty'; source?: undefined; overview?: undefined }
  | { phase: 'failed'; source?: Source; overview?: Overview; needsToken?: true }
  | { phase: 'scanning'; source: Source; overview: Overview; scan: Scan }
  | { phase: 'ready'; source: Source; overview: Overview };

interface Opening {
  phase: 'opening';
  client: SessionClient;
  /** What cancelling goes back to. Its session lives until the opening has ended. */
  previous: Settled;
  progress?: Progress;
  source?: undefined;
  overview?: undefined;
}

/** `phase` is the `status` element's `data-state`. */
export type Session = (Settled | Opening) & {
  /** Rises with each change of checkpoint, so that late answers about the last one are dropped. */
  epoch: number;
  /** Why an action failed. */
  failure?: string;
};

/** An event with an epoch is the late result of some work, and is ignored once that epoch is over. */
export type SessionEvent =
  | { type: 'closed' }
  | { type: 'opening-started'; client: SessionClient }
  | { type: 'opening-progressed'; epoch: number; progress: Progress }
  | { type: 'opened'; epoch: number; source: Source; overview: Overview; scan: Scan }
  | { type: 'opening-failed'; epoch: number; source?: Source; failure?: string; needsToken?: true }
  | { type: 'opening-cancelled'; epoch: number; overview?: Overview; failure?: string }
  | { type: 'switched'; epoch: number; overview: Overview }
  | { type: 'overview-changed'; epoch: number; overview: Overview }
  | { type: 'files-changed'; epoch: number; files: DroppedFile[]; overview: Overview }
  | { type: 'second-dropped'; epoch: number; drops: DroppedFile[][] }
  | { type: 'second-opened'; epoch: number; files?: DroppedFile[] }
  | { type: 'scan-changed'; epoch: number; scan: Scan }
  | { type: 'scan-progressed'; epoch: number; progress?: ScanProgress }
  | { type: 'scan-finished'; epoch: number }
  | { type: 'crashed'; failure: string }
  | { type: 'failure-changed'; failure?: string };

export const INITIAL_SESSION: Session = { phase: 'empty', epoch: 0 };

export function reduce(session: Session, event: SessionEvent): Session {
  if ('epoch' in event && event.epoch !== session.epoch) return session;
  const epoch = session.epoch + 1;
  switch (event.type) {
    case 'closed':
      return { phase: 'empty', epoch };
    case 'opening-started':
      return { phase: 'opening', epoch, client: event.client, previous: settledOf(session) };
    case 'crashed':
      return { phase: session.phase === 'empty' ? 'empty' : 'failed', epoch, failure: event.failure };
    case 'failure-changed':
      return { ...session, failure: event.failure };
    default:
      return session.phase === 'opening' ? whileOpening(session, event) : whileOpen(session, event);
  }
}

function whileOpening(session: Session & Opening, event: SessionEvent): Session {
  const { epoch, failure, previous } = session;
  switch (event.type) {
    case 'opening-progressed':
      return { ...session, progress: event.progress };
    case 'opened': {
      const { source, overview, scan } = event;
      if (overview.savedReport) return { phase: 'ready', epoch, failure, source, overview };
      return overview.checkpoint
        ? { phase: 'scanning', epoch, failure, source, overview, scan }
        : { phase: 'failed', epoch, failure, source, overview };
    }
    case 'opening-failed':
      return { phase: 'failed', epoch, source: event.source, failure: event.failure, needsToken: event.needsToken };
    case 'opening-cancelled': {
      const restored = previous.source && event.overview ? { ...previous, overview: event.overview } : previous;
      return { ...restored, epoch: epoch + 1, failure: event.failure };
    }
    default:
      return session;
  }
}

function whileOpen(session: Session, event: SessionEvent): Session {
  if (session.phase !== 'scanning' && session.phase !== 'ready') return session;
  const { epoch, failure, source, overview } = session;
  const scan = scanOf(session);
  switch (event.type) {
    case 'switched':
      return { phase: 'scanning', epoch: epoch + 1, source, overview: event.overview, scan: { status: 'preparing' } };
    case 'overview-changed':
      return { ...session, overview: event.overview };
    case 'files-changed':
      return { ...session, source: { ...source, files: event.files }, overview: event.overview };
    case 'second-dropped':
      return { ...session, source: { ...source, secondDrops: event.drops } };
    case 'second-opened':
      return { ...session, source: { ...source, secondFiles: event.files } };
    case 'scan-changed':
      return { phase: 'scanning', epoch, failure, source, overview, scan: event.scan };
    case 'scan-progressed':
      return session.phase === 'scanning' && (scan?.status === 'running' || scan?.status === 'paused')
        ? { ...session, scan: { ...scan, progress: event.progress } }
        : session;
    case 'scan-finished':
      return { phase: 'ready', epoch, failure, source, overview };
    default:
      return session;
  }
}

/** What is open, or was before the opening that is under way. */
export function settledOf(session: Session): Settled {
  return session.phase === 'opening' ? session.previous : session;
}

export function scanOf(session: Session): Scan | undefined {
  return session.phase === 'scanning' ? session.scan : undefined;
}

/** The clients that this state needs. Any other can be closed. */
export function clientsOf(session: Session): SessionClient[] {
  const held = settledOf(session).source?.client;
  return [...(held ? [held] : []), ...(session.phase === 'opening' ? [session.client] : [])];
}
