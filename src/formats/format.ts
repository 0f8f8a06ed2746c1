import type { ByteSource } from '../core/io/byte-source';
import type { FileFinder } from '../core/io/file-set';
import type { Checkpoint } from '../core/model/checkpoint';
import type { Tensor } from '../core/model/tensor';
import type { Output } from './writer';

/** The two ends of a file, from which formats are told apart. */
export interface Probe {
  path: string;
  size: number;
  head: Uint8Array;
  tail: Uint8Array;
}

export interface Format {
  id: string;
  /** As it is shown. */
  name: string;
  /** Whether a file may be of this format. It loads no reader, and may err towards yes. */
  matches(probe: Probe): boolean;
  /** Whether a file's start leaves no doubt. Its end is then not read, which saves a request for each remote shard. */
  isEvident?: (head: Uint8Array) => boolean;
  /** For a file that only accompanies a checkpoint, such as a list of keys: the paths at which that may be. */
  leadsFrom?: (probe: Probe) => string[];
  /** Tells, by names alone, the files that hold nothing but values. Where there are many, they are not probed. */
  dataAmong?: (paths: string[]) => (path: string) => boolean;
  reader(): Promise<Reader>;
  /** What it can write. The first that suits a source is the default. */
  outputs?: readonly Output[];
}

export interface Reader {
  /** Groups the files that matched into checkpoints, and leaves out those that turn out to be something else. */
  find(matches: ByteSource[], files: FileFinder): Promise<Candidate[]>;
  /** Python that loads a tensor with the format's own library. Undefined for a tensor that it would not give. */
  python?: (tensor: Tensor, checkpoint: Candidate) => Promise<string | undefined> | string | undefined;
}

/** A checkpoint that has been found but not yet opened. A folder can hold many. */
export interface Candidate {
  /** Its path, or the prefix that its files share. */
  name: string;
  /** The files by which it was recognised. */
  roots: ByteSource[];
  /** Files that it refers to. They are not offered as checkpoints themselves, whatever they look like. */
  parts: ByteSource[];
  /** It joins the files of several ranks, each of which stays a checkpoint of its own too. */
  joins?: boolean;
  /** Some joined `files` hold more than it shows, such as an optimizer's moments. It shows only their `tensors`. */
  showsPartOf?: { files: ByteSource[]; tensors: RegExp };
  /** The folder says that this is the current one. */
  current?: boolean;
  /** Its position in the folder's own list of saves, oldest first. */
  saveOrder?: number;
  /** It holds no values and only says which files to add, so beside any other checkpoint it is left out. */
  onlyIfAlone?: boolean;
  /** It is a log, and is offered only where nothing but such files was given. */
  incidental?: boolean;
  /** Such a file often lies beside a trainer's own checkpoint, which then opens first. */
  secondary?: boolean;
  /** For a pipeline: the checkpoints that it joins, by name. */
  components?: [name: string, component: Candidate][];
  /** Throws a ProblemError if there is nothing to show. */
  open(): Promise<Checkpoint>;
}

/** For a format whose every file is a checkpoint by itself. */
export function singleFile(source: ByteSource, open: (source: ByteSource) => Promise<Checkpoint>): Candidate {
  return { name: source.path, roots: [source], parts: [], open: () => open(source) };
}

/** For a file that is of the format, but is too damaged to say which other files belong to it. */
export function brokenFile(source: ByteSource, thrown: unknown): Candidate {
  return singleFile(source, () => {
    throw thrown;
  });
}

/** A reader of single files that are `secondary`. */
export function secondaryFiles(open: (source: ByteSource) => Promise<Checkpoint>): Reader['find'] {
  return async (matches) => matches.map((source) => ({ ...singleFile(source, open), secondary: true }));
}
