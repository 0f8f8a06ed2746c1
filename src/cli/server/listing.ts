import { locate } from '../../api/open/locate';
import { Job } from '../../core/io/job';
import type { DiskFile } from '../../platform/node/file';
import type { DiskPolicy } from '../../platform/node/locate';
import { nodePlatform } from '../../platform/node/platform';

const MIN_PAUSE_MS = 2000;
/** Listing a cluster's file system can be slow, and may take this share of the time. */
const MAX_TIME_SHARE = 0.05;

function fingerprint(files: DiskFile[]): string {
  return files.map(({ path, etag }) => etag + path).join('\0');
}

/** The files that the launcher shares, as they were last listed. */
export class Listing {
  readonly #list: () => Promise<DiskFile[]>;
  readonly #watchers = new Set<() => void>();
  #byPath = new Map<string, DiskFile>();
  #timer: NodeJS.Timeout | undefined;

  constructor(list: () => Promise<DiskFile[]>) {
    this.#list = list;
  }

  get files(): DiskFile[] {
    return [...this.#byPath.values()];
  }

  fileAt(path: string): DiskFile | undefined {
    return this.#byPath.get(path);
  }

  async refresh(): Promise<DiskFile[]> {
    const files = await this.#list();
    const changed = fingerprint(files) !== fingerprint(this.files);
    this.#byPath = new Map(files.map((file) => [file.path, file]));
    if (changed) for (const watcher of this.#watchers) watcher();
    return files;
  }

  /** Tells of each change, until the function that it returns is called. It polls, as no event comes from another machine. */
  watch(onChange: () => void): () => void {
    this.#watchers.add(onChange);
    if (!this.#timer) this.#timer = this.#pollAfter(MIN_PAUSE_MS);
    return () => void this.#watchers.delete(onChange);
  }

  #pollAfter(pauseMs: number): NodeJS.Timeout {
    const poll = async (): Promise<void> => {
      const start = performance.now();
      // A path that is gone for the moment may come back.
      await this.refresh().catch(() => {});
      const pause = Math.max(MIN_PAUSE_MS, (performance.now() - start) / MAX_TIME_SHARE);
      this.#timer = this.#watchers.size > 0 ? this.#pollAfter(pause) : undefined;
    };
    return setTimeout(() => void poll(), pauseMs).unref();
  }
}

/** The given files with their companions, and all that is in the given folders. Nothing else is ever served. */
export async function sharedFiles(paths: string[], warn: DiskPolicy['warn']): Promise<DiskFile[]> {
  const refs = await locate(nodePlatform({ confined: true, warn }), paths, new Job());
  return refs.filter((ref) => 'place' in ref);
}
