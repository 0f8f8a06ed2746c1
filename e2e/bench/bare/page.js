// The ceilings: what the browser can do with the same files when nothing looks at the bytes.
const threads = Math.min(navigator.hardwareConcurrency, 16);
const workers = Array.from({ length: threads }, () => new Worker('worker.js'));
const files = () => [...document.querySelector('input').files];

function ask(worker, request) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve());
    worker.postMessage(request);
  });
}

async function seconds(work) {
  await Promise.all(workers.map((worker) => ask(worker, { streams: [] })));
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const share = (file, stream, streams) =>
  file.slice((file.size * stream) / streams, (file.size * (stream + 1)) / streams);

window.bare = {
  read: (streamsEach, chunkBytes) =>
    seconds(() =>
      Promise.all(
        workers.map((worker, thread) => {
          const streams = Array.from({ length: streamsEach }, (_, own) =>
            files().map((file) => share(file, thread * streamsEach + own, threads * streamsEach)),
          );
          return ask(worker, { streams, chunkBytes });
        }),
      ),
    ),
  copyToFolder: () => seconds(() => ask(workers[0], { streams: [files()], save: true })),
  async prepareDownload() {
    await navigator.serviceWorker.register('download.js');
    const { active } = await navigator.serviceWorker.ready;
    await new Promise((resolve) => {
      navigator.serviceWorker.onmessage = resolve;
      active.postMessage(files()[0]);
    });
  },
  download: () => document.body.append(Object.assign(document.createElement('iframe'), { src: 'copy.bin' })),
};
