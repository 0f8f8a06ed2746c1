import type { Metadata } from '../../core/model/metadata';
import type { Tensor } from '../../core/model/tensor';
import type { Architecture, UnknownArchitecture } from '../../models/architectures/architecture';

export interface Listed extends Pick<Tensor, 'name' | 'shape' | 'dtype' | 'role' | 'alias' | 'tiedTo'> {
  /** It is computed from packed parts, or is a part of a weight that cannot be computed. */
  quantized?: 'weight' | 'part';
}

/** All that is needed to tell whether a model will load. It may be an open checkpoint, or what a conversion will write. */
export interface ListedModel {
  tensors: Listed[];
  config?: Metadata;
  isAdapter: boolean;
  /** Its file has the name that Transformers loads. Another may be for another loader. */
  hasUsualName: boolean;
  /** Absent where no file says what it should be. */
  architecture?: Architecture | UnknownArchitecture;
  /** No file is missing or damaged, so a tensor that is not listed is really absent. */
  isComplete: boolean;
}

export const REPAIR = '--repair';
export const FILL = '--fill-from BASE';

export const OTHER_MODEL = 'The config may be of another model, or from before this one was resized';
