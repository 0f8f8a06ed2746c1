// A source tensor as a writer gets it.
import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import type { OpenSpill } from '../core/io/spill';
import { volume, type Box } from '../core/model/box';
import { bytesOf } from '../core/model/dtype';
import type { Tensor } from '../core/model/tensor';
import { Cut } from '../core/tensor/cut';
import { type Elements } from '../core/tensor/elements';
import { streamRowMajor } from '../core/tensor/read-tensor';
import type { OutputTensor } from '../formats/writer';

export function plainBytes({ dtype, shape, slices }: Tensor): number {
  return dtype === 'string' ? sumOf(slices, ({ bytes }) => bytes) : volume(shape) * bytesOf(dtype);
}

/** `stream` gives all of the tensor in row-major order, and may use other threads for it. */
export function toOutput(
  tensor: Tensor,
  job: Job,
  openSpill: OpenSpill,
  stream = (): AsyncIterable<Elements> => streamRowMajor(tensor, undefined, job),
): OutputTensor {
  async function* read(part?: { cut: Cut; box: Box }): AsyncGenerator<Elements> {
    for await (const run of part ? streamRowMajor(await part.cut.sourceOf(part.box, job), part.box, job) : stream()) {
      yield run;
      await job.step();
    }
  }
  const output: OutputTensor = {
    name: tensor.name,
    dtype: tensor.dtype,
    shape: tensor.shape,
    bytes: plainBytes(tensor),
    read: () => read(),
    cut(boxes) {
      // Most writers that can cut a tensor ask for it in one piece.
      const isWhole = boxes.length === 1 && volume(boxes[0].size) === volume(tensor.shape);
      const cut = new Cut(tensor, boxes, openSpill);
      return boxes.map((box) => ({
        tensor: output,
        box,
        read: () => read(isWhole ? undefined : { cut, box }),
        finish: () => cut.finishPart(),
      }));
    },
  };
  return output;
}
