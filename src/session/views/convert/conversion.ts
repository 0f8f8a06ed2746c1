// What the dialog shows of a conversion.
import type { Conversion } from '../../../api/convert/convert';
import type { Plan } from '../../../api/convert/plan';
import type { Entry } from '../../../api/open/entry';
import type { FileOrigin } from '../../../api/open/origin';
import { sumOf } from '../../../core/collections';
import type { Note } from '../../../core/model/output';
import type { Problem } from '../../../core/model/problem';

const SHOWN = 200;

export interface ShownNote extends Note {
  /** How many tensors it is about. Only the first are named. */
  count: number;
}

/** A plan, cut to what a dialog can show. */
export interface PlanView {
  files: { name: string; size: number; estimated?: boolean }[];
  fileCount: number;
  bytes: number;
  tensors?: number;
  records?: number;
  notes: ShownNote[];
  renames: [before: string, after: string][];
  renameCount: number;
  optimizerBytes?: number;
  /** What it fetches from a server, and the part of that which is for a scan beforehand. Absent unless it reads tensors. */
  download?: { bytes: number; forScan: number };
  /** The source's first errors. It is converted only if the request says to salvage. */
  errors: string[];
  /** The same conversion, for a shell. */
  command: string | undefined;
}

export interface Converted {
  files: Conversion['files'];
  notes: ShownNote[];
  canVerify: boolean;
}

export function shownNotes(notes: Note[]): ShownNote[] {
  return notes.map((note) => ({ ...note, tensors: note.tensors?.slice(0, SHOWN), count: note.tensors?.length ?? 0 }));
}

export function planView(
  { files, notes, written, records, optimizerBytes, entries }: Plan,
  origin: FileOrigin,
  errors: Problem[],
  command: string | undefined,
): PlanView {
  const renames = (written ?? []).filter(({ source, output }) => source.name !== output.name);
  return {
    files: files.slice(0, SHOWN).map(({ name, size, estimated }) => ({ name, size, estimated })),
    fileCount: files.length,
    bytes: sumOf(files, ({ size }) => size),
    tensors: written?.length,
    records,
    notes: shownNotes(notes),
    renames: renames.slice(0, SHOWN).map(({ source, output }) => [source.name, output.name]),
    renameCount: renames.length,
    optimizerBytes,
    download: entries.length > 0 ? downloadOf(entries, origin) : undefined,
    errors: errors.slice(0, 3).map(({ message }) => message),
    command,
  };
}

function downloadOf(entries: Entry[], origin: FileOrigin): PlanView['download'] {
  const isRemote = (path: string): boolean => {
    const ref = origin.refOf(path);
    return ref !== undefined && origin.platform.isRemote(ref);
  };
  const bytesOf = ({ tensor }: Entry): number =>
    sumOf(tensor.slices, ({ file, bytes, fault }) => (isRemote(file) && !fault ? bytes : 0));
  const forScan = sumOf(entries, (entry) => (entry.scanned ? 0 : bytesOf(entry)));
  return { bytes: forScan + sumOf(entries, bytesOf), forScan };
}
