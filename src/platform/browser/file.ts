import type { InputFile } from '../../core/io/file-set';
import { fileChanged } from '../failures';
import type { DroppedFile, RemoteFile } from '../file-ref';

const CHUNK_BYTES = 2 ** 20;
/** Up to here, one `arrayBuffer()` is quicker than setting up a stream. */
const SMALL_BYTES = 128 * 1024;
const MAX_POOLED_BUFFERS = 4;

/** In Chromium a pending read never ends if its reader is garbage collected, so readers are kept reachable. */
const rootedReaders = new Set<ReadableStreamBYOBReader>();
const bufferPool: ArrayBuffer[] = [];

export function browserFile({ path, file, provisional }: DroppedFile): InputFile {
  if ('url' in file) return remoteFile(path, file, provisional);
  const changed = (): never => fileChanged(path);

  // A small read compares the modification time for itself. Most files of a large folder get only one while it is listed.
  let reads: 'none' | 'one small' | 'more' = 'none';

  return {
    path,
    size: file.size,
    async *stream(offset, length) {
      reads = reads === 'none' && length <= SMALL_BYTES ? 'one small' : 'more';
      let count = 0;
      try {
        for await (const chunk of chunksOf(file.slice(offset, offset + length))) {
          count += chunk.length;
          yield chunk;
        }
      } catch {
        changed();
      }
      if (count !== length) changed();
    },
    async confirmUnchanged() {
      const isConfirmed = reads === 'one small';
      reads = 'more';
      // An open stream goes on through a change. Only a fresh read compares the modification time.
      if (!isConfirmed) await file.slice(0, 1).arrayBuffer().catch(changed);
    },
  };
}

/** Its code is fetched when it is first needed, which for a drop is never. */
function remoteFile(path: string, file: RemoteFile, provisional?: boolean): InputFile {
  let opened: InputFile | undefined;
  const open = async (): Promise<InputFile> => {
    const { httpFile } = await import('../http/file');
    return (opened ??= httpFile(path, file, provisional));
  };
  return {
    path,
    size: file.size,
    async *stream(offset, length) {
      yield* (opened ?? (await open())).stream(offset, length);
    },
    confirmUnchanged: async () => (opened ?? (await open())).confirmUnchanged(),
    allowRetry: () => opened?.allowRetry?.(),
  };
}

/** Reading into one reused buffer is twice as fast as any other way, and leaves no garbage. */
async function* chunksOf(blob: Blob): AsyncGenerator<Uint8Array> {
  const reader = blob.size > SMALL_BYTES ? byobReader(blob) : undefined;
  if (!reader) {
    for (let at = 0; at < blob.size; at += CHUNK_BYTES)
      yield new Uint8Array(await blob.slice(at, at + CHUNK_BYTES).arrayBuffer());
    return;
  }
  rootedReaders.add(reader);
  let buffer = bufferPool.pop() ?? new ArrayBuffer(CHUNK_BYTES);
  try {
    for (let left = blob.size; left > 0;) {
      const view = new Uint8Array(buffer, 0, Math.min(left, CHUNK_BYTES));
      const { value, done } = await reader.read(view, { min: view.length });
      if (!value) return;
      buffer = value.buffer;
      left -= value.length;
      // The last bytes can come together with `done`.
      if (value.length > 0) yield value;
      if (done) return;
    }
  } finally {
    rootedReaders.delete(reader);
    if (buffer.byteLength > 0 && bufferPool.length < MAX_POOLED_BUFFERS) bufferPool.push(buffer);
    reader.cancel().catch(() => {});
  }
}

/** Undefined in a browser whose blobs have no byte streams. */
function byobReader(blob: Blob): ReadableStreamBYOBReader | undefined {
  try {
    return blob.stream().getReader({ mode: 'byob' });
  } catch {
    return undefined;
  }
}
