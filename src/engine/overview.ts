import { isImagePath } from '../codecs/image-type';
import { volume } from '../core/box';
import { groupBy, sumOf } from '../core/collections';
import { FORMAT_NAMES } from '../core/format-names';
import { typeName, type Curve } from '../core/model';
import type { Problem } from '../core/problem';
import type { RecordSummary } from '../core/records';
import type { Comparison } from './comparison/comparison';
import { comparisonOverview, type ComparisonOverview } from './comparison/views';
import { findingsOfEntry, type Entry, type Inspection } from './inspection';
import type { Library } from './library';
import { storedBytes } from './scan-tensor';

const SHOWN_PROBLEMS = 500;
const SHOWN_STRAYS = 200;

export interface FileEntry {
  path: string;
  size: number;
}

/** What the page needs to frame everything else. Its size does not grow with the checkpoint's. */
export interface Overview {
  /** Absent if nothing could be opened. */
  checkpoint?: CheckpointOverview;
  comparison?: ComparisonOverview;
  /** Every checkpoint in the drop, such as a training folder's steps. */
  choices: { name: string; format: string; current: boolean }[];
  problems: Problem[];
  problemCounts: { errors: number; warnings: number };
  /** Paths of the files that a later drop could supply. */
  missing: string[];
  strays: FileEntry[];
  strayCount: number;
  /** Pictures among the files, which could be packed into records. */
  images: number;
  /** The size of the checkpoint's files that are on a server. */
  remoteBytes: number;
}

export interface CheckpointOverview {
  /** Its position among the choices. */
  choice: number;
  name: string;
  format: string;
  files: (FileEntry & { role: string })[];
  tensors: number;
  findings: number;
  /** Whether any is of NaN or Inf. */
  nonFinite: boolean;
  values: number;
  bytes: number;
  dtypes: { name: string; tensors: number }[];
  /** The characters that the longest shape takes to write. */
  longestShape: number;
  hasMetadata: boolean;
  curves: Curve[];
  records?: RecordSummary;
}

export function overviewOf(
  library: Library,
  inspection: Inspection | undefined,
  comparison: Comparison | undefined,
  remoteBytes: number,
): Overview {
  const { found, strays } = library.discovery;
  const problems = [...(inspection?.problems ?? []), ...library.problems];
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  return {
    checkpoint: inspection && describe(inspection, found.indexOf(inspection.found)),
    comparison: comparison && comparisonOverview(comparison),
    choices: found.map(({ name, format, current = false }) => ({ name, format: FORMAT_NAMES[format.id], current })),
    problems: problems.slice(0, SHOWN_PROBLEMS),
    problemCounts: { errors, warnings: problems.length - errors },
    missing: problems.flatMap(({ code, file }) => (code === 'missing-file' && file ? [file] : [])),
    strays: strays.slice(0, SHOWN_STRAYS).map(({ path, size }) => ({ path, size })),
    strayCount: strays.length,
    images: sumOf(library.fileSet.all, ({ path }) => Number(isImagePath(path))),
    remoteBytes,
  };
}

type Listing = Pick<CheckpointOverview, 'tensors' | 'values' | 'dtypes' | 'longestShape'>;

/** A scan does not change these, and the page asks for them several times a second. */
const listings = new WeakMap<Inspection, Listing>();

function listingOf(entries: Entry[]): Listing {
  return {
    tensors: entries.length,
    values: sumOf(entries, ({ tensor }) => (tensor.tiedTo === undefined ? volume(tensor.shape) : 0)),
    dtypes: [...groupBy(entries, ({ tensor }) => typeName(tensor))]
      .map(([name, members]) => ({ name, tensors: members.length }))
      .sort((a, b) => b.tensors - a.tensors),
    longestShape: entries.reduce((most, { tensor }) => Math.max(most, tensor.shape.join('×').length), 0),
  };
}

function describe(inspection: Inspection, choice: number): CheckpointOverview {
  const { found, checkpoint, entries } = inspection;
  const known = listings.get(inspection);
  const listing = known?.tensors === entries.length ? known : listingOf(entries);
  listings.set(inspection, listing);
  return {
    ...listing,
    choice,
    name: found.name,
    format: FORMAT_NAMES[found.format.id],
    files: checkpoint.files.map(({ path, size, role }) => ({ path, size, role })),
    findings: sumOf(entries, (entry) => findingsOfEntry(entry).length),
    nonFinite: entries.some(({ findings }) => findings?.some(({ kind }) => kind === 'nan' || kind === 'inf')),
    bytes: sumOf(entries, ({ tensor }) => (tensor.tiedTo === undefined ? storedBytes(tensor) : 0)),
    hasMetadata: Object.keys(inspection.metadata).length > 0,
    curves: checkpoint.curves ?? [],
    records: checkpoint.records?.summary(),
  };
}
