import { readSync, writeFileSync } from 'node:fs';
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
  return {
    append(bytes) {
      try {
        writeFileSync(handle.fd, bytes);
        return true;
      } catch {
        return false;
      }
    },
    read(offset, into) {
      if (readSync(handle.fd, into, 0, into.length, offset) !== into.length)
        throw new Error('A temporary file gave back less than was written to it');
    },
    close: () => handle.close(),
  };
}
