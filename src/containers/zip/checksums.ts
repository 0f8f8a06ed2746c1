import { requireChecksum } from '../../codecs/checksum';
import { sumOf } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import { limit } from '../../core/model/limits';
import type { ZipMember } from './read';

/** The CRCs of one or more members, to be checked by the scan. */
export function deferredCrc(file: string, members: ZipMember[]): DeferredChecksum {
  return {
    key: `${members.length} from ${members[0].offset} in "${file}"`,
    bytes: sumOf(members, ({ storedSize }) => storedSize),
    async verify(job) {
      for (const member of members) {
        const { source, checksum } = await member.open();
        const ratio = member.storedSize / (member.size || 1);
        await requireChecksum(source, checksum, (bytes) => job.step(Math.floor(bytes * ratio)));
      }
    },
  };
}

/** Only NumPy arrays make a pickle longer than a header may be. The scan then checks it, or opening would read them all. */
export async function checkPickleCrc(
  member: ZipMember,
  contents: ByteSource,
): Promise<{ checked: boolean; checksum?: DeferredChecksum }> {
  if (member.size > limit('headerBytes')) return { checked: false, checksum: deferredCrc(contents.path, [member]) };
  await requireChecksum(contents, (await member.open()).checksum);
  return { checked: true };
}

/** For the members that hold no tensor. A writer that computes no CRC stores 0. */
export function otherCrcs(file: string, members: ZipMember[]): DeferredChecksum[] {
  const summed = members.filter(({ crc }) => crc !== 0);
  return summed.length > 0 ? [deferredCrc(file, summed)] : [];
}
