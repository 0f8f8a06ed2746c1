// Reads the file itself, so its chunks do not even cross a thread on their way to the download.
let file;

self.onmessage = ({ data, source }) => {
  file = data;
  source.postMessage('taken');
};

self.onfetch = (event) => {
  if (!event.request.url.endsWith('/copy.bin')) return;
  const reader = file.stream().getReader();
  self.rootedReader = reader;
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  const headers = { 'Content-Disposition': 'attachment', 'Content-Type': 'application/octet-stream' };
  event.respondWith(new Response(body, { headers }));
};
