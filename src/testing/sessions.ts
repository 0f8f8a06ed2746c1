// Runs a session in Node, with no thread. Its files reuse and spoil their chunks, so code that keeps one fails.
import { readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { AutoRule } from '../api/compare/alignment';
import type { Report } from '../api/report/schema';
import { TaskWorker } from '../api/scheduler/worker';
import type { Destination } from '../convert/save';
import { indices } from '../core/collections';
import type { InputFile } from '../core/io/file-set';
import { Job } from '../core/io/job';
import { openDiskSpill } from '../platform/node/spill';
import { applyPattern } from '../platform/pattern';
import type { Platform } from '../platform/platform';
import { Dispatcher } from '../platform/rpc/dispatcher';
import type { Transport } from '../platform/rpc/transport';
import { createSession, type Session } from '../session/session';

/** A prime, so that chunks end inside elements and headers. */
const ODD_CHUNK_BYTES = 65_521;
const SPOILED = 0xa5;

/** `content` is the bytes themselves, or the place of a file on disk. */
export interface TestFile {
  path: string;
  content: Uint8Array | string;
}

export type TestSession = Session;

export interface NodeOptions {
  chunkBytes?: number;
  workers?: number;
}

export function inputFile({ path, content }: TestFile, chunkBytes = ODD_CHUNK_BYTES): InputFile {
  const size = typeof content === 'string' ? statSync(content).size : content.length;
  return {
    path,
    size,
    async *stream(offset, length) {
      if (offset < 0 || length < 0 || offset + length > size) throw new RangeError(`A read lies outside ${path}`);
      let buffer = new Uint8Array(Math.min(chunkBytes, length));
      for (const end = offset + length; offset < end; offset += buffer.length) {
        const chunk = buffer.subarray(0, end - offset);
        if (typeof content === 'string') await readInto(chunk, content, offset);
        else chunk.set(content.subarray(offset, offset + chunk.length));
        try {
          yield chunk;
        } finally {
          // As in a browser, the next read also detaches every view of this chunk.
          buffer = structuredClone(buffer.fill(SPOILED), { transfer: [buffer.buffer] });
        }
      }
    },
    confirmUnchanged: () => Promise.resolve(),
  };
}

/** A handle for each chunk: a stream that is kept for reading ahead may never be ended. */
async function readInto(chunk: Uint8Array, place: string, offset: number): Promise<void> {
  const handle = await open(place);
  try {
    const { bytesRead } = await handle.read(chunk, 0, chunk.length, offset);
    if (bytesRead !== chunk.length) throw new Error(`${place} ended early`);
  } finally {
    await handle.close();
  }
}

export function testPlatform({ chunkBytes, workers = 0 }: NodeOptions = {}): Platform<TestFile, Destination<TestFile>> {
  const worker = (): Transport => {
    const dispatcher = new Dispatcher(new TaskWorker(testPlatform({ chunkBytes })));
    return {
      call: async (...call) => structuredClone(await dispatcher.call(...structuredClone(call))),
      control: (id, state) => dispatcher.control(id, state),
      listen: (onProgress) => dispatcher.listen(onProgress),
      lost: new Promise(() => {}),
      close() {},
    };
  };
  return {
    locate: async (places) => [{ files: places.flatMap((place) => filesAt(place)) }],
    openFile: (file) => inputFile(file, chunkBytes),
    addressOf: () => undefined,
    isRemote: () => false,
    destination: (target) => target,
    applyPattern: async (request) => applyPattern(request),
    openSpill: openDiskSpill,
    threads: { streamsEach: 2, borrow: (max) => indices(Math.min(max, workers)).map(worker) },
  };
}

/** What dropping a file or a folder gives. */
export function filesAt(place: string, parent = ''): TestFile[] {
  const path = parent + basename(resolve(place));
  if (!statSync(place).isDirectory()) return [{ path, content: place }];
  return readdirSync(place).flatMap((name) => filesAt(join(place, name), `${path}/`));
}

/** Files in memory, by path. Text is stored as UTF-8. */
export function filesOf(contents: Record<string, Uint8Array | string>): TestFile[] {
  return Object.entries(contents).map(([path, content]) => ({
    path,
    content: typeof content === 'string' ? new TextEncoder().encode(content) : content,
  }));
}

export async function openSession(files: TestFile[], options?: NodeOptions): Promise<TestSession> {
  const session = createSession(testPlatform(options));
  await session.open(new Job(), files);
  return session;
}

export async function scannedSession(files: TestFile[], options?: NodeOptions): Promise<TestSession> {
  const session = await openSession(files, options);
  if (session.overview().checkpoint) await session.scan(new Job());
  return session;
}

export async function reportFrom(session: TestSession): Promise<Report> {
  return JSON.parse(await session.report(new Job())) as Report;
}

/** The report's comparison of two sets of files, by name. */
export async function comparisonOf(
  a: TestFile[],
  b: TestFile[],
  without: AutoRule[] = [],
): Promise<Report['comparison']> {
  const session = await openSession(a);
  await session.compareWith(new Job(), b);
  await session.align(new Job(), { by: 'name', without });
  await session.scan(new Job());
  return (await reportFrom(session)).comparison;
}
