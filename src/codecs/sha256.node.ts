import { createHash } from 'node:crypto';
import type { Hasher } from './sha256';

export async function createHasher(): Promise<Hasher> {
  const hash = createHash('sha256');
  return { update: (bytes) => void hash.update(bytes), digest: () => hash.digest('hex') };
}
