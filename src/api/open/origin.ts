import type { Replace } from '../../convert/request';
import { FileSet } from '../../core/io/file-set';
import { folderOf } from '../../core/io/paths';
import type { OpenSpill } from '../../core/io/spill';
import { volume } from '../../core/model/box';
import type { Tensor } from '../../core/model/tensor';
import { heldBytes } from '../../core/tensor/gather';
import { BAND_BYTES } from '../../core/tensor/tiling';
import type { FileRef } from '../../platform/file-ref';
import type { Platform } from '../../platform/platform';
import { FileDigests } from './digests';
import { ScanCache } from './scans';

/** The files that a checkpoint was found among, and the platform that reads them. */
export interface FileOrigin {
  platform: Platform;
  /** From these a worker thread opens the same files. */
  refs: FileRef[];
  fileSet: FileSet;
  digests: FileDigests;
  scans: ScanCache;
  refOf(path: string): FileRef | undefined;
  /** Whether a file at this path would have come along, if there were one. */
  isInNamedFolder(path: string): boolean;
  /** Its spills last no longer than the work that holds these files. */
  openSpill: OpenSpill;
  /** Throws if a file changed after it was read. For a checkpoint, only its own files count. */
  confirmUnchanged(): Promise<void>;
}

export function originOf<Ref extends FileRef>(
  platform: Platform<Ref>,
  refs: Ref[],
  scans = new ScanCache(),
): FileOrigin {
  const digests = new FileDigests();
  const namedFolders = [...new Set(refs.flatMap(({ namedFolder }) => namedFolder ?? []))];
  const fileSet = new FileSet(
    refs.flatMap((ref) =>
      ref.failure ? [] : digests.add(platform.openFile(ref), ref.sha256 !== undefined && platform.isRemote(ref)),
    ),
    refs.at(0)?.folder,
  );
  for (const { path, failure } of refs) if (failure) fileSet.explainAbsence(path, failure);
  const byPath = new Map(refs.map((ref) => [ref.path, ref]));
  return {
    platform,
    refs,
    fileSet,
    digests,
    scans,
    refOf: (path) => byPath.get(path),
    isInNamedFolder: (path) => namedFolders.some((folder) => path.startsWith(folder)),
    openSpill: () => platform.openSpill().then((spill) => spill && fileSet.closingWithStreams(spill)),
    confirmUnchanged: () => fileSet.confirmUnchanged(),
  };
}

/** For one checkpoint among the files. A trainer that deletes an old step does no harm to the others. */
export function narrowedTo(origin: FileOrigin, paths: string[]): FileOrigin {
  return { ...origin, confirmUnchanged: () => origin.fileSet.confirmUnchanged(paths) };
}

/** Gives room to a tensor that is too large to be put in another order in memory. */
export function withSpill(tensor: Tensor, { openSpill }: FileOrigin): Tensor {
  const { dtype, shape, slices } = tensor;
  return volume(shape) * heldBytes(dtype, slices) > BAND_BYTES ? { ...tensor, openSpill } : tensor;
}

/** Runs work that reads these files, and sees to changes in them for itself. */
export async function withFiles<Result>(origins: FileOrigin[], work: () => Promise<Result>): Promise<Result> {
  const holds = origins.map(({ fileSet }) => fileSet.hold());
  try {
    return await work();
  } finally {
    await Promise.all(holds.map((release) => release()));
  }
}

/** Runs work that reads these files, and withholds its result if one of them changed meanwhile. */
export function withUnchangedFiles<Result>(origins: FileOrigin[], work: () => Promise<Result>): Promise<Result> {
  return withFiles(origins, async () => {
    const result = await work();
    await Promise.all(origins.map((origin) => origin.confirmUnchanged()));
    return result;
  });
}

/** For a user's rules of renaming. */
export function replacerOf({ platform }: FileOrigin): Replace {
  return (names, pattern, replacement) => platform.applyPattern({ names, pattern, replacement, flags: 'g' });
}

/** The given files that these paths are, or lie within, as the members of an archive do. */
export function refsHolding(origin: FileOrigin, paths: string[]): FileRef[] {
  const holderOf = (path: string): FileRef[] => {
    const ref = origin.refOf(origin.fileSet.holderOf(path));
    return ref ? [ref] : path.includes('/') ? holderOf(folderOf(path).slice(0, -1)) : [];
  };
  return [...new Set(paths.flatMap(holderOf))];
}

/** Equal for the same files with the same bytes. */
export function identityOf(origin: FileOrigin, paths: string[]): string {
  const versionOf = ({ path, version, modified }: FileRef): unknown =>
    version ?? [origin.fileSet.given(path)?.size, modified];
  return JSON.stringify(refsHolding(origin, paths).map((ref) => [ref.path, versionOf(ref)]));
}
