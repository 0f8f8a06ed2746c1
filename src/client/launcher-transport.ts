// The way to a session in the launcher's process. It outlives a broken connection.
import type { JobState, Progress } from '../core/io/job';
import { error, ProblemError, toProblem } from '../core/model/problem';
import type { CallResult } from '../platform/rpc/call-result';
import { Dispatcher } from '../platform/rpc/dispatcher';
import { CLOSE_CODES, Peer } from '../platform/rpc/peer';
import type { PageService } from '../session/socket-protocol';
import { PageOutput, type SaveTarget } from './page-output';
import type { Transport } from '../platform/rpc/transport';

const RETRY_MS = { first: 250, max: 3000 };
const BROKEN = error('unreachable', 'The connection to the launcher broke. Unfinished files were removed.');
const RESTARTED = error(
  'unreachable',
  'The launcher was restarted, and this tab no longer reaches it. Open the new address that it printed.',
);

export interface LauncherEvents {
  onConnection(connected: boolean): void;
  onFilesChanged(): void;
  /** No connection will come back. */
  onRestarted(message: string): void;
}

interface Call {
  method: string;
  args: unknown[];
  state: JobState;
  settle(result: CallResult<unknown>): void;
}

/** Rejects if the first connection cannot be made, as behind a proxy that has no WebSockets. */
export async function launcherTransport(events: LauncherEvents): Promise<Transport> {
  const transport = new LauncherTransport(events);
  await transport.connect(false);
  return transport;
}

/** Each launcher has its own token. A WebSocket does not say why it was refused, so a plain request has to. */
async function isTokenRefused(): Promise<boolean> {
  const answer = await fetch(document.baseURI, { method: 'HEAD', cache: 'no-store' }).catch(() => undefined);
  return answer?.status === 403 || answer?.status === 404;
}

class LauncherTransport implements Transport {
  readonly lost: Promise<never>;
  readonly #events: LauncherEvents;
  readonly #tab = crypto.randomUUID();
  /** Unanswered calls. They are sent again after a reconnection. */
  readonly #calls = new Map<number, Call>();
  readonly #output = new PageOutput();
  #link: { socket: WebSocket; peer: Peer } | undefined;
  #onProgress: (id: number, progress: Progress) => void = () => {};
  #lose: (reason: ProblemError) => void = () => {};
  #closed = false;
  #restarted = false;

  constructor(events: LauncherEvents) {
    this.#events = events;
    this.lost = new Promise((_, reject) => (this.#lose = reject));
  }

  call(id: number, method: string, args: unknown[]): Promise<CallResult<unknown>> {
    return new Promise((settle) => {
      // A folder's handle or a port cannot cross a socket, so it stays here.
      const sent = method === 'convert' ? [args[0], this.#output.aim(args[1] as SaveTarget)] : args;
      this.#calls.set(id, { method, args: sent, state: 'running', settle });
      this.#send(id);
    });
  }

  control(id: number, state: JobState): void {
    const call = this.#calls.get(id);
    if (!call) return;
    call.state = state;
    if (this.#link) this.#link.peer.control(id, state);
    else if (state === 'cancelled') this.#settle(id, { cancelled: true });
  }

  listen(onProgress: (id: number, progress: Progress) => void): void {
    this.#onProgress = onProgress;
  }

  close(): void {
    this.#closed = true;
    this.#link?.socket.close(CLOSE_CODES.done);
    this.#events.onConnection(true);
  }

  connect(resuming: boolean): Promise<void> {
    const address = new URL(`session?tab=${this.#tab}${resuming ? '&resume' : ''}`, document.baseURI);
    const socket = new WebSocket(address.href.replace(/^http/, 'ws'));
    socket.binaryType = 'arraybuffer';
    return new Promise((resolve, reject) => {
      socket.onclose = () => reject(new Error('The launcher takes no WebSocket'));
      socket.onopen = () => {
        this.#attach(socket);
        resolve();
      };
    });
  }

  #attach(socket: WebSocket): void {
    if (this.#closed) return socket.close(CLOSE_CODES.done);
    const service: PageService = { ...this.#output.steps, filesChanged: () => this.#events.onFilesChanged() };
    const peer = new Peer(new Dispatcher(service), (bytes) => socket.send(bytes as Uint8Array<ArrayBuffer>));
    peer.listen((id, progress) => this.#onProgress(id, progress));
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => peer.receive(new Uint8Array(data));
    socket.onclose = ({ code }) => void this.#detach(peer, code);
    this.#link = { socket, peer };
    this.#events.onConnection(true);
    for (const id of this.#calls.keys()) this.#send(id);
  }

  async #detach(peer: Peer, code: number): Promise<void> {
    this.#link = undefined;
    peer.end({ problem: BROKEN });
    await this.#output.steps.discard();
    if (code !== CLOSE_CODES.broken) {
      return this.#lose(new ProblemError(error('unreachable', "The launcher has ended this tab's session.")));
    }
    if (!this.#closed) this.#events.onConnection(false);
    for (let pause = RETRY_MS.first; !this.#closed && !this.#link; pause = Math.min(2 * pause, RETRY_MS.max)) {
      await new Promise((resume) => setTimeout(resume, pause));
      await this.connect(true).catch(() => {});
      if (!this.#closed && !this.#link && (await isTokenRefused())) return this.#giveUp();
    }
  }

  #giveUp(): void {
    this.#restarted = true;
    this.#events.onRestarted(RESTARTED.message);
    for (const id of this.#calls.keys()) this.#send(id);
  }

  #send(id: number): void {
    if (this.#restarted) return this.#settle(id, { problem: RESTARTED });
    const [call, peer] = [this.#calls.get(id), this.#link?.peer];
    if (!call || !peer) return;
    const answered = (result: CallResult<unknown>): void => {
      const isRepeatable = call.method !== 'convert' && call.state !== 'cancelled';
      if (!('problem' in result && result.problem === BROKEN && isRepeatable)) this.#settle(id, result);
    };
    peer
      .call(id, call.method, call.args)
      .then(answered, (thrown: unknown) => answered({ problem: toProblem(thrown, 'The request') }));
    if (call.state !== 'running') peer.control(id, call.state);
  }

  #settle(id: number, result: CallResult<unknown>): void {
    this.#calls.get(id)?.settle(result);
    this.#calls.delete(id);
  }
}
