// A source tensor as a writer gets it. These are classes, as closures would take a kilobyte for each tensor.
import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import type { OpenSpill } from '../core/io/spill';
import { volume, type Box, type Shape } from '../core/model/box';
import { bytesOf, type DType } from '../core/model/dtype';
import type { Tensor } from '../core/model/tensor';
import { Cut } from '../core/tensor/cut';
import type { Elements } from '../core/tensor/elements';
import { streamRowMajor } from '../core/tensor/read-tensor';
import type { OutputPart, OutputTensor } from '../formats/writer';

export function plainBytes({ dtype, shape, slices }: Tensor): number {
  return dtype === 'string' ? sumOf(slices, ({ bytes }) => bytes) : volume(shape) * bytesOf(dtype);
}

/** `stream` gives all of the tensor in row-major order, and may use other threads for it. */
export function toOutput(
  tensor: Tensor,
  job: Job,
  openSpill: OpenSpill,
  stream?: () => AsyncIterable<Elements>,
): OutputTensor {
  return new Output(tensor, job, openSpill, stream);
}

async function* stepping(runs: AsyncIterable<Elements>, job: Job): AsyncGenerator<Elements> {
  for await (const run of runs) {
    yield run;
    await job.step();
  }
}

class Output implements OutputTensor {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bytes: number;
  readonly job: Job;
  readonly #tensor: Tensor;
  readonly #openSpill: OpenSpill;
  readonly #stream: (() => AsyncIterable<Elements>) | undefined;

  constructor(tensor: Tensor, job: Job, openSpill: OpenSpill, stream?: () => AsyncIterable<Elements>) {
    ({ name: this.name, dtype: this.dtype, shape: this.shape } = tensor);
    this.bytes = plainBytes(tensor);
    this.job = job;
    this.#tensor = tensor;
    this.#openSpill = openSpill;
    this.#stream = stream;
  }

  read(): AsyncIterable<Elements> {
    return stepping(this.#stream?.() ?? streamRowMajor(this.#tensor, undefined, this.job), this.job);
  }

  cut(boxes: readonly Box[]): OutputPart[] {
    // Most writers that can cut a tensor ask for it in one piece.
    const isWhole = boxes.length === 1 && volume(boxes[0].size) === volume(this.shape);
    const cut = isWhole ? undefined : new Cut(this.#tensor, boxes, this.#openSpill);
    return boxes.map((box) => new Part(this, box, cut));
  }
}

class Part implements OutputPart {
  readonly tensor: Output;
  readonly box: Box;
  readonly #cut: Cut | undefined;

  constructor(tensor: Output, box: Box, cut: Cut | undefined) {
    this.tensor = tensor;
    this.box = box;
    this.#cut = cut;
  }

  async *read(): AsyncGenerator<Elements> {
    const { tensor, box } = this;
    if (!this.#cut) return yield* tensor.read();
    yield* stepping(streamRowMajor(await this.#cut.sourceOf(box, tensor.job), box, tensor.job), tensor.job);
  }

  async finish(): Promise<void> {
    await this.#cut?.finishPart();
  }
}
