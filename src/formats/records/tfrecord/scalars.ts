// The scalars in one of TensorBoard's event files, whose records are `Event` messages.
// https://github.com/tensorflow/tensorboard/blob/master/tensorboard/compat/proto/event.proto
import { maskCrc, shortCrc32c } from '../../../codecs/crc32c';
import { Message } from '../../../codecs/protobuf/read';
import { Window } from '../../../codecs/window';
import type { ByteSource } from '../../../core/io/byte-source';
import { uint32At } from '../../../core/io/bytes';
import type { Job } from '../../../core/io/job';
import { fail } from '../../../core/model/problem';
import { grouped } from '../../../core/text/humanize';
import { FRAME_BYTES, HEADER_BYTES, lengthAt } from './framing';

const EVENT = { step: 2, summary: 5 };
const VALUE = { tag: 1, simple: 2, tensor: 8 };
const TENSOR = { dtype: 1, content: 4, floats: 5, doubles: 6 };
/** By number in TensorFlow's `DataType`. */
const FLOAT_BYTES: Partial<Record<number, number>> = { 1: 4, 2: 8 };
const READ_BYTES = 2 ** 20;
/** A larger event is a graph or a video. */
const MAX_EVENT_BYTES = 16 * 2 ** 20;

/** In the file's order. A last record that is cut short is still being written, and is no error. */
export async function visitScalars(
  source: ByteSource,
  job: Job,
  visit: (tag: string, step: number, value: number) => void,
): Promise<void> {
  const { path, size } = source;
  const window = new Window(source, READ_BYTES);
  const damaged = (offset: number): never =>
    fail('bad-checksum', `${path} is damaged at byte ${grouped(offset)}.`, { file: path });
  const load = async (offset: number, length: number): Promise<void> => {
    await job.step();
    await window.load(offset, length);
  };
  for (let offset = 0, length = 0; offset + FRAME_BYTES <= size; offset += FRAME_BYTES + length) {
    if (!window.holds(offset, HEADER_BYTES)) await load(offset, HEADER_BYTES);
    length = lengthAt(window.bytes, offset - window.start) ?? damaged(offset);
    if (length > MAX_EVENT_BYTES || offset + FRAME_BYTES + length > size) continue;
    if (!window.holds(offset, FRAME_BYTES + length)) await load(offset, FRAME_BYTES + length);
    const [{ bytes }, start] = [window, offset - window.start + HEADER_BYTES];
    if (maskCrc(shortCrc32c(bytes, start, start + length)) !== uint32At(bytes, start + length)) damaged(offset);
    const event = new Message(bytes.subarray(start, start + length), path);
    for (const value of event.message(EVENT.summary).eachMessage(1)) {
      const scalar = scalarIn(value);
      if (scalar !== undefined) visit(value.text(VALUE.tag), event.int(EVENT.step), scalar);
    }
  }
}

/** TensorFlow 1 and PyTorch write a plain float, and TensorFlow 2 a tensor of one value. */
function scalarIn(value: Message): number | undefined {
  if (value.has(VALUE.simple)) return floatIn(value.runs(VALUE.simple), 4);
  const tensor = value.message(VALUE.tensor);
  const runs = [TENSOR.content, TENSOR.floats, TENSOR.doubles].flatMap((field) => tensor.runs(field));
  return floatIn(runs, FLOAT_BYTES[tensor.int(TENSOR.dtype)]);
}

function floatIn(runs: Uint8Array[], width: number | undefined): number | undefined {
  if (runs.length !== 1 || runs[0].length !== width) return undefined;
  const view = new DataView(runs[0].buffer, runs[0].byteOffset, width);
  return width === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
}
