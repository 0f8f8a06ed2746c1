// The zip that torch.save writes. In one folder of any name, `data.pkl` is the object and `data/<key>` a storage.
import { memorySource, readBytes, readUpTo, type ByteRange, type ByteSource } from '../../core/byte-source';
import { decodeText } from '../../core/bytes';
import { bytesOf } from '../../core/dtype';
import { checkLimit } from '../../core/limits';
import type { SliceData } from '../../core/model';
import { grouped } from '../../core/phrases';
import { error, fail, ProblemError, type Problem } from '../../core/problem';
import { checkedRead, verifyChecksum } from '../checksum';
import { unpickle, type Pickle } from '../pickle/unpickle';
import { readZip, type Zip, type ZipMember } from '../zip';
import type { View } from './saved-tensor';
import { viewDecoder } from './view-data';

const OBJECT_MEMBER = /^[^/]+\/data\.pkl$/;

export interface Archive {
  file: string;
  /** By their names within the folder. */
  members: Map<string, ZipMember>;
  directory: ByteRange;
  bigEndian: boolean;
}

export function isArchive({ members }: Zip): boolean {
  return members.some(({ name }) => OBJECT_MEMBER.test(name));
}

export async function readArchive(source: ByteSource, range?: ByteRange): Promise<Archive> {
  const file = source.path;
  const zip = await readZip(source, range);
  const folder = zip.members.find(({ name }) => OBJECT_MEMBER.test(name))?.name.replace(/data\.pkl$/, '');
  if (folder === undefined) return fail('corrupt', `${file} is damaged: its zip has no data.pkl.`, { file });
  const members = new Map<string, ZipMember>();
  for (const member of zip.members) {
    if (member.name.startsWith(folder)) members.set(member.name.slice(folder.length), member);
  }
  const marker = await members.get('byteorder')?.open();
  const order = marker ? decodeText(await readUpTo(marker.source, 0, 8)) : 'little';
  if (order !== 'little' && order !== 'big') {
    fail('corrupt', `${file} is damaged: its byte order is neither little nor big.`, { file });
  }
  return { file, members, directory: zip.directory, bigEndian: order === 'big' };
}

/** torch.save can be told not to compute CRCs, and then stores 0. */
function hasChecksum(member: ZipMember): boolean {
  return member.crc !== 0;
}

export async function readPickle({ file, members }: Archive, name: string, mostBytes = Infinity): Promise<Pickle> {
  const subject = `"${name}" in ${file}`;
  const member = members.get(name) ?? fail('corrupt', `${file} is damaged: its zip has no ${name}.`, { file });
  checkLimit('headerBytes', member.size, subject);
  if (member.size > mostBytes) fail('limit', `${subject} is past the limit of ${grouped(mostBytes)} bytes.`, { file });
  const { source, checksum } = await member.open();
  const bytes = await readBytes(source, 0, source.size);
  if (hasChecksum(member)) await verifyChecksum(memorySource(file, bytes), checksum);
  if (checksum.sound === false) throw new ProblemError(checksum.mismatch());
  return unpickle(bytes, subject);
}

/** The member in `folder` that holds a view, or why none does. */
export function memberOf({ file, members }: Archive, folder: string, { storage }: View): ZipMember | Problem {
  const member = members.get(`${folder}/${storage.key}`);
  if (member && member.size >= storage.bytes) return member;
  const what = member ? 'is shorter than its pickle says' : 'is absent from its zip';
  return error('corrupt', `${file} is damaged: a storage ${what}.`, { file });
}

/** The CRC is checked where the view spans its whole storage: for any other, that would take reads of its own. */
export async function openView({ bigEndian }: Archive, member: ZipMember, view: View): Promise<SliceData> {
  const { source, range, checksum } = await member.open();
  const { length, strides } = view;
  const offset = length === 0 ? 0 : view.offset;
  const decode = viewDecoder(view, offset, bigEndian);
  const whole = hasChecksum(member) && length === member.size;
  return {
    ...(member.compressed ? range : { offset: range.offset + offset, length }),
    strides,
    // Without a count, it still refuses a storage that another view has found to be damaged.
    read: checkedRead(source, decode, whole ? length / bytesOf(view.dtype) : NaN, checksum),
  };
}
