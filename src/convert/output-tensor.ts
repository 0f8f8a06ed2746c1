// A source tensor as a writer gets it.
import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import type { OpenSpill } from '../core/io/spill';
import { volume, type Box } from '../core/model/box';
import { bytesOf, type DType } from '../core/model/dtype';
import type { Tensor } from '../core/model/tensor';
import { Cut } from '../core/tensor/cut';
import { numericBytes, type Elements } from '../core/tensor/elements';
import { streamRowMajor } from '../core/tensor/read-tensor';
import type { OutputTensor } from '../formats/writer';
import { caster } from './cast';

export function plainBytes(tensor: Tensor, dtype: DType): number {
  return dtype === 'string' ? sumOf(tensor.slices, ({ bytes }) => bytes) : volume(tensor.shape) * bytesOf(dtype);
}

/** `types` are those that the elements pass through, ending in the one that is written. */
export function toOutput(tensor: Tensor, types: DType[], job: Job, openSpill: OpenSpill): OutputTensor {
  const dtype = types.at(-1) ?? tensor.dtype;
  async function* read(part?: { cut: Cut; box: Box }): AsyncGenerator<Elements> {
    const casts = types.map((to, index) => caster(index === 0 ? tensor.dtype : types[index - 1], to));
    const source = part ? await part.cut.sourceOf(part.box, job) : tensor;
    for await (const run of streamRowMajor(source, part?.box, job)) {
      yield casts.reduce<Elements>((elements, cast) => cast(numericBytes(elements)), run);
      await job.step();
    }
  }
  const output: OutputTensor = {
    name: tensor.name,
    dtype,
    shape: tensor.shape,
    bytes: plainBytes(tensor, dtype),
    read: () => read(),
    cut(boxes) {
      const cut = new Cut(tensor, boxes, openSpill);
      return boxes.map((box) => ({
        tensor: output,
        box,
        read: () => read({ cut, box }),
        finish: () => cut.finishPart(),
      }));
    },
  };
  return output;
}
