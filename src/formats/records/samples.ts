// Nothing in a record file says what its payloads are, so that is guessed from the first few.
import { IMAGE_HEAD_BYTES, imageTypeOf } from '../../codecs/image-type';
import { readUpTo, type ByteSource } from '../../core/io/byte-source';
import { SHOWN_TEXT_BYTES, type DecodedRecord } from '../../core/model/records';
import { utf8Text } from '../../core/text/element-text';

export const SAMPLES = 8;
/** How far a damaged start is searched for records to judge by. */
export const MAX_DAMAGE_BYTES = 2 ** 20;

/** The start of one of a file's first payloads. */
export interface Sample {
  head: Uint8Array;
  length: number;
}

/** Not all need to, which allows for a damaged one. */
export function mostFit<One>(samples: One[], fits: (sample: One) => boolean): boolean {
  return samples.filter(fits).length > samples.length * 0.7;
}

export function isText({ head, length }: Sample): boolean {
  const decoded = utf8Text(head, head.length < length);
  return decoded !== undefined && !/[^\P{Cc}\s]/u.test(decoded);
}

export function isImage({ head }: Sample): boolean {
  return imageTypeOf(head) !== undefined;
}

/** For a payload that has no structure of its own. */
export async function decodePlain(payload: ByteSource): Promise<DecodedRecord> {
  return { fields: [], contentOffset: 0, image: imageTypeOf(await readUpTo(payload, 0, IMAGE_HEAD_BYTES)) };
}

/** A character that the cut goes through is left out. */
export async function startOfText(payload: ByteSource): Promise<string> {
  return new TextDecoder().decode(await readUpTo(payload, 0, SHOWN_TEXT_BYTES), { stream: true });
}
