// How a tensor gets to a helper thread. Slices are closures and cannot cross, so a plain array is described by its
// place, and for any other the helper opens the checkpoint for itself.
import type { ByteSource } from '../../core/io/byte-source';
import { Job } from '../../core/io/job';
import { wholeBox, type Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import { plainPlaceOf, plainSlice } from '../../core/tensor/plain-slice';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import type { Entry, Subject } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { open } from '../open/open';
import { originOf, type FileOrigin } from '../open/origin';

export interface CheckpointId<Ref> {
  name: string;
  refs: Ref[];
  format: string;
  /** Its first file's path. Two checkpoints can share a name. */
  root?: string;
  joins?: boolean;
  outline: string;
}

/** An entry's id, or a plain array. */
export type TensorId = number | [name: string, dtype: DType, shape: Shape, file: string, offset: number];

/** Only its own files are named, so that a helper need not search the whole drop again. */
export function idOf(checkpoint: OpenCheckpoint): CheckpointId<FileRef> {
  const { paths, origin, found } = checkpoint;
  return {
    name: found.name,
    refs: paths.flatMap((path) => origin.refOf(path) ?? []),
    format: found.format.id,
    root: found.roots.at(0)?.path,
    joins: found.joins,
    outline: outlineOf(checkpoint),
  };
}

/** Tensors are asked for by position, so a helper that sees another listing must not take part. */
function outlineOf({ contents, all }: OpenCheckpoint): string {
  return [contents.tensors, all, contents.files, contents.problems].map(({ length }) => length).join();
}

export function tensorIdOf({ origin }: OpenCheckpoint, { id, tensor, partOf }: Entry): TensorId {
  const place = partOf ? undefined : plainPlaceOf(tensor);
  if (!place || origin.fileSet.given(place.source.path) !== place.source) return id;
  return [tensor.name, tensor.dtype, tensor.shape, place.source.path, place.offset];
}

/** A checkpoint, as a helper has it. */
export class HandedCheckpoint<Ref extends FileRef> {
  readonly found: { name: string };
  readonly origin = {
    confirmUnchanged: async (): Promise<void> => {
      for (const origin of this.origins) await origin.confirmUnchanged();
    },
  };
  /** That of the plain arrays, and that of the checkpoint once it is opened. */
  readonly origins: FileOrigin[];
  readonly #platform: Platform<Ref>;
  readonly #id: CheckpointId<Ref>;
  #opening: Promise<OpenCheckpoint> | undefined;

  constructor(platform: Platform<Ref>, id: CheckpointId<Ref>) {
    this.found = { name: id.name };
    this.origins = [originOf(platform, id.refs)];
    this.#platform = platform;
    this.#id = id;
  }

  async subjectsOf(ids: TensorId[]): Promise<Subject[]> {
    const needsOpening = ids.some((id) => typeof id === 'number');
    const entries = needsOpening ? (await (this.#opening ??= this.#open())).all : [];
    return ids.map((id) => {
      if (typeof id === 'number') return entries[id];
      const [name, dtype, shape, file, offset] = id;
      return { tensor: { name, dtype, shape, slices: [plainSlice(this.#file(file), offset, dtype, wholeBox(shape))] } };
    });
  }

  #file(path: string): ByteSource {
    const file = this.origins[0].fileSet.given(path);
    if (!file) throw new Error(`${path} was not handed over`);
    return file;
  }

  async #open(): Promise<OpenCheckpoint> {
    const { refs, root, format, joins, outline } = this.#id;
    const catalog = await open(this.#platform, refs, new Job());
    const index = catalog.discovery.found.findIndex(
      (found) => found.roots.at(0)?.path === root && found.format.id === format && found.joins === joins,
    );
    const checkpoint = index < 0 ? undefined : await catalog.require(index);
    if (!checkpoint || outlineOf(checkpoint) !== outline) throw new Error(`${root} was not found again`);
    this.origins.push(checkpoint.origin);
    return checkpoint;
  }
}
