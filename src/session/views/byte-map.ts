import type { Job } from '../../core/io/job';
import type { CheckpointFile, Region, RegionKind } from '../../core/model/file-layout';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';

/** Where regions overlap, the later kind shows. */
const LAYERS: RegionKind[] = ['unused', 'padding', 'records', 'header', 'tensor', 'damage'];
/** Segments narrower than this share of the file are joined: no screen could show them. */
const FINEST = 1 / 2000;

export interface Segment extends Region {
  tensor?: number;
  /** How many regions were joined into this one. It has the kind and label of the largest, unless one is damage. */
  joined: number;
}

export interface ByteMap {
  segments: Segment[];
  /** Exact bytes of each kind. */
  totals: [RegionKind, number][];
}

type Piece = Omit<Segment, 'joined'>;

export async function byteMapOf(checkpoint: OpenCheckpoint, file: CheckpointFile, job: Job): Promise<ByteMap> {
  const pieces: Piece[] = [{ kind: file.rest, label: '', offset: 0, length: file.size }, ...(file.regions ?? [])];
  const slices = checkpoint.entries.flatMap(({ id, tensor }) =>
    tensor.slices
      .filter((slice) => slice.file === file.path)
      .map((slice) => ({ slice, label: tensor.name, tensor: id })),
  );
  job.expect(slices.length);
  for (const { slice, label, tensor } of slices.sort((a, b) => a.slice.offset - b.slice.offset)) {
    const data = await slice.open().catch(() => undefined);
    const damaged = slice.fault?.code === 'bad-checksum' || data?.available !== undefined;
    if (data && !data.interleaved)
      pieces.push({ kind: damaged ? 'damage' : 'tensor', label, tensor, offset: data.offset, length: data.length });
    else if (damaged) {
      const { offset = slice.offset, length = slice.bytes } = slice.fault ?? {};
      pieces.push({ kind: 'damage', label, tensor, offset, length });
    }
    await job.step(1);
  }
  const flat = flatten(pieces, file.size);
  const totals = new Map<RegionKind, number>();
  for (const { kind, length } of flat) totals.set(kind, (totals.get(kind) ?? 0) + length);
  return { segments: coarsen(flat, file.size * FINEST), totals: [...totals] };
}

/** Cuts overlapping pieces into ones that tile the file. The first piece is the background. */
function flatten([background, ...pieces]: Piece[], size: number): Piece[] {
  const waiting = pieces.sort((a, b) => b.offset - a.offset);
  const endOf = ({ offset, length }: Piece): number => offset + length;
  // Of each layer's pieces that have begun, only the one that reaches furthest matters.
  const reaching = LAYERS.map((): Piece | undefined => undefined);
  const flat: Piece[] = [];
  for (let offset = 0; offset < size;) {
    for (let next = waiting.at(-1); next && next.offset <= offset; next = waiting.at(-1)) {
      const layer = LAYERS.indexOf(next.kind);
      const furthest = reaching[layer];
      if (!furthest || endOf(next) > endOf(furthest)) reaching[layer] = next;
      waiting.pop();
    }
    const top = reaching.findLast((piece) => piece && endOf(piece) > offset) ?? background;
    const end = Math.min(endOf(top), waiting.at(-1)?.offset ?? size, size);
    flat.push({ ...top, offset, length: end - offset });
    offset = end;
  }
  return flat;
}

function coarsen(pieces: Piece[], finest: number): Segment[] {
  const segments: Segment[] = [];
  let largest = 0;
  for (const piece of pieces) {
    const last = segments.at(-1);
    const weight = piece.kind === 'damage' ? Infinity : piece.length;
    if (!last || last.length >= finest || piece.length >= finest) {
      segments.push({ ...piece, joined: 1 });
      largest = weight;
      continue;
    }
    const shown = weight > largest ? piece : last;
    segments[segments.length - 1] = {
      ...shown,
      offset: last.offset,
      length: last.length + piece.length,
      joined: last.joined + 1,
    };
    largest = Math.max(largest, weight);
  }
  return segments;
}
