// What a page has in the place of sha256.node.ts. A browser's own digest cannot take a stream.
import { createSHA256, type IHasher } from 'hash-wasm';

export interface Hasher {
  update(bytes: Uint8Array): void;
  /** In hexadecimal. It ends the hasher. */
  digest(): string;
}

/** Each is a WebAssembly instance, which costs more to make than a small tensor does to hash. */
const idle: IHasher[] = [];

export async function createHasher(): Promise<Hasher> {
  const hasher = (idle.pop() ?? (await createSHA256())).init();
  return {
    update: (bytes) => void hasher.update(bytes),
    digest() {
      idle.push(hasher);
      return hasher.digest('hex');
    },
  };
}
