import { verifyChecksum } from '../../codecs/checksum';
import { sumOf } from '../../core/collections';
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import { ProblemError } from '../../core/model/problem';
import type { ZipMember } from './read';

/** The CRCs of one or more members, to be checked by the scan. */
export function deferredCrc(file: string, members: ZipMember[]): DeferredChecksum {
  return {
    key: `${members.length} from ${members[0].offset} in "${file}"`,
    bytes: sumOf(members, ({ storedSize }) => storedSize),
    async verify(job) {
      for (const member of members) {
        const { source, checksum } = await member.open();
        const share = member.storedSize / (member.size || 1);
        await verifyChecksum(source, checksum, (bytes) => job.step(Math.floor(bytes * share)));
        if (!checksum.valid) throw new ProblemError(checksum.mismatch());
      }
    },
  };
}

/** For the members that hold no tensor. A writer that computes no CRC stores 0. */
export function otherCrcs(file: string, members: ZipMember[]): DeferredChecksum[] {
  const summed = members.filter(({ crc }) => crc !== 0);
  return summed.length > 0 ? [deferredCrc(file, summed)] : [];
}
