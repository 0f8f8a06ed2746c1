// All that the decision about a drop needs to know of the files' contents.
import { entryOf, indices } from '../../core/collections';
import { compareBytes } from '../../core/io/bytes';
import type { Job } from '../../core/io/job';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { nameOf } from './placing';
import { survey, type Survey } from './survey';

/** Training changes nearly every value, so a few samples tell two steps' files apart. */
const SAMPLES = 8;
const SAMPLE_BYTES = 16 * 1024;

export interface Evidence {
  survey(files: FileRef[]): Promise<Survey>;
  /** Name, size and time. Two different files can share a stamp, if they were written in the same instant. */
  stampOf: (file: FileRef) => string;
  /** The stamps are equal, and so are samples of the bytes. */
  isSame(a: FileRef, b: FileRef): Promise<boolean>;
}

/** `known` has the surveys of files that are already open, which are not read again. */
export function evidenceOf(platform: Platform, job: Job, known: [FileRef[], Survey][] = []): Evidence {
  const surveys = new Map(known.map(([files, one]) => [files, Promise.resolve(one)]));
  const stampOf = (ref: FileRef): string =>
    `${nameOf(ref.path)} ${platform.openFile(ref).size} ${platform.isRemote(ref) ? platform.addressOf(ref) : ref.modified}`;
  return {
    survey: (files) => entryOf(surveys, files, () => survey(platform, files, job)),
    stampOf,
    async isSame(a, b) {
      if (stampOf(a) !== stampOf(b)) return false;
      if (platform.isRemote(a)) return true;
      // A file that cannot be read any more has changed.
      const samples = await Promise.all([a, b].map((ref) => samplesOf(platform, ref))).catch(() => undefined);
      return samples !== undefined && compareBytes(samples[0], samples[1]) === 0;
    },
  };
}

async function samplesOf(platform: Platform, ref: FileRef): Promise<Uint8Array> {
  const file = platform.openFile(ref);
  const length = Math.min(file.size, SAMPLE_BYTES);
  const samples = new Uint8Array(SAMPLES * length);
  let filled = 0;
  for (const index of indices(SAMPLES)) {
    for await (const chunk of file.stream(Math.round((index * (file.size - length)) / (SAMPLES - 1)), length)) {
      samples.set(chunk, filled);
      filled += chunk.length;
    }
  }
  return samples;
}
