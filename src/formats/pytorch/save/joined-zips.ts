import { ZIP_RECORD_BYTES, ZIP_SIGNATURES } from '../../../containers/zip/probe';
import { readBytes, type ByteSource } from '../../../core/io/byte-source';
import { uint32At } from '../../../core/io/bytes';
import { fail } from '../../../core/model/problem';
import { grouped } from '../../../core/text/humanize';

const END_BYTES = ZIP_RECORD_BYTES.end;
/** The zip64 end record and its locator, which PyTorch always writes. */
const ZIP64_END_BYTES = ZIP_RECORD_BYTES.end64 + ZIP_RECORD_BYTES.locator64;

/** Zips in a row could pass for the first of them. The end record tells the length of the last one alone. */
export async function refuseJoinedZips(source: ByteSource): Promise<void> {
  const length = ZIP64_END_BYTES + END_BYTES;
  if (source.size < length) return;
  const tail = await readBytes(source, source.size - length, length);
  if (uint32At(tail, ZIP64_END_BYTES) !== ZIP_SIGNATURES.end) return;
  const uint64At = (at: number): number => uint32At(tail, at) + 2 ** 32 * uint32At(tail, at + 4);
  const lastZip =
    uint32At(tail, 0) === ZIP_SIGNATURES.end64
      ? uint64At(40) + uint64At(48) + length
      : uint32At(tail, ZIP64_END_BYTES + 12) + uint32At(tail, ZIP64_END_BYTES + 16) + END_BYTES;
  const offset = source.size - lastZip;
  if (offset <= 0 || uint32At(await readBytes(source, offset, 4), 0) !== ZIP_SIGNATURES.local) return;
  const file = source.path;
  const message = `${file} is several PyTorch files in a row, and the last begins at byte ${grouped(offset)}. If torch.save was called more than once on it, write each save to a file of its own. If it is from a distributed checkpoint, open its whole folder, with .metadata and the original file names.`;
  fail('not-a-checkpoint', message, { file, offset });
}
