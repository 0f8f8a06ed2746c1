// The single-file format of lamp up to v0.0.21. For each tensor: "LAMP__", the bytes 1 and 0, an i32 length,
// that much JSON, then the elements.
import * as v from 'valibot';
import { Cursor } from '../../codecs/cursor';
import { parseJson } from '../../codecs/text/json';
import { checkedShape, wholeBox } from '../../core/model/box';
import { readBytes, type ByteSource } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import { checkLimit } from '../../core/model/limits';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { Region } from '../../core/model/file-layout';
import type { Tensor } from '../../core/model/tensor';
import { grouped } from '../../core/text/humanize';
import { plainSlice } from '../../core/tensor/plain-slice';
import { toProblem, type Problem } from '../../core/model/problem';
import { LAMP_STREAM_MAGIC } from './probe';

const PREAMBLE_BYTES = 12;
const DTYPES = { float: 'float32', double: 'float64', long: 'int64' } as const;
const Header = v.object({
  datatype: v.picklist(['float', 'double', 'long']),
  shape: v.optional(v.array(v.number()), []),
});

export async function openStream(source: ByteSource): Promise<Checkpoint> {
  const { path, size } = source;
  const tensors: Tensor[] = [];
  const problems: Problem[] = [];
  const regions: Region[] = [];
  for (let offset = 0; offset < size;) {
    try {
      checkLimit('tensors', tensors.length + 1, path);
      const tensor = await readTensor(source, offset, String(tensors.length));
      tensors.push(tensor);
      offset = tensor.slices[0].offset + tensor.slices[0].bytes;
    } catch (thrown) {
      if (tensors.length === 0) throw thrown;
      problems.push(toProblem(thrown, path));
      regions.push({ kind: 'damage', label: 'unreadable', offset, length: size - offset });
      break;
    }
  }
  const files = [{ path, size, role: 'LAMP__ stream', rest: 'header' as const, regions }];
  return { files, tensors, problems, metadata: {} };
}

async function readTensor(source: ByteSource, offset: number, name: string): Promise<Tensor> {
  const subject = `The header of tensor ${name}, at byte ${grouped(offset)} of ${source.path},`;
  const preamble: Cursor = new Cursor(await readBytes(source, offset, PREAMBLE_BYTES), subject);
  if (preamble.text(6) !== LAMP_STREAM_MAGIC) preamble.corrupt(`it does not begin with ${LAMP_STREAM_MAGIC}`);
  if (preamble.u16() !== 1) preamble.corrupt('its version is not 1.0');
  const length = preamble.u32();
  checkLimit('headerBytes', length, subject);
  const json = decodeText(await readBytes(source, offset + PREAMBLE_BYTES, length));
  const header = v.safeParse(Header, parseJson(json, subject));
  if (!header.success) preamble.corrupt(header.issues[0].message);
  const dtype = DTYPES[header.output.datatype];
  const shape = checkedShape(header.output.shape, subject);
  return { name, dtype, shape, slices: [plainSlice(source, offset + PREAMBLE_BYTES + length, dtype, wholeBox(shape))] };
}
