import { alphasOf, readAdapter, type Adapter } from '../../models/lora/adapter';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { replacerOf } from '../open/origin';

export interface Adapted {
  base: OpenCheckpoint;
  adapter: OpenCheckpoint;
}

/** Undefined for a checkpoint that has no adapter's config. */
export function adapterOf({ folder: { adapterConfig }, entries }: OpenCheckpoint): Adapter | undefined {
  if (!adapterConfig) return undefined;
  return readAdapter(
    adapterConfig,
    entries.map(({ tensor }) => tensor),
  );
}

/** The config's patterns are someone else's regular expressions, so they run where they can be stopped. */
export function alphasIn(adapter: Adapter, { origin }: OpenCheckpoint): Promise<Map<string, number>> {
  const replace = replacerOf(origin);
  return alphasOf(adapter, async (names, pattern) => (await replace(names, pattern, '')).map((name) => name !== null));
}
