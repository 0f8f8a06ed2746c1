// The zip container, which is the default since PyTorch 1.6 and the only one for TorchScript.
import { isProblem } from '../../../codecs/shards/shard';
import { ZIP_RECORD_BYTES } from '../../../containers/zip/probe';
import {
  deferredCrcOf,
  memberOf,
  openView,
  otherCrcsOf,
  readPickle,
  STORAGE_ALIGNMENT,
  type Archive,
  type Storages,
} from '../archive';
import { contentsOf, plainPartsOf } from '../contents';
import type { View } from '../saved-tensor';
import type { ZipMember } from '../../../containers/zip/read';
import { wholeBox } from '../../../core/model/box';
import type { ByteSource } from '../../../core/io/byte-source';
import { roundUp } from '../../../core/io/bytes';
import type { Checkpoint } from '../../../core/model/checkpoint';
import type { Region } from '../../../core/model/file-layout';
import type { Slice } from '../../../core/model/tensor';
import { unreadableSlice } from '../../../core/tensor/plain-slice';
import { tensorsOf } from './listing';

/** A local header, and the start of the field that pads it. */
const LOCAL_BYTES = ZIP_RECORD_BYTES.local + 4;

export async function openZipped(source: ByteSource, archive: Archive): Promise<Checkpoint> {
  const { path, size } = source;
  const object = await readPickle(archive, 'data.pkl');
  const contents = contentsOf(object.value, path);
  let tensors = tensorsOf(contents, object.place, slicesIn(archive, 'data'));
  let globals = object.globals;
  const stored: Storages = [['data', contents.tensors]];

  // Tracing and freezing turn tensors into constants, which the code calls CONSTANTS.c0 and so on.
  const scripted = archive.members.has('constants.pkl');
  if (scripted) {
    const constants = await readPickle(archive, 'constants.pkl');
    const items = Array.isArray(constants.value) ? constants.value : [constants.value];
    const named = contentsOf(new Map(items.map((item, index) => [`CONSTANTS.c${index}`, item])), path);
    tensors = tensors.concat(tensorsOf(named, constants.place, slicesIn(archive, 'constants')));
    stored.push(['constants', named.tensors]);
    globals = globals.concat(constants.globals);
  }

  // A slice's fault is reported with the names of the tensors that are lost.
  const isReported = tensors.some(({ slices }) => slices[0].fault === archive.cut);
  const { metadata, problems } = plainPartsOf(object, contents, path, globals);
  const role = scripted ? 'TorchScript archive' : 'checkpoint';
  return {
    files: [{ path, size, role, rest: 'padding', regions: regionsOf(archive) }],
    tensors: archive.cut ? tensors.map((tensor) => ({ ...tensor, storedAs: 'salvaged' })) : tensors,
    checksums: archive.cut ? [] : otherCrcsOf(archive, stored),
    metadata,
    problems: archive.cut && !isReported ? [archive.cut, ...problems] : problems,
  };
}

/** Exact for the zips that PyTorch writes. Only a member's own header tells for certain. */
function likelyStart({ offset, name, compressed }: ZipMember): number {
  return compressed ? offset : roundUp(offset + LOCAL_BYTES + name.length, STORAGE_ALIGNMENT);
}

export function slicesIn(archive: Archive, folder: string): (view: View) => Slice {
  return (view) => sliceOf(archive, folder, view);
}

export function sliceOf(archive: Archive, folder: string, view: View): Slice {
  const { file } = archive;
  const box = wholeBox(view.shape);
  const member = memberOf(archive, folder, view);
  if (isProblem(member)) return unreadableSlice(box, file, view.length, member);
  const checksum = deferredCrcOf(archive, member, view);
  const ratio = member.compressed && member.size > 0 ? member.storedSize / member.size : 1;
  return {
    start: box.start,
    size: box.size,
    file,
    offset: likelyStart(member) + Math.floor(view.offset * ratio),
    bytes: Math.ceil(view.length * ratio),
    checksum,
    open: () => openView(archive, member, view, checksum !== undefined),
  };
}

/** All but the members that hold values. */
export function regionsOf({ members, directory }: Archive, storages = /^(data|constants)\//): Region[] {
  const regions: Region[] = directory.length > 0 ? [{ kind: 'header', label: 'zip directory', ...directory }] : [];
  for (const [label, member] of members) {
    if (storages.test(label)) continue;
    regions.push({ kind: 'header', label, offset: likelyStart(member), length: member.storedSize });
  }
  return regions;
}
