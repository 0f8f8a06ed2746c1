// The package's export in Node.
import { fileURLToPath } from 'node:url';
import type { Problem } from '../../core/model/problem';
import { ownPaths } from '../../platform/node/locate';
import { nodePlatform } from '../../platform/node/platform';
import { scanFolder } from '../../platform/node/scan-folder';
import { workerThreads } from '../../platform/node/threads';
import { sourceOf } from './checkpoint';
import { convertTo, isImages } from './convert';
import { openSources } from './open';
import type { Checkpoint, ConversionReport, ConvertOptions, Opened, OpenOptions } from './types';

export { ProblemError } from '../../core/model/problem';
export { onRateLimit } from '../../core/remote/rate-limit';
export type * from './types';
export { check, compare, history, html, probe, report, scan } from './verbs';

/** The path of a file or a folder, a URL, or a `File`. */
export type Source = string | URL | File;

/** Lists the checkpoints there, from their indexes. One file of a checkpoint brings the others. `scans` is a folder of saved scans. */
export async function open(source: Source | Source[], options: OpenOptions & { scans?: string } = {}): Promise<Opened> {
  const leftOut: Problem[] = [];

  const sources = [source].flat().map((one) => {
    if (!(one instanceof URL)) return one;
    return one.protocol === 'file:' ? fileURLToPath(one) : one.href;
  });
  const scans = options.scans === undefined ? undefined : scanFolder(options.scans, () => {});
  const platform = nodePlatform(ownPaths(leftOut), workerThreads, scans);
  const { checkpoints, problems } = await openSources(platform, sources, options);
  sourceOf(checkpoints[0]).catalog.leftOut.push(...leftOut);
  return { checkpoints, problems: [...problems, ...leftOut] };
}

/** Writes into the folder `out`, never over a file, and keeps nothing unless all is written. `images` is a folder to pack. */
export async function convert(
  source: Checkpoint | { images: string },
  { out, ...options }: ConvertOptions & { out?: string },
): Promise<ConversionReport> {
  if (!isImages(source)) return convertTo(source, out, options);
  const leftOut: ConversionReport['notes'] = [];
  const warn = (message: string): void => void leftOut.push({ kind: 'loss', message, tensors: [] });
  const platform = nodePlatform({ confined: false, warn });
  const report = await convertTo({ platform, sources: [source.images] }, out, options);
  return { ...report, notes: [...leftOut, ...report.notes] };
}
