import { entryOf } from '../../core/collections';
import type { Checkpoint } from '../../core/model/checkpoint';
import type { DeferredChecksum } from '../../core/model/deferred-checksum';
import type { Check, ChecksumCheck, ReplicaCheck } from './checks';
import type { Entry } from './entry';

/** `ofMembers` are the checksums of archives' members, by path. `paths` are the checkpoint's own. */
export function checksOf(
  { checksums = [] }: Checkpoint,
  entries: Entry[],
  ofMembers: ReadonlyMap<string, DeferredChecksum>,
  paths: string[],
): Check[] {
  const [ofChecksums, ofReplicas] = [new Map<string, ChecksumCheck>(), new Map<string, ReplicaCheck>()];
  const checkOf = (checksum: DeferredChecksum): ChecksumCheck => {
    const { key, bytes } = checksum;
    return entryOf(ofChecksums, key, () => ({ key, bytes, checksum, slices: [] }));
  };
  for (const entry of entries) {
    for (const [slice, { file, bytes, fault, checksum, replicas = [] }] of entry.tensor.slices.entries()) {
      if (fault) continue;
      for (const own of [checksum, ofMembers.get(file)]) if (own) checkOf(own).slices.push({ entry, slice });
      for (const replica of replicas) {
        if (replica.checksum) checkOf(replica.checksum);
        const files: ReplicaCheck['files'] = [file, replica.file];
        const key = `"${file}" in "${replica.file}"`;
        const check = entryOf(ofReplicas, key, () => ({ key, bytes: 0, files, slices: [] }));
        check.slices.push({ entry, slice, replica });
        check.bytes += bytes + replica.bytes;
      }
    }
  }
  for (const checksum of [...checksums, ...paths.flatMap((path) => ofMembers.get(path) ?? [])]) checkOf(checksum);
  return [...ofChecksums.values(), ...ofReplicas.values()];
}
