import type { CallOptions, SessionClient } from '../../client/session-client';
import type { DroppedFile, Survey } from '../../client/types';
import { entryOf, indices } from '../../core/collections';
import { compareBytes } from '../../core/io/bytes';
import type { Inquiries } from './meaning';

/** Training changes nearly every value, so a few samples tell two steps' files apart. */
const SAMPLES = 8;
const SAMPLE_BYTES = 16 * 1024;

/** `known` has what need not be asked, since it is on screen. */
export function inquiriesOf(
  client: SessionClient,
  known: [DroppedFile[], Survey][],
  options: CallOptions = {},
): Inquiries {
  const surveys = new Map(known.map(([files, survey]) => [files, Promise.resolve(survey)]));
  return {
    survey: (files) => entryOf(surveys, files, () => client.call('survey', [files], options)),
    async haveSameBytes({ file: a }, { file: b }) {
      if ('url' in a || 'url' in b) return 'url' in a && 'url' in b;
      // A file that cannot be read any more has changed.
      const samples = await Promise.all([a, b].map(samplesOf)).catch(() => undefined);
      return samples !== undefined && compareBytes(samples[0], samples[1]) === 0;
    },
  };
}

async function samplesOf(file: File): Promise<Uint8Array> {
  const stride = Math.max(0, file.size - SAMPLE_BYTES) / (SAMPLES - 1);
  const starts = indices(SAMPLES).map((index) => Math.round(index * stride));
  return new Uint8Array(await new Blob(starts.map((start) => file.slice(start, start + SAMPLE_BYTES))).arrayBuffer());
}
