// A file that a full disk cut short. torch.save writes the pickle first, and it gives the size of every storage.
import { unpickleFrom } from '../../../codecs/pickle/read-pickle';
import type { ZipMember } from '../../../containers/zip/read';
import { membersBeforeCut } from '../../../containers/zip/salvage';
import type { ByteSource } from '../../../core/io/byte-source';
import { error } from '../../../core/model/problem';
import { grouped } from '../../../core/text/humanize';
import { archiveOf, type Archive } from '../archive';
import { storageOf } from '../storage';

/** Undefined if not even the pickle is whole. */
export async function salvageArchive(source: ByteSource): Promise<Archive | undefined> {
  const { path, size } = source;
  const sizes = new Map<string, number>();
  const members: ZipMember[] = [];
  for await (const member of membersBeforeCut(source, (name) => sizes.get(name))) {
    if (members.length === 0) {
      const folder = /^([^/]+)\/data\.pkl$/.exec(member.name)?.[1];
      if (folder === undefined) return undefined;
      const { references } = await unpickleFrom((await member.open()).source, `"data.pkl" in ${path}`);
      for (const storage of references.map(storageOf))
        if (storage) sizes.set(`${folder}/data/${storage.key}`, storage.bytes);
    }
    members.push(member);
  }
  if (members.length === 0) return undefined;
  const message = `${path} is incomplete: it ends after ${grouped(size)} bytes, without its zip directory, as when a disk fills up during a save. PyTorch cannot load it. What lies before the cut can be converted here, and the rest is lost.`;
  const archive = await archiveOf({ members, directory: { offset: size, length: 0 } }, path);
  return { ...archive, cut: error('truncated', message, { file: path, offset: size }) };
}
