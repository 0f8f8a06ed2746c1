// The command's ceiling: Node reading a file on every core, and looking at nothing.
import { fstatSync, openSync, readSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const threads = availableParallelism();
const { path, thread } = isMainThread ? { path: process.argv[2], thread: 0 } : workerData;
for (let other = 1; isMainThread && other < threads; other++)
  new Worker(new URL(import.meta.url), { workerData: { path, thread: other } }).ref();

const file = openSync(path, 'r');
const share = Math.ceil(fstatSync(file).size / threads);
// Far from the start of a page, to which some processors copy slowly.
const buffer = new Uint8Array(new ArrayBuffer(2032 + 2 ** 18), 2032);
for (let done = 0; done < share; done += buffer.length) readSync(file, buffer, 0, buffer.length, thread * share + done);
