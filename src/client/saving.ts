import { expose, transfer } from 'comlink';
import type { Offer } from '../../workers/save.service-worker';
// oxlint-disable-next-line import/default -- Vite turns this import into the built file's address.
import serviceWorkerUrl from '../../workers/save.service-worker?worker&url';
import type { JobOptions } from '../core/io/job';
import type { Downloads } from '../platform/browser/save-target';
import type { Converted } from '../session/views/convert/conversion';
import type { PageRequest } from '../session/methods/conversion';
import { download } from './download';
import type { SessionClient, Task } from './session-client';

export type { Option } from '../formats/option';
export type { Converted, PlanView, ShownNote } from '../session/views/convert/conversion';
export type { PageRequest, Purpose } from '../session/methods/conversion';
export type { ConvertMenu, MenuOutput, MenuTarget } from '../session/views/convert/convert-menu';
export type { Verdict } from '../api/convert/verify';

/** Chromium drops downloads that come faster than ten a second. */
const DOWNLOAD_GAP_MS = 120;
/** Firefox stops a service worker that has had no message for 30 seconds. */
const STAY_AWAKE_MS = 10_000;

declare global {
  interface Window {
    showDirectoryPicker?: (options: { id: string; mode: 'readwrite' }) => Promise<FileSystemDirectoryHandle>;
  }
}

export function canPickFolder(): boolean {
  return window.showDirectoryPicker !== undefined;
}

/**
 * A folder, even for one file: the save picker empties the file that is picked before the page can see that it is a
 * source. Call it straight from a click.
 */
export async function pickFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  return window.showDirectoryPicker?.({ id: 'tensorglass-output', mode: 'readwrite' });
}

/** `out` is the launcher's folder. Without a folder, each file is a download. */
export function startConversion(
  client: SessionClient,
  request: PageRequest,
  folder: FileSystemDirectoryHandle | 'out' | undefined,
  options: JobOptions,
): Task<Converted> {
  if (folder) return client.start('convert', [request, folder === 'out' ? folder : { folder }], options);
  const { port1, port2 } = new MessageChannel();
  const downloads = new PageDownloads();
  expose(downloads, port1);
  const task = client.start('convert', transfer([request, { page: port2 }], [port2]), options);
  const result = task.result.finally(() => {
    downloads.close();
    port1.close();
  });
  return { ...task, result };
}

class PageDownloads implements Downloads {
  #service: { worker: ServiceWorker; scope: string } | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  async canStream(): Promise<boolean> {
    try {
      this.#service = await downloadService();
      const { worker } = this.#service;
      this.#timer = setInterval(() => worker.postMessage('stay'), STAY_AWAKE_MS);
      return true;
    } catch {
      return false;
    }
  }

  async blob(name: string, blob: Blob): Promise<void> {
    download(name, 'application/octet-stream', blob);
    await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_GAP_MS));
  }

  stream(name: string, size: number | undefined, port: MessagePort): void {
    if (!this.#service) throw new Error('There is no service worker');
    const offer: Offer = { url: this.#service.scope + crypto.randomUUID(), name, size };
    const receipt = new MessageChannel();
    receipt.port1.onmessage = () => {
      // In a frame, so that the page stays put. The frame stays too: removing it would end the download.
      document.body.append(Object.assign(document.createElement('iframe'), { hidden: true, src: offer.url }));
    };
    this.#service.worker.postMessage(offer, [port, receipt.port2]);
  }

  close(): void {
    clearInterval(this.#timer);
  }
}

/** Starts the service worker that streams downloads. */
export async function downloadService(): Promise<{ worker: ServiceWorker; scope: string }> {
  const script = new URL(serviceWorkerUrl, document.baseURI);
  const scope = new URL('download/', script).href;
  const registration = await navigator.serviceWorker
    .register(script, { scope, type: import.meta.env.DEV ? 'module' : 'classic' })
    // Offline, the one from an earlier version will do.
    .catch(() => navigator.serviceWorker.getRegistration(scope));
  if (registration?.scope !== scope) throw new Error('The service worker could not be registered');
  return { worker: await activated(registration), scope };
}

function activated({ installing, waiting, active }: ServiceWorkerRegistration): Promise<ServiceWorker> {
  const worker = installing ?? waiting ?? active;
  return new Promise((resolve, reject) => {
    const check = (): void => {
      if (worker?.state === 'activated') resolve(worker);
      else if (!worker || worker.state === 'redundant') reject(new Error('The service worker did not start'));
    };
    worker?.addEventListener('statechange', check);
    check();
  });
}
