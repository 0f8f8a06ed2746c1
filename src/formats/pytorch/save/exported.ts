// torch.export's `.pt2`: raw storages, which JSON files name and shape.
// https://github.com/pytorch/pytorch/blob/main/torch/_export/serde/schema.py
import * as v from 'valibot';
import { requireChecksum } from '../../../codecs/checksum';
import { isJsonObject, parseJson } from '../../../codecs/text/json';
import { readTextFile } from '../../../codecs/text/text-file';
import type { ZipMember } from '../../../containers/zip/read';
import type { ByteSource } from '../../../core/io/byte-source';
import { spanOf, volume } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { bytesOf, type DType } from '../../../core/model/dtype';
import { checkLimit } from '../../../core/model/limits';
import { fail } from '../../../core/model/problem';
import type { Tensor } from '../../../core/model/tensor';
import { otherCrcsOf, type Archive, type Storages } from '../archive';
import { notDecoded, type SavedTensor } from '../saved-tensor';
import { tensorsOf } from './listing';
import { regionsOf, slicesIn } from './zipped';

const CONFIG = /^data\/(weights|constants)\/([^/]+)_\1_config\.json$/;
const STRIDED = 7;
/** These are not ATen's codes. */
const DTYPES: Partial<Record<number, DType>> = {
  1: 'uint8',
  2: 'int8',
  3: 'int16',
  4: 'int32',
  5: 'int64',
  6: 'float16',
  7: 'float32',
  8: 'float64',
  10: 'complex64',
  11: 'complex128',
  12: 'bool',
  13: 'bfloat16',
  28: 'uint16',
  29: 'float8_e4m3fn',
  30: 'float8_e5m2',
  31: 'float8_e4m3fnuz',
  32: 'float8_e5m2fnuz',
};

const Count = v.pipe(
  v.object({ as_int: v.pipe(v.number(), v.safeInteger(), v.minValue(0)) }),
  v.transform(({ as_int: count }) => count),
);
const Payload = v.object({
  path_name: v.string(),
  use_pickle: v.boolean(),
  tensor_meta: v.nullish(
    v.object({
      dtype: v.number(),
      sizes: v.array(Count),
      strides: v.array(Count),
      storage_offset: Count,
      layout: v.number(),
    }),
  ),
});

/** The sample inputs and the graph are no part of the model's tensors. */
export async function openExported({ path, size }: ByteSource, archive: Archive): Promise<Checkpoint> {
  const configs = [...archive.members].flatMap(([name, member]) => {
    const match = CONFIG.exec(name);
    return match ? [{ folder: `data/${match[1]}`, model: match[2], member }] : [];
  });
  if (configs.length === 0) {
    const message = `${path} is a torch.export package without a list of weights, as a compiled or an older one is. Save the model's state_dict with torch.save, and open that.`;
    fail('unsupported', message, { file: path });
  }
  const hasSeveral = configs.some(({ model }) => model !== configs[0].model);
  let tensors: Tensor[] = [];
  const stored: Storages = [];
  for (const { folder, model, member } of configs) {
    const listed = (await payloadsIn(member, path)).map(([name, payload]) => ({
      name: hasSeveral ? `${model}.${name}` : name,
      saved: savedOf(payload, path),
    }));
    stored.push([folder, listed]);
    tensors = tensors.concat(tensorsOf({ tensors: listed }, { file: path, offset: 0 }, slicesIn(archive, folder)));
  }
  const regions = regionsOf(archive, /^data\/(weights|constants)\/[^.]*$/);
  return {
    files: [{ path, size, role: 'torch.export package', rest: 'padding', regions }],
    tensors,
    checksums: otherCrcsOf(archive, stored),
    metadata: {},
    problems: [],
  };
}

async function payloadsIn(member: ZipMember, file: string): Promise<[string, v.InferOutput<typeof Payload>][]> {
  const subject = `"${member.name}" in ${file}`;
  const { source, checksum } = await member.open();
  const text = await readTextFile(source);
  if (member.crc !== 0) await requireChecksum(source, checksum);
  const damaged = (): never => fail('corrupt', `${subject} is damaged: it is no list of tensors.`, { file });
  const config = parseJson(text, subject);
  const entries = isJsonObject(config) && isJsonObject(config.config) ? Object.entries(config.config) : damaged();
  return entries.map(([name, entry]) => {
    const parsed = v.safeParse(Payload, entry);
    return [name, parsed.success ? parsed.output : damaged()];
  });
}

function savedOf(
  { path_name: key, use_pickle: isPickled, tensor_meta: meta }: v.InferOutput<typeof Payload>,
  file: string,
): SavedTensor {
  const shape = meta?.sizes ?? [];
  checkLimit('rank', shape.length, `A tensor of ${file}`);
  const dtype = meta && DTYPES[meta.dtype];
  if (isPickled || !dtype || meta.layout !== STRIDED || meta.strides.length !== shape.length) {
    const what = isPickled ? 'tensor subclasses or other pickled objects' : 'tensors of an unknown type or layout';
    return { kind: 'undecoded', storedType: dtype ?? 'unknown', shape, bytes: 0, why: notDecoded(what) };
  }
  const { strides } = meta;
  const unit = bytesOf(dtype);
  const [offset, length] = [meta.storage_offset * unit, spanOf(shape, strides) * unit];
  const storage = { key, type: dtype, unit, bytes: volume(shape) > 0 ? offset + length : 0, skipped: 0 };
  return { kind: 'view', dtype, shape, strides, storage, offset, length, conjugated: false, negated: false };
}
