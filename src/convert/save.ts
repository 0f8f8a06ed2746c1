import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import type { OutputFile } from '../core/model/output';
import { grouped } from '../core/text/humanize';
import { fail } from '../core/model/problem';

/** Writes are made this large: each costs a message to another process. */
const WRITE_BYTES = 4 * 2 ** 20;

export interface ByteSink {
  /** The chunk may be overwritten once this resolves. */
  write(chunk: Uint8Array<ArrayBuffer>): Promise<void>;
  close(): Promise<void>;
}

export type PlannedFile = Pick<OutputFile, 'name' | 'size' | 'estimated'>;

/** Where a conversion's files go. */
export interface Destination<Handle> {
  /** Throws if any of these cannot be made, before the first is begun. */
  prepare(files: readonly PlannedFile[]): Promise<void>;
  create(file: PlannedFile): Promise<ByteSink>;
  /** Makes the files appear. Returns them if they can be read back. */
  commit(): Promise<Handle[] | undefined>;
  /** Takes back all that was written, as far as it can. */
  discard(): Promise<void>;
}

export interface Saved<Handle> {
  files: { name: string; size: number }[];
  handles?: Handle[];
}

/** Writes a plan's files. `confirm` throws if the source changed, and runs before each file's last bytes are written. */
export async function save<Handle>(
  files: readonly OutputFile[],
  destination: Destination<Handle>,
  confirm: () => Promise<void>,
  job: Job,
): Promise<Saved<Handle>> {
  await destination.prepare(files);
  job.expect(sumOf(files, ({ size }) => size));
  try {
    const saved: Saved<Handle>['files'] = [];
    for (const file of files) {
      const sink = await destination.create(file);
      const size = await writeFile(file, sink, confirm, job);
      if (!file.estimated && size !== file.size) {
        fail(
          'internal',
          `${file.name} came to ${grouped(size)} bytes and not the ${grouped(file.size)} that were planned.`,
        );
      }
      await sink.close();
      saved.push({ name: file.name, size });
    }
    return { files: saved, handles: await destination.commit() };
  } catch (thrown) {
    await destination.discard();
    throw thrown;
  }
}

/** Two buffers take turns, so that one is filled while the other is written. */
async function writeFile(file: OutputFile, sink: ByteSink, confirm: () => Promise<void>, job: Job): Promise<number> {
  const room = Math.min(WRITE_BYTES, Math.max(file.size, 2 ** 16));
  let [filling, other] = [new Uint8Array(room), new Uint8Array(room)];
  let [filled, total] = [0, 0];
  let writing = Promise.resolve();
  const flush = async (): Promise<void> => {
    await writing;
    writing = sink.write(filling.subarray(0, filled));
    // If it fails, the next flush throws.
    writing.catch(() => {});
    await job.step(filled);
    [filling, other, total, filled] = [other, filling, total + filled, 0];
  };
  for await (const chunk of file.bytes()) {
    for (let at = 0; at < chunk.length;) {
      if (filled === room) await flush();
      const piece = chunk.subarray(at, at + room - filled);
      filling.set(piece, filled);
      filled += piece.length;
      at += piece.length;
    }
  }
  await confirm();
  if (filled > 0) await flush();
  await writing;
  return total;
}
