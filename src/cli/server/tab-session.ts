import * as v from 'valibot';
import type { Destination, PlannedFile } from '../../convert/save';
import type { InputFile } from '../../core/io/file-set';
import { fail } from '../../core/model/problem';
import type { FileRef } from '../../platform/file-ref';
import { listedFiles } from '../../platform/http/listing';
import { diskDestination } from '../../platform/node/destination';
import { diskFile, type DiskFile } from '../../platform/node/file';
import { nodePlatform, type NodeFile } from '../../platform/node/platform';
import type { Threads } from '../../platform/platform';
import type { RpcClient } from '../../platform/rpc/rpc-client';
import type { ScanStore } from '../../platform/scan-store';
import { createSession, type Session } from '../../session/session';
import type { LauncherTarget, PageService } from '../../session/socket-protocol';
import type { Listing } from './listing';

const READ_BACK_BYTES = 2 ** 20;
const Paths = v.array(v.object({ path: v.string() }));
const Addresses = v.strictTuple([v.pipe(v.string(), v.url())]);

/** What every tab's session shares. */
export interface Engine {
  listing: Listing;
  threads: Threads;
  scans: ScanStore<NodeFile>;
  /** The one folder that may be written to. */
  out?: string;
}

export type Page = RpcClient<PageService>;

function refuse(): never {
  return fail('unsupported', 'The launcher reaches only the paths that it was given.');
}

function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> {
  return v.is(schema, value) ? value : refuse();
}

/**
 * A session for one tab. Whatever its methods are sent, its platform opens only the files that were handed to it here, and
 * nothing that came over the socket can be one of those objects.
 */
export function tabSession({ listing, threads, scans, out }: Engine, page: () => Page): Session {
  const readers = new WeakMap<FileRef, () => InputFile>();
  const admit = (files: DiskFile[]): DiskFile[] => {
    for (const file of files) readers.set(file, () => diskFile(file));
    return files;
  };
  const destinations: Record<LauncherTarget, () => Destination<FileRef>> = {
    page: () => pageDestination(page, (ref, open) => readers.set(ref, open)),
    out() {
      const destination = diskDestination(out ?? refuse());
      return { ...destination, commit: async () => admit((await destination.commit()) ?? []) };
    },
  };
  const session = createSession({
    ...nodePlatform({ confined: true, warn() {} }, threads, scans),
    locate: refuse,
    openFile: (ref) => (readers.get(ref) ?? refuse)(),
    destination: (target) => destinations[checked(v.picklist(['page', 'out']), target)](),
    outputFolder: out,
  });
  /** A file that has been deleted is left out. A checkpoint that needs it reports it as missing. */
  const shared = (refs: unknown): DiskFile[] =>
    admit(checked(Paths, refs).flatMap(({ path }) => listing.fileAt(path) ?? []));

  return {
    ...session,
    // The address is never fetched here. It is returned with the files, so that the page can also fetch the files for itself.
    locate: async (_, addresses) => listedFiles(new URL(checked(Addresses, addresses)[0]), await listing.refresh()),
    open: (job, refs) => session.open(job, shared(refs)),
    refresh: (job, refs) => session.refresh(job, shared(refs)),
  };
}

function pageDestination(page: () => Page, admit: (ref: FileRef, open: () => InputFile) => void): Destination<FileRef> {
  const planned = ({ name, size, estimated }: PlannedFile): PlannedFile => ({ name, size, estimated });
  const Written = v.optional(v.array(v.object({ path: v.string(), size: v.number() })));
  // A conversion does not outlive its connection.
  const writer = page();
  return {
    prepare: (files) => writer.call('prepare', [files.map(planned)]),
    async create(file) {
      await writer.call('create', [planned(file)]);
      return { write: (chunk) => writer.call('write', [chunk]), close: () => writer.call('close', []) };
    },
    async commit() {
      return checked(Written, await writer.call('commit', []))?.map(({ path, size }) => {
        const ref = { path };
        admit(ref, () => outputInPage(page, path, size));
        return ref;
      });
    },
    discard: () => writer.call('discard', []).catch(() => {}),
  };
}

function outputInPage(page: () => Page, path: string, size: number): InputFile {
  return {
    path,
    size,
    async *stream(offset, length) {
      for (const end = offset + length; offset < end; offset += READ_BACK_BYTES) {
        const wanted = Math.min(READ_BACK_BYTES, end - offset);
        const bytes = await page().call('readBack', [path, offset, wanted]);
        yield checked(v.pipe(v.instance(Uint8Array), v.length(wanted)), bytes);
      }
    },
    // The page checks that with each read.
    confirmUnchanged: () => Promise.resolve(),
  };
}
