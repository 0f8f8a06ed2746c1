// PyTorch's tensors and storages among what a pickle holds.
import { metadataOf, sortContents, type Contents as Sorted, type Framework } from '../../codecs/pickle/contents';
import { globalsReport } from '../../codecs/pickle/globals';
import { unlistedProblems as unlistedAmong } from '../../codecs/pickle/unlisted';
import type { Pickle } from '../../codecs/pickle/unpickle';
import type { PyValue } from '../../codecs/pickle/values';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Problem } from '../../core/model/problem';
import { rolesAmong } from './roles';
import { savedTensor, type SavedTensor, type Undecoded } from './saved-tensor';
import { storageOf } from './storage';

export type Contents = Sorted<SavedTensor>;

/** The attributes of a tensor subclass are listed too, unless `isWhole` says that the caller sees to them. */
export function contentsOf(root: PyValue, subject: string, isWhole?: (saved: Undecoded) => boolean): Contents {
  const tensorOf: Framework<SavedTensor>['tensorOf'] = (value) => {
    const saved = savedTensor(value, subject);
    if (saved?.kind === 'view') return { saved, key: saved.quantizer ? undefined : saved.storage.key };
    if (!saved || saved.kind === 'sparse') return saved && { saved };
    return { saved, inner: saved.inner === undefined || isWhole?.(saved) ? undefined : saved.inner };
  };
  return sortContents(root, subject, { tensorOf, storageOf, rolesAmong });
}

export function unlistedProblems(pickle: Pickle, contents: Contents, file: string): Problem[] {
  return unlistedAmong(
    pickle,
    contents,
    file,
    pickle.references.flatMap((reference) => storageOf(reference) ?? []),
  );
}

/** All that a pickle adds to its checkpoint besides tensors. `globals` may include those of the file's other pickles. */
export function plainPartsOf(
  pickle: Pickle,
  contents: Contents,
  file: string,
  globals = pickle.globals,
): Pick<Checkpoint, 'metadata' | 'problems'> {
  const report = globalsReport(globals, file);
  return {
    metadata: { ...metadataOf(contents), ...report.metadata },
    problems: [...unlistedProblems(pickle, contents, file), ...report.problems],
  };
}
