import type { ByteSink, Destination } from '../convert/save';
import { fail } from '../core/model/problem';
import { browserDestination } from '../platform/browser/destination';
import type { BrowserTarget } from '../platform/browser/save-target';
import type { DroppedFile } from '../platform/file-ref';
import type { LauncherTarget, PageService } from '../session/socket-protocol';

/** The launcher's `--out`, or a place in this browser. */
export type SaveTarget = BrowserTarget | 'out';

/** Saves what the launcher converts, by the same routes as a worker's output. It only passes bytes on. */
export class PageOutput {
  #destination: Destination<DroppedFile> | undefined;
  #sink: ByteSink | undefined;
  #written: DroppedFile[] = [];

  /** What the launcher calls. */
  readonly steps: Omit<PageService, 'filesChanged'> = {
    prepare: (_, files) => this.#aimed.prepare(files),
    create: async (_, file) => void (this.#sink = await this.#aimed.create(file)),
    write: async (_, chunk) => this.#sink?.write(chunk as Uint8Array<ArrayBuffer>),
    close: async () => this.#sink?.close(),
    commit: async () => {
      const written = await this.#aimed.commit();
      [this.#written, this.#destination] = [written ?? [], undefined];
      return written?.map(({ path, file }) => ({ path, size: file.size }));
    },
    discard: async () => {
      const destination = this.#destination;
      this.#destination = undefined;
      await destination?.discard();
    },
    readBack: async (_, path, offset, length) => {
      const file = this.#written.find((candidate) => candidate.path === path)?.file;
      if (!(file instanceof Blob)) fail('missing-file', `${path} is no part of the last output.`);
      return new Uint8Array(await file.slice(offset, offset + length).arrayBuffer());
    },
  };

  /** Prepares for a conversion, and returns the launcher's name for the target. */
  aim(target: SaveTarget): LauncherTarget {
    this.#destination = target === 'out' ? undefined : browserDestination(target);
    return target === 'out' ? 'out' : 'page';
  }

  get #aimed(): Destination<DroppedFile> {
    return this.#destination ?? fail('not-saved', 'No conversion was asked for.');
  }
}
