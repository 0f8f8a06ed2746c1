// The ceilings: what the browser can do with the same files when nothing looks at the bytes.
const threads = Math.min(navigator.hardwareConcurrency, 4);
const workers = Array.from({ length: threads }, () => new Worker('worker.js'));
const files = () => [...document.querySelector('input').files];

function ask(worker, request) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve());
    worker.postMessage(request);
  });
}

async function seconds(work) {
  await Promise.all(workers.map((worker) => ask(worker, { blobs: [] })));
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const share = (file, thread) => file.slice((file.size * thread) / threads, (file.size * (thread + 1)) / threads);

window.bare = {
  read: () =>
    seconds(() =>
      Promise.all(workers.map((worker, thread) => ask(worker, { blobs: files().map((file) => share(file, thread)) }))),
    ),
  copyToFolder: () => seconds(() => ask(workers[0], { blobs: files(), save: true })),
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
