// Turns a stream of chunks into a download, for browsers that cannot write to a folder. It is the one route that
// holds any size in little memory and also works in a private window.
import type { Demand, Supply } from '../src/platform/browser/save-target';

export interface Offer {
  url: string;
  name: string;
  size: number | undefined;
}

// TypeScript's service worker types cannot be loaded beside the DOM's.
declare const self: {
  skipWaiting(): Promise<void>;
  addEventListener(type: 'install', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: MessageEvent<Offer | 'stay'>) => void): void;
  addEventListener(
    type: 'fetch',
    listener: (event: { request: Request; respondWith(response: Response): void }) => void,
  ): void;
};

const QUEUED_PIECES = 2;

const offers = new Map<string, Offer & { port: MessagePort }>();

self.addEventListener('install', () => void self.skipWaiting());

self.addEventListener('message', ({ data, ports: [port, receipt] }) => {
  if (data === 'stay') return;
  offers.set(data.url, { ...data, port });
  receipt.postMessage('taken');
});

self.addEventListener('fetch', (event) => {
  const offer = offers.get(event.request.url);
  if (!offer) return;
  offers.delete(offer.url);
  const encoded = encodeURIComponent(offer.name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const headers = new Headers({
    'Content-Type': 'application/octet-stream',
    'Content-Disposition': `attachment; filename*=UTF-8''${encoded}`,
    'X-Content-Type-Options': 'nosniff',
  });
  if (offer.size !== undefined) headers.set('Content-Length', String(offer.size));
  event.respondWith(new Response(pulledFrom(offer.port), { headers }));
});

function pulledFrom(port: MessagePort): ReadableStream<Uint8Array> {
  let supplied = (): void => {};
  const given: Uint8Array<ArrayBuffer>[] = [];
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      port.onmessage = ({ data }: MessageEvent<Supply>) => {
        if (data === 'end') controller.close();
        else if (data === 'failed') controller.error(new Error('The conversion stopped'));
        else {
          controller.enqueue(data);
          given.push(data);
        }
        if (typeof data === 'string') port.close();
        supplied();
      };
    },
    pull() {
      // The oldest piece has left the queue by now, and been written.
      const spent = given.length > QUEUED_PIECES + 1 ? given.shift()?.buffer : undefined;
      port.postMessage({ spent } satisfies Demand, spent ? [spent] : []);
      return new Promise((resolve) => (supplied = resolve));
    },
    cancel() {
      port.postMessage('cancelled' satisfies Demand);
      port.close();
    },
  };
  return new ReadableStream(source, { highWaterMark: QUEUED_PIECES });
}
