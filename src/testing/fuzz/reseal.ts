// Makes a harmed file's checksums right again, so that the parsers behind them are reached.
import { crc32 } from 'node:zlib';
import { maskedCrc32c } from '../../codecs/checksum';
import { SsTable, TRAILER_BYTES } from '../../codecs/sstable/read';
import { isTar } from '../../containers/probe';
import { readZip } from '../../containers/zip/read';
import { sumOf } from '../../core/collections';
import { memorySource } from '../../core/io/byte-source';
import { ProblemError } from '../../core/model/problem';
import { FOOTER_BYTES, HEADER_BYTES, lengthAt } from '../../formats/records/tfrecord/framing';

/** `harmed` has the layout of `clean`, and is changed in place. */
export async function reseal(clean: Uint8Array, harmed: Buffer): Promise<void> {
  for (const seal of [sealTable, sealZip, sealRecords, sealTar]) {
    await seal(clean, harmed).catch((thrown: unknown) => {
      // The file is of another kind.
      if (!(thrown instanceof ProblemError)) throw thrown;
    });
  }
}

async function sealTable(clean: Uint8Array, harmed: Buffer): Promise<void> {
  const { index, regions } = await SsTable.open(memorySource('', clean));
  for (const { offset, length } of [...index, { ...regions[0], length: regions[0].length - TRAILER_BYTES }]) {
    const end = offset + length + 1;
    harmed.writeUInt32LE(await maskedCrc32c(harmed.subarray(offset, end)), end);
  }
}

async function sealRecords(clean: Uint8Array, harmed: Buffer): Promise<void> {
  for (let at = 0, length = lengthAt(clean, at); length !== undefined; length = lengthAt(clean, at)) {
    const end = at + HEADER_BYTES + length;
    if (end + FOOTER_BYTES > clean.length) return;
    harmed.writeUInt32LE(await maskedCrc32c(harmed.subarray(at, at + 8)), at + 8);
    harmed.writeUInt32LE(await maskedCrc32c(harmed.subarray(at + HEADER_BYTES, end)), end);
    at = end + FOOTER_BYTES;
  }
}

async function sealTar(clean: Uint8Array, harmed: Buffer): Promise<void> {
  for (let at = 0; at + 512 <= clean.length; at += 512) {
    if (!isTar(clean.subarray(at))) continue;
    const header = harmed.subarray(at, at + 512).fill(' ', 148, 156);
    header.write(
      `${sumOf(header, (byte) => byte)
        .toString(8)
        .padStart(6, '0')}\0`,
      148,
    );
  }
}

async function sealZip(clean: Uint8Array, harmed: Buffer): Promise<void> {
  const { members, directory } = await readZip(memorySource('', clean));
  for (const member of members.filter(({ compressed, crc }) => !compressed && crc !== 0)) {
    const { offset, length } = (await member.open()).range;
    const at = harmed.indexOf(new Uint8Array(Uint32Array.of(member.crc).buffer), directory.offset);
    if (at >= 0) harmed.writeUInt32LE(crc32(harmed.subarray(offset, offset + length)), at);
  }
}
