import { createHasher } from '#sha256';

/** The SHA-256 of bytes that are all at hand. */
export async function hexDigest(bytes: Uint8Array): Promise<string> {
  const hasher = await createHasher();
  hasher.update(bytes);
  return hasher.digest();
}
