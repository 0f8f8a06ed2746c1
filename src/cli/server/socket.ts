import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { Dispatcher } from '../../platform/rpc/dispatcher';
import { CLOSE_CODES, Peer } from '../../platform/rpc/peer';
import { RpcClient } from '../../platform/rpc/rpc-client';
import type { Transport } from '../../platform/rpc/transport';
import type { Session } from '../../session/session';
import { tabSession, type Engine, type Page } from './tab-session';

/** The list of a large folder's files is the largest message that a page sends. */
const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
const HEARTBEAT_MS = 20_000;
/** How long a session waits for a tab whose connection broke. */
const RESUME_WITHIN_MS = 30 * 60_000;

interface Tab {
  session: Session;
  page: Page;
  socket: WebSocket;
  expiry?: NodeJS.Timeout;
}

/** The sessions of the launcher's tabs, each behind a WebSocket. */
export class SessionSockets {
  readonly #engine: Engine;
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  readonly #tabs = new Map<string, Tab>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** For a request that has been let in. `?tab=` is the page's name for its session, and `&resume` asks for the same again. */
  accept(request: IncomingMessage, stream: Duplex, head: Buffer, query: URLSearchParams): void {
    this.#server.handleUpgrade(request, stream, head, (socket) => {
      // The close that follows does the cleaning up.
      socket.on('error', () => {});
      const id = query.get('tab') ?? crypto.randomUUID();
      if (query.has('resume') !== this.#tabs.has(id)) socket.close(CLOSE_CODES.unknownSession);
      else this.#serve(id, socket);
    });
  }

  close(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }

  #serve(id: string, socket: WebSocket): void {
    const earlier = this.#tabs.get(id);
    const session = earlier?.session ?? tabSession(this.#engine, () => (this.#tabs.get(id) ?? tab).page);
    const peer = new Peer(new Dispatcher(session), (bytes) => socket.send(bytes));
    const page: Page = new RpcClient(transportOver(peer));
    const tab: Tab = { session, page, socket };
    this.#tabs.set(id, tab);
    clearTimeout(earlier?.expiry);
    earlier?.socket.terminate();

    const announce = (): void => void page.call('filesChanged', []).catch(() => {});
    const stopWatching = this.#engine.listing.watch(announce);
    if (earlier) announce();
    const stopBeating = keepAlive(socket);
    socket.on('message', (data: Buffer) => {
      try {
        peer.receive(data);
      } catch {
        socket.close(CLOSE_CODES.badMessage, 'That is no message of Tensorglass.');
      }
    });
    socket.on('close', (code) => {
      stopWatching();
      stopBeating();
      peer.end({ cancelled: true });
      if (this.#tabs.get(id) !== tab) return;
      if (code === CLOSE_CODES.broken) tab.expiry = setTimeout(() => this.#tabs.delete(id), RESUME_WITHIN_MS).unref();
      else this.#tabs.delete(id);
    });
  }
}

/** Pending calls end when the peer's connection does. */
function transportOver(peer: Peer): Transport {
  return {
    call: (id, method, args) => peer.call(id, method, args),
    control: (id, state) => peer.control(id, state),
    listen: (onProgress) => peer.listen(onProgress),
    lost: new Promise(() => {}),
    close() {},
  };
}

/** A tunnel can die silently, and its tab's jobs would then keep running. */
function keepAlive(socket: WebSocket): () => void {
  let heard = true;
  for (const event of ['pong', 'message']) socket.on(event, () => (heard = true));
  const timer = setInterval(() => {
    // On a slow line the ping waits behind a conversion's bytes.
    if (!heard && socket.bufferedAmount === 0) return socket.terminate();
    heard = false;
    socket.ping();
  }, HEARTBEAT_MS).unref();
  return () => clearInterval(timer);
}
