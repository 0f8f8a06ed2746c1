import { transfer, wrap, type Remote } from 'comlink';
import type { ByteSink, Destination } from '../../convert/save';
import { sumOf } from '../../core/collections';
import { byteSize } from '../../core/text/humanize';
import { fail } from '../../core/model/problem';
import type { DroppedFile } from '../file-ref';
import type { Demand, Downloads, Supply } from './save-target';

/** Up to here the output is held until it is complete, which also lets it be verified. */
const MAX_HELD_BYTES = 64 * 2 ** 20;
/** A few of these go round between the writer and the download. */
const PIECE_BYTES = 2 ** 21;
/** Long enough to answer a browser that asks whether to allow several downloads. */
const MAX_WAIT_TO_BEGIN_MS = 120_000;

export function downloadDestination(port: MessagePort): Destination<DroppedFile> {
  const page = wrap<Downloads>(port);
  let route = heldDownloads(page);
  return {
    async prepare(files) {
      if (sumOf(files, ({ size }) => size) <= MAX_HELD_BYTES) return;
      if (!(await page.canStream())) {
        fail(
          'not-saved',
          `A download of more than ${byteSize(MAX_HELD_BYTES)} needs a service worker, and this page may not have one. Open it over HTTPS or on localhost, with service workers allowed.`,
        );
      }
      route = streamedDownloads(page);
    },
    // A download cannot make a subfolder, and the dialog says so.
    create: (file) => route.create({ ...file, name: file.name.replaceAll('/', '_') }),
    commit: () => route.commit(),
    discard: () => route.discard(),
  };
}

type Route = Omit<Destination<DroppedFile>, 'prepare'>;

function heldDownloads(page: Remote<Downloads>): Route {
  const held: { path: string; file: File }[] = [];
  return {
    async create({ name }) {
      const parts: Blob[] = [];
      return {
        write: async (chunk) => void parts.push(new Blob([chunk])),
        close: async () => void held.push({ path: name, file: new File(parts, name) }),
      };
    },
    async commit() {
      for (const { path, file } of held) await page.blob(path, file);
      return held;
    },
    discard: async () => void held.splice(0),
  };
}

function streamedDownloads(page: Remote<Downloads>): Route {
  let current: PulledSink | undefined;
  return {
    async create({ name, size, estimated }) {
      const { port1, port2 } = new MessageChannel();
      current = new PulledSink(name, port1);
      await page.stream(name, estimated ? undefined : size, transfer(port2, [port2]));
      return current;
    },
    commit: async () => undefined,
    discard: async () => current?.abort(),
  };
}

/** Hands over a chunk only when the download asks for one, so that a slow disk holds the writer back. */
class PulledSink implements ByteSink {
  readonly #name: string;
  readonly #port: MessagePort;
  #demand: Demand | undefined;
  #begun = false;
  #wake: () => void = () => {};

  constructor(name: string, port: MessagePort) {
    this.#name = name;
    this.#port = port;
    const timer = setTimeout(() => this.#hear('cancelled'), MAX_WAIT_TO_BEGIN_MS);
    port.onmessage = ({ data }: MessageEvent<Demand>) => {
      clearTimeout(timer);
      this.#hear(data);
    };
  }

  async write(chunk: Uint8Array<ArrayBuffer>): Promise<void> {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      const part = chunk.subarray(at, at + PIECE_BYTES);
      const buffer = (await this.#nextDemand()).spent ?? new ArrayBuffer(PIECE_BYTES);
      const piece = new Uint8Array(buffer, 0, part.length);
      piece.set(part);
      this.#port.postMessage(piece satisfies Supply, [buffer]);
    }
  }

  async close(): Promise<void> {
    await this.#nextDemand();
    this.#port.postMessage('end' satisfies Supply);
  }

  /** The browser then marks the download as failed, and removes it. */
  abort(): void {
    this.#port.postMessage('failed' satisfies Supply);
    this.#hear('cancelled');
  }

  #hear(demand: Demand): void {
    if (this.#demand !== 'cancelled') this.#demand = demand;
    this.#wake();
  }

  async #nextDemand(): Promise<Exclude<Demand, 'cancelled'>> {
    while (!this.#demand) await new Promise<void>((resolve) => (this.#wake = resolve));
    if (this.#demand === 'cancelled') {
      fail(
        'not-saved',
        this.#begun
          ? `The browser stopped the download of ${this.#name}. Its list of downloads says whether it was cancelled, blocked, or short of room.`
          : `The browser blocked the download of ${this.#name}. Allow this page to download files, and try again.`,
      );
    }
    this.#begun = true;
    const demand = this.#demand;
    this.#demand = undefined;
    return demand;
  }
}
