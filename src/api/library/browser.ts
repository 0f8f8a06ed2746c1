// The package's export in a page. It works on the thread that calls it, so a page calls it from a worker.
import { browserPlatform } from '../../platform/browser/platform';
import { isHubName } from '../../core/remote/hub-address';
import { convertTo, isImages } from './convert';
import { openSources } from './open';
import type { Checkpoint, ConversionReport, ConvertOptions, Opened, OpenOptions } from './types';

export { ProblemError } from '../../core/model/problem';
export { onRateLimit } from '../../core/remote/rate-limit';
export type * from './types';
export { check, compare, history, html, probe, report, scan } from './verbs';

/** A `File`, or a URL. */
export type Source = File | string | URL;

/** Lists the checkpoints among these files, from their indexes. A URL brings the files that belong with it. */
export function open(source: Source | Iterable<Source>, options: OpenOptions = {}): Promise<Opened> {
  const sources = typeof source === 'object' && Symbol.iterator in source ? [...source] : [source];
  const whole = sources.map((one) =>
    one instanceof File || (typeof one === 'string' && isHubName(one)) ? one : new URL(one, location.href).href,
  );
  return openSources(browserPlatform(), whole, options);
}

/** Writes into the folder `out`, never over a file, and keeps nothing unless all is written. `images` are files to pack. */
export function convert(
  source: Checkpoint | { images: Iterable<File> },
  { out, ...options }: ConvertOptions & { out?: FileSystemDirectoryHandle },
): Promise<ConversionReport> {
  const given = isImages(source) ? { platform: browserPlatform(), sources: [...source.images] } : source;
  return convertTo(given, out && { folder: out }, options);
}
