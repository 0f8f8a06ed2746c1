import type { Box, Shape } from '../core/model/box';
import type { DType } from '../core/model/dtype';
import type { Elements } from '../core/tensor/elements';
import type { Metadata } from '../core/model/metadata';
import type { OutputPlan } from '../core/model/output';
import type { Ranges, RecordSet } from '../core/model/records';
import type { ByteSource } from '../core/io/byte-source';
import type { GivenAs, Option } from './option';

/** A tensor as it is to be written: already renamed, cast and permuted, with every value present. */
export interface OutputTensor {
  name: string;
  dtype: DType;
  /** It is quantized in blocks of this type, and `read` gives those. */
  blockType?: string;
  shape: Shape;
  /** Exact for numbers, and about right for strings. */
  bytes: number;
  /** In row-major order. It can be called again, for a counting pass. */
  read(): AsyncIterable<Elements>;
  /** The boxes tile it. Their parts can be read in any order, at about the cost of reading it whole. */
  cut(boxes: readonly Box[]): OutputPart[];
}

export interface OutputPart extends Pick<OutputTensor, 'read'> {
  tensor: OutputTensor;
  box: Box;
  /** Call it once, after the last read. */
  finish(): Promise<void>;
}

/** By type of option, what a writer receives. */
interface ParsedAs extends Omit<GivenAs, 'integer' | 'size' | 'tensor' | 'records' | 'pairs'> {
  pairs: Map<string, string>;
  integer: number;
  size: number;
  tensor: OutputTensor;
  records: Ranges;
}

/** The values of these options, once they are parsed and checked. Those that were not given are absent. */
export type Parsed<Declared extends readonly Option[]> = {
  [One in Declared[number] as One['name']]?: ParsedAs[One['type']];
};

export interface WriteRequest<Options = object> {
  /** What the file names begin with. */
  stem: string;
  /** In the order to keep, where the format has one. Their names are distinct, and the writer accepts them all. */
  tensors: OutputTensor[];
  /** The source's. A writer keeps what it can, and has a note for what it cannot. */
  metadata: Metadata;
  options: Options;
}

/** `nulEnded` says that some string ends with a NUL byte. */
export type Offered = Pick<OutputTensor, 'name' | 'dtype' | 'shape'> & { nulEnded?: boolean };

export interface Writer {
  holds(dtype: DType): boolean;
  /** Why the format cannot take a tensor of a type that it holds: a reserved name, or too many dimensions. */
  refuses?: (tensor: Offered) => string | undefined;
  /** The nearest name that the format can hold, where it has rules for names. */
  holdableName?: (name: string) => string;
  /** Throws a ProblemError if the request as a whole cannot be met. */
  plan(request: WriteRequest): OutputPlan;
}

/** Writes something other than a list of tensors, from what its `Source` has. */
export interface Tool<Source = object, Options = object> {
  plan(request: Source & { stem: string; options: Options }): OutputPlan & {
    /** The source's records that the output repeats, so that it can be verified. */
    copies?: Ranges;
    /** What must be equal in the source and the output, where that is not the payloads. */
    compared?: (records: RecordSet, ranges: Ranges) => AsyncIterable<Elements>;
  };
}

interface OutputBase {
  /** Tells it from the format's other outputs. */
  id: string;
  label: string;
  options: readonly Option[];
  /** For an output that is no file of its format: what is chosen in the format's place. */
  target?: { id: string; label: string };
  /** It goes beside the source, so it takes the source's name. */
  companion?: boolean;
  /** The config and the other files of a model's folder go with it. */
  withSideFiles?: boolean;
}

/** Something that a format can write. Declaring it loads no code: `load` does. */
export type Output = OutputBase &
  (
    | { from: 'tensors'; load(): Promise<Writer> }
    /** Only those that its options name. */
    | { from: 'named tensors'; load(): Promise<Tool> }
    /** Those of a file of one of the `sources`, or else of the same format, after the walk. */
    | {
        from: 'records';
        sources?: readonly { id: string; name: string }[];
        needsImages?: boolean;
        load(): Promise<Tool<{ records: RecordSet }>>;
      }
    /** It gets every file that was given, so that it can say which it leaves out. */
    | { from: 'images'; load(): Promise<Tool<{ files: readonly ByteSource[] }>> }
  );
