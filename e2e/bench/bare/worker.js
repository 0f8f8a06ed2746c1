const rootedReaders = new Set();

async function read(blob, chunkBytes, consume) {
  const reader = blob.stream().getReader({ mode: 'byob' });
  rootedReaders.add(reader);
  for (let left = blob.size, buffer = new ArrayBuffer(chunkBytes); left > 0;) {
    const view = new Uint8Array(buffer, 0, Math.min(left, chunkBytes));
    const { value } = await reader.read(view, { min: view.length });
    await consume?.(value);
    left -= value.length;
    buffer = value.buffer;
  }
  rootedReaders.delete(reader);
}

async function copy(blob) {
  const handle = await (await navigator.storage.getDirectory()).getFileHandle('copy.bin', { create: true });
  const stream = await handle.createWritable();
  await read(blob, 4 * 2 ** 20, (chunk) => stream.write(chunk));
  await stream.close();
}

self.onmessage = async ({ data: { streams, chunkBytes, save } }) => {
  try {
    await Promise.all(
      streams.map(async (blobs) => {
        for (const blob of blobs) await (save ? copy(blob) : read(blob, chunkBytes));
      }),
    );
    self.postMessage({});
  } catch (thrown) {
    self.postMessage({ error: String(thrown) });
  }
};
