import { readSync, writeSync } from 'node:fs';
import { open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Spill } from '../../core/io/spill';

/** It loses its name at once, so even a killed process leaves nothing behind. */
export async function openDiskSpill(): Promise<Spill | undefined> {
  const place = join(tmpdir(), `tensorglass-${crypto.randomUUID()}.spill`);
  const handle = await open(place, 'wx+', 0o600).catch(() => undefined);
  if (!handle) return undefined;
  await unlink(place);
  let size = 0;
  return {
    append(bytes) {
      const at = size;
      size += bytes.length;
      try {
        return writeSync(handle.fd, bytes, 0, bytes.length, at) === bytes.length ? at : undefined;
      } catch {
        return undefined;
      }
    },
    read(offset, into) {
      if (readSync(handle.fd, into, 0, into.length, offset) !== into.length)
        throw new Error('A temporary file gave back less than was written to it');
    },
    close: () => handle.close(),
  };
}
