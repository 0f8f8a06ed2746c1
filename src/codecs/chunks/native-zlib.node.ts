import { unzipSync, type Zlib } from 'node:zlib';

/** Three times as fast as pako. Undefined unless all of `bytes` is valid, so that pako names every fault in the same words. */
export function inflateNatively(bytes: Uint8Array, maxBytes: number): Uint8Array | undefined {
  try {
    const options = { info: true, maxOutputLength: maxBytes, chunkSize: Math.max(64, Math.min(maxBytes, 2 ** 20)) };
    const { buffer, engine } = unzipSync(bytes, options) as unknown as { buffer: Buffer; engine: Zlib };
    // A Buffer's `slice` would not copy.
    return engine.bytesWritten === bytes.length
      ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length)
      : undefined;
  } catch {
    return undefined;
  }
}
