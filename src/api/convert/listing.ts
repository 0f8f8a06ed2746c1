// The model that a conversion reads, as loading sees it.
import type { Listed, ListedModel } from '../../analysis/loading/model';
import { willItLoad, type Loading } from '../../analysis/loading/will-it-load';
import { nameWithin } from '../../convert/root';
import type { Metadata } from '../../core/model/metadata';
import { describeArchitecture } from '../../models/architectures/describe';
import { isModelName } from '../../models/file-names';
import type { ModelFolder } from '../../models/folder';
import { listedOf } from '../open/models';
import type { OpenCheckpoint } from '../open/open-checkpoint';

export interface JudgedModel extends Loading {
  model: ListedModel;
}

/** It takes the listing as complete: what a damaged file hides will be missing from the output. */
export async function judged(
  listing: Pick<ListedModel, 'tensors' | 'config' | 'isAdapter' | 'hasUsualName'>,
  metadata: Metadata,
): Promise<JudgedModel> {
  const { tensors, config } = listing;
  const names = tensors.map(({ name }) => name);
  const isDescribed = config !== undefined || metadata['general.architecture'] !== undefined;
  const architecture = isDescribed ? await describeArchitecture(config, metadata, names) : undefined;
  const model = { ...listing, architecture, isComplete: true };
  return { ...willItLoad(model), model };
}

/** All of the checkpoint's weights within `root`, under their names there. */
export function judgedSource(checkpoint: OpenCheckpoint, folder: ModelFolder, root?: string): Promise<JudgedModel> {
  const { weights, found, metadata } = checkpoint;
  const tensors = weights.flatMap((entry): Listed[] => {
    const name = nameWithin(entry.tensor.name, root);
    return name === undefined ? [] : [listedOf(entry, name)];
  });
  const { config, adapterConfig } = folder;
  const hasUsualName = isModelName(found.name);
  return judged({ tensors, config, isAdapter: adapterConfig !== undefined, hasUsualName }, metadata);
}
