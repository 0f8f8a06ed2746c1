// A checkpoint as a worker sees it. Plain arrays are read straight from their files, and only other tensors need the index.
import { Job } from '../../core/io/job';
import { ProblemError } from '../../core/model/problem';
import type { Tensor } from '../../core/model/tensor';
import { plainSlice } from '../../core/tensor/plain-slice';
import type { StoredRecipe } from '../../models/recipes/recipe';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { open } from '../open/open';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { originOf, withSpill, type FileOrigin } from '../open/origin';

export interface SourceDescription<Ref> {
  name: string;
  refs: Ref[];
  format: string;
  /** Its first file's path. Two checkpoints can have one name. */
  root?: string;
  joins?: boolean;
  outline: string;
}

/** It names only the checkpoint's own files, so that a worker need not search all that was given. */
export function describeSource(checkpoint: OpenCheckpoint): SourceDescription<FileRef> {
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

/** Recipes name tensors by position, so both threads must see the same listing. */
function outlineOf({ contents }: OpenCheckpoint): string {
  return [contents.tensors, contents.files, contents.problems].map(({ length }) => length).join();
}

export class WorkerSource<Ref extends FileRef> {
  readonly name: string;
  /** That of the plain arrays, and that of the index once it is open. */
  readonly origins: FileOrigin[];
  readonly #platform: Platform<Ref>;
  readonly #description: SourceDescription<Ref>;
  #opening: Promise<boolean> | undefined;
  #checkpoint: OpenCheckpoint | undefined;

  constructor(platform: Platform<Ref>, description: SourceDescription<Ref>) {
    this.name = description.name;
    this.origins = [originOf(platform, description.refs)];
    this.#platform = platform;
    this.#description = description;
  }

  async confirmUnchanged(): Promise<void> {
    for (const origin of this.origins) await origin.confirmUnchanged();
  }

  tensorOf({ id, plain }: StoredRecipe): Tensor | undefined {
    if (!plain) return this.#checkpoint?.all[id].tensor;
    const [origin] = this.origins;
    const { places, ...tensor } = plain;
    const slices = places.map((place) => {
      const file = origin.fileSet.given(place.file);
      if (!file) throw new Error(`${place.file} was not given to the worker`);
      return plainSlice(file, place.offset, tensor.dtype, place);
    });
    return withSpill({ ...tensor, slices }, origin);
  }

  /** Opens it once. False if its own files do not give the listing that the scheduler has. */
  openIndex(): Promise<boolean> {
    return (this.#opening ??= this.#open().catch((thrown: unknown) => {
      if (thrown instanceof ProblemError && thrown.problem.code !== 'internal') return false;
      throw thrown;
    }));
  }

  async #open(): Promise<boolean> {
    const { refs, root, format, joins, outline } = this.#description;
    const catalog = await open(this.#platform, refs, new Job());
    const index = catalog.discovery.found.findIndex(
      (found) => found.roots.at(0)?.path === root && found.format.id === format && found.joins === joins,
    );
    const checkpoint = index < 0 ? undefined : await catalog.require(index);
    if (!checkpoint || outlineOf(checkpoint) !== outline) return false;
    this.origins.push(checkpoint.origin);
    this.#checkpoint = checkpoint;
    return true;
  }
}
