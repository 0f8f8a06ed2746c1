// A `.keras` file is a zip of the weights and two JSON files. Keras does not compress them, so they are read in place.
import { requireChecksum } from '../../../codecs/checksum';
import { damageIn } from '../../../codecs/damage';
import { deferredCrc, otherCrcs } from '../../../containers/zip/checksums';
import { readZip, type ZipMember } from '../../../containers/zip/read';
import { checkedSource, subSource, type ByteSource } from '../../../core/io/byte-source';
import { volume } from '../../../core/model/box';
import type { Checkpoint } from '../../../core/model/checkpoint';
import { ProblemError, type Problem } from '../../../core/model/problem';
import type { Slice, Tensor } from '../../../core/model/tensor';
import { byteSize } from '../../../core/text/humanize';
import { singleFile, type Candidate } from '../../format';
import { KERAS_WEIGHTS } from '../names';
import { findSuperblock, isDamage } from '../structures/file';
import { readContents } from '../walk';
import { kerasCheckpoint, SIDE_FILES } from './checkpoint';

/** One checksum covers all the weights. Up to this size a read waits for it, and otherwise the scan checks it. */
const MAX_CHECKED_BYTES = 2 ** 26;
const ASSETS = 'assets/';

interface ZipListing {
  members: ZipMember[];
  /** Why there is no directory. */
  cut?: Problem;
}

/** Undefined for a zip that is better opened as a folder: one with other files, or that was compressed afterwards. */
export async function findArchive(zip: ByteSource): Promise<Candidate | undefined> {
  const listing = await list(zip);
  const weights = listing.members.findLast(({ name }) => name === KERAS_WEIGHTS);
  const isOwn = ({ name }: ZipMember): boolean =>
    [KERAS_WEIGHTS, ...SIDE_FILES].includes(name) || name.startsWith(ASSETS);
  if (!weights || weights.compressed || !listing.members.every(isOwn)) return undefined;
  return singleFile(zip, () => openArchive(zip, weights, listing));
}

async function list(zip: ByteSource): Promise<ZipListing> {
  try {
    return await readZip(zip);
  } catch (thrown) {
    if (!isDamage(thrown)) throw thrown;
    const { membersBeforeCut } = await import('../../../containers/zip/salvage');
    const members: ZipMember[] = [];
    // The weights say themselves where they end.
    for await (const member of membersBeforeCut(zip, (name) => (name === KERAS_WEIGHTS ? Infinity : undefined)))
      members.push(member);
    return { members, cut: thrown.problem };
  }
}

async function openArchive(zip: ByteSource, weights: ZipMember, { members, cut }: ZipListing): Promise<Checkpoint> {
  const file = zip.path;
  const { source, range, checksum } = await weights.open();
  const upToEnd = cut ? zip : subSource(zip, { offset: 0, length: range.offset + range.length });
  const base = await findSuperblock(upToEnd, range.offset);
  if (base === undefined) throw new ProblemError(cut ?? damageIn(file, `its ${KERAS_WEIGHTS} is not HDF5`));
  const contents = await readContents(upToEnd, base);
  contents.files = [{ path: file, size: zip.size, role: 'Keras model', rest: 'header' }];
  if (cut) {
    if (!contents.problems.some(({ code }) => code === 'truncated')) contents.problems.push(cut);
  } else if (range.length <= MAX_CHECKED_BYTES) {
    // Reads at the same time share one pass.
    let pass: Promise<void> | undefined;
    const verify = (): Promise<void> => (pass ??= requireChecksum(source, checksum).finally(() => (pass = undefined)));
    contents.tensors = contents.tensors.map((tensor) => checkedTensor(tensor, verify));
  } else {
    const deferred = deferredCrc(file, [weights]);
    contents.tensors = contents.tensors.map((tensor) => ({
      ...tensor,
      slices: tensor.slices.map((slice) => ({ ...slice, checksum: deferred })),
    }));
  }
  const sides = members.filter(({ name }) => SIDE_FILES.includes(name));
  const model = await kerasCheckpoint(contents, new Map(sides.map((member) => [member.name, sideFile(file, member)])));
  const assets = members.filter(({ name, size }) => name.startsWith(ASSETS) && size > 0);
  if (assets.length > 0)
    model.metadata['assets that are not read'] = Object.fromEntries(
      assets.map(({ name, size }) => [name, byteSize(size)]),
    );
  return { ...model, checksums: cut ? [] : otherCrcs(file, assets) };
}

function sideFile(path: string, member: ZipMember): ByteSource {
  return checkedSource(path, member.size, async function* (offset, length) {
    const { source, checksum } = await member.open();
    await requireChecksum(source, checksum);
    yield* source.stream(offset, length);
  });
}

/** As elsewhere, it is reading all of a slice that checks it. */
function checkedTensor(tensor: Tensor, verify: () => Promise<void>): Tensor {
  const checked = (slice: Slice): Slice => ({
    ...slice,
    async open() {
      const data = await slice.open();
      return {
        ...data,
        checked: true,
        async *read(start, end) {
          if (end - start >= volume(slice.size)) await verify();
          yield* data.read(start, end);
        },
      };
    },
  });
  return { ...tensor, slices: tensor.slices.map(checked) };
}
