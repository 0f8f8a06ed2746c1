// The zip that torch.save writes. In one folder of any name, `data.pkl` is the object and `data/<key>` a storage.
import { damageIn, failDamaged } from '../../codecs/damage';
import { volume } from '../../core/model/box';
import { memorySource, readBytes, readUpTo, type ByteRange, type ByteSource } from '../../core/io/byte-source';
import { decodeText } from '../../core/io/bytes';
import { bytesOf } from '../../core/model/dtype';
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import { limit } from '../../core/model/limits';
import type { SliceData } from '../../core/model/tensor';
import { grouped } from '../../core/text/humanize';
import { fail, type Problem } from '../../core/model/problem';
import { checkedValues, verifyChecksum } from '../../codecs/checksum';
import type { PickleLocation } from '../../codecs/pickle/array-tensor';
import { unpickleFrom } from '../../codecs/pickle/read-pickle';
import type { Pickle } from '../../codecs/pickle/unpickle';
import { checkPickleCrc, deferredCrc, otherCrcs } from '../../containers/zip/checksums';
import { readZip, type Zip, type ZipMember } from '../../containers/zip/read';
import type { Contents } from './contents';
import type { View } from './saved-tensor';
import { viewDecoder } from './view-data';

/** The second is what marks a package of torch.export. */
const OBJECT_MEMBER = /^[^/]+\/(data\.pkl|archive_format)$/;
/** The CRC of a larger storage is left to the scan, or one look at a part would wait for a pass over the whole. */
const MAX_AWAITED_BYTES = 64 * 2 ** 20;
/** A pickle up to this size is read once, for its checksum and its contents. */
const MAX_HELD_BYTES = 16 * 2 ** 20;

/** Of each member's data, so that `torch.load(mmap=True)` can use it where it lies. */
export const STORAGE_ALIGNMENT = 64;

export interface Archive {
  file: string;
  /** By their names within the folder. */
  members: Map<string, ZipMember>;
  directory: ByteRange;
  extent?: Zip['extent'];
  bigEndian: boolean;
  /** Set if the file ends before its directory. The members are then those that come before the cut. */
  cut?: Problem;
}

export function isTorchArchive({ members }: Zip): boolean {
  return members.some(({ name }) => OBJECT_MEMBER.test(name));
}

export async function readArchive(source: ByteSource, range?: ByteRange): Promise<Archive> {
  return archiveOf(await readZip(source, range), source.path);
}

export async function archiveOf(zip: Zip, file: string): Promise<Archive> {
  const folder = zip.members.find(({ name }) => OBJECT_MEMBER.test(name))?.name.replace(/[^/]+$/, '');
  if (folder === undefined) return failDamaged(file, 'its zip has no data.pkl');
  const members = new Map<string, ZipMember>();
  for (const member of zip.members) {
    if (member.name.startsWith(folder)) members.set(member.name.slice(folder.length), member);
  }
  const marker = await members.get('byteorder')?.open();
  return { file, members, directory: zip.directory, extent: zip.extent, bigEndian: await isBigEndian(marker?.source) };
}

/** By the `byteorder` member, which older files lack. */
export async function isBigEndian(marker: ByteSource | undefined): Promise<boolean> {
  if (!marker) return false;
  const order = decodeText(await readUpTo(marker, 0, 8));
  if (order !== 'little' && order !== 'big') failDamaged(marker.path, 'its byte order is neither little nor big');
  return order === 'big';
}

/** torch.save can be told not to compute CRCs, and then stores 0. */
function hasChecksum(member: ZipMember): boolean {
  return member.crc !== 0;
}

export async function readPickle(
  { file, members }: Archive,
  name: string,
  maxBytes = Infinity,
): Promise<Pickle & { place: PickleLocation }> {
  const subject = `"${name}" in ${file}`;
  const member = members.get(name) ?? failDamaged(file, `its zip has no ${name}`);
  if (member.size > maxBytes) fail('limit', `${subject} is past the limit of ${grouped(maxBytes)} bytes.`, { file });
  const { source: stored, range } = await member.open();
  const source = member.size > MAX_HELD_BYTES ? stored : memorySource(file, await readBytes(stored, 0, stored.size));
  const crc = hasChecksum(member) ? await checkPickleCrc(member, source) : { checked: false };
  const place = { file, offset: range.offset, compressed: member.compressed, ...crc };
  return { ...(await unpickleFrom(source, subject)), place };
}

/** The member in `folder` that holds a view, or why none does. */
export function memberOf(
  { file, members, cut }: Archive,
  folder: string,
  { storage, offset, length }: View,
): ZipMember | Problem {
  const member = members.get(`${folder}/${storage.key}`);
  if (member && member.size >= storage.bytes) return member;
  if (cut) return member && offset + length <= member.size ? member : cut;
  const what = member ? 'is shorter than its pickle says' : 'is absent from its zip';
  return damageIn(file, `a storage ${what}`);
}

/** Whether reading a view is a pass over its whole storage, in which the CRC can be checked. */
function fills(view: View, member: ZipMember): boolean {
  return view.length === member.size && volume(view.shape) * bytesOf(view.dtype) === member.size;
}

/** The CRC of a large storage, for a view of a part of it. */
export function deferredCrcOf({ file }: Archive, member: ZipMember, view: View): DeferredChecksum | undefined {
  const isDeferred = member.size > MAX_AWAITED_BYTES && view.length > 0 && hasChecksum(member) && !fills(view, member);
  return isDeferred ? deferredCrc(file, [member]) : undefined;
}

/** Tensors, by the folder that has their storages. */
export type Storages = [folder: string, tensors: Contents['tensors']][];

/** The CRCs of the members that no view lies in. */
export function otherCrcsOf({ file, members }: Archive, saved: Storages): DeferredChecksum[] {
  const read = new Set(
    saved.flatMap(([folder, tensors]) =>
      tensors.flatMap(({ saved: own }) =>
        own.kind === 'view' && own.length > 0 ? `${folder}/${own.storage.key}` : [],
      ),
    ),
  );
  // Opening checks a pickle, unless it is very long.
  const isOpened = (name: string, { size }: ZipMember): boolean => name === 'data.pkl' && size <= limit('headerBytes');
  return otherCrcs(
    file,
    [...members].flatMap(([name, member]) => (read.has(name) || isOpened(name, member) ? [] : member)),
  );
}

/** A view of part of a storage waits for the CRC of all of it, unless that is `deferred`. */
export async function openView(archive: Archive, member: ZipMember, view: View, deferred = false): Promise<SliceData> {
  const { source, range, checksum } = await member.open();
  const { length, strides } = view;
  const offset = length === 0 ? 0 : view.offset;
  const decode = viewDecoder(view, offset, archive.bigEndian);
  const checked = length > 0 && hasChecksum(member) && !deferred;
  if (checked && !fills(view, member)) await verifyChecksum(source, checksum);
  return {
    ...(member.compressed ? range : { offset: range.offset + offset, length }),
    strides,
    ...(checked
      ? checkedValues(source, decode, volume(view.shape), checksum)
      : { checked, read: (start, end) => decode(source, start, end) }),
  };
}
