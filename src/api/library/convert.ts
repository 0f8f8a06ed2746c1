import { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import type { Platform } from '../../platform/platform';
import { lastSteps } from '../convert/averaging';
import { convert, previewConversion } from '../convert/convert';
import type { ConversionSource } from '../convert/outputs';
import { writtenReport } from '../convert/report';
import { originOf } from '../open/origin';
import { sourceOf } from './checkpoint';
import { likeOf, refsOf } from './open';
import type { Checkpoint, ConversionReport, ConvertOptions } from './types';

/** Images, which make no checkpoint, and so are given as `open` would take them. */
interface Images {
  platform: Platform;
  sources: (string | File)[];
}

export function isImages<Given>(source: Checkpoint | { images: Given }): source is { images: Given } {
  return typeof source === 'object' && 'images' in source;
}

async function conversionSource(
  given: Checkpoint | Images,
  last: number | undefined,
  job: Job,
): Promise<ConversionSource> {
  if (typeof given === 'object' && 'sources' in given)
    return { origin: originOf(given.platform, await refsOf(given.platform, given.sources, job)) };
  const { opened, catalog } = sourceOf(given);
  const [checkpoint, ...average] = last === undefined ? [opened] : await lastSteps(catalog, opened, last);
  return { origin: checkpoint.origin, checkpoint, ...(last !== undefined && { average }) };
}

/** `target` is where to write, in the platform's own terms. */
export function convertTo(
  given: Checkpoint | Images,
  target: unknown,
  options: ConvertOptions,
): Promise<ConversionReport> {
  const { signal, onProgress, dryRun, verify, merge, fillFrom, like, average, averageLast, ...request } = options;
  return Job.run({ signal, onProgress }, async (job) => {
    if (!target && !dryRun) fail('bad-option', 'Say where to write with "out", or set "dryRun".');
    if (average && averageLast !== undefined) fail('bad-option', 'Give "average" or "averageLast", but not both.');
    const source: ConversionSource = {
      average: average?.map((other) => sourceOf(other).opened),
      ...(await conversionSource(given, averageLast, job)),
      adapter: merge && sourceOf(merge).opened,
      fillFrom: fillFrom && sourceOf(fillFrom).opened,
    };
    const { platform } = source.origin;
    if (like) source.like = await likeOf(platform, like, job);
    const report = await previewConversion(source, request, job, verify);
    if (dryRun) return report;
    const done = await convert(source, request, platform.destination(target), job);
    const verification = verify ? await done.verify?.(job) : undefined;
    if (verification?.sound === false) fail('corrupt', verification.message);
    return { ...writtenReport(report, done), verification };
  });
}
