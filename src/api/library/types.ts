// What the package exports. Once released, these names and shapes stay: see docs/library.md.
import type { Spectrum } from '../../analysis/matrix/singular-values';
import type { Histogram as Bins } from '../../analysis/statistics/histogram';
import type { DatasetReport } from '../records/dataset-check';
import type { JobOptions } from '../../core/io/job';
import type { AutoRule } from '../compare/alignment';
import type { Box } from '../../core/model/box';
import type { Metadata } from '../../core/model/metadata';
import type { Problem } from '../../core/model/problem';
import type { ConvertRequest } from '../convert/options';
import type { TokenSearch } from '../tokens/types';

export type { Token, TokenSearch } from '../tokens/types';
export type { JobOptions, Progress } from '../../core/io/job';
export type { Spectrum };
export type { Box } from '../../core/model/box';
export type { Metadata } from '../../core/model/metadata';
export type { ProbeReport } from '../../core/model/probe-report';
export type { Problem } from '../../core/model/problem';
export type {
  CheckpointReport,
  ComparisonReport,
  ConversionReport,
  HistoryReport,
  Report,
  TensorReport,
} from '../report/schema';

export interface OpenOptions extends JobOptions {
  /** Opens only the checkpoint of this name, or the one in the folder of this name. */
  checkpoint?: string;
  /** Which features of a TFRecord file's Examples are the image and the label. By default, the usual ones. */
  features?: { image?: string; label?: string };
  /** For the Hugging Face Hub. In Node, each defaults to the Hub's own setting: `HF_ENDPOINT`, and `HF_TOKEN` or its file. */
  hub?: { endpoint?: string; token?: string };
}

export interface Opened {
  /** At least one. The first is the one that the page would show. */
  checkpoints: Checkpoint[];
  /** About files that belong to no checkpoint, or to one that did not open. */
  problems: Problem[];
}

/** It holds no file open, so it needs no closing. A scan can add to its tensors and problems. */
export interface Checkpoint {
  readonly name: string;
  /** An id, such as `safetensors`. */
  readonly format: string;
  readonly files: { name: string; size: number }[];
  /** In the order in which the files list them. */
  readonly tensors: Tensor[];
  /** What the model computes with: the tensors, but with each quantized weight, as float32, in the place of its parts. */
  readonly weights: Tensor[];
  readonly metadata: Metadata;
  readonly problems: Problem[];
  /** Throws if there is none of that name. */
  tensor(name: string): Tensor;
  /** The same among the `weights`. */
  weight(name: string): Tensor;
  /** Walks a RecordIO or TFRecord file to number its records. Throws for any other format. */
  records(options?: RecordsOptions): Promise<Records>;
  /** How a text is cut, and the best `count` tokens that match it: by default 100. Throws if there is no tokenizer. */
  findTokens(text: string, count?: number): Promise<TokenSearch>;
}

export interface Tensor {
  readonly name: string;
  /** As in the report, such as `bfloat16` or `q4_k`. */
  readonly dtype: string;
  readonly shape: readonly number[];
  /** The values of a box, or of the whole tensor, in row-major order. Throws if any is missing or damaged. */
  read(box?: Box, options?: JobOptions): Promise<Values>;
  /** The same values in pieces, for a box of any size. */
  stream(box?: Box, options?: Pick<JobOptions, 'signal'>): AsyncIterable<Values>;
  /** Exact counts of all values. Throws if any is missing or damaged. */
  histogram(options?: HistogramOptions): Promise<Histogram>;
  /** The greatest singular values of a matrix, or of a box that spans two axes. */
  singularValues(box?: Box, options?: JobOptions): Promise<Spectrum>;
}

export interface HistogramOptions extends JobOptions {
  /** By default, from the least finite value to the greatest. */
  range?: [low: number, high: number];
  /** At most this many, up to 4,096. By default 10 to 80, as in the page. */
  bins?: number;
}

export interface Histogram extends Bins {
  nan: number;
  posInf: number;
  negInf: number;
}

export interface RecordsOptions extends JobOptions {
  /** Gives the valid records of a damaged file, instead of throwing. The damage is in the checkpoint's `problems`. */
  skipDamaged?: boolean;
}

/** Numbered from 0, through all shards. */
export interface Records {
  readonly count: number;
  /** The number of the record that has this key in the file's index. */
  find(key: string): number | undefined;
  read(number: number): Promise<DataRecord>;
  stream(options?: Pick<JobOptions, 'signal'>): AsyncIterable<DataRecord>;
  /** Reads every record, for broken images and duplicates. What it finds joins the checkpoint's `problems`. */
  check(options?: JobOptions): Promise<DatasetResult>;
}

export interface DataRecord {
  number: number;
  /** The shard in which it lies. */
  file: string;
  /** Where it begins in the file. */
  offset: number;
  key?: string;
  /** The name of the file that it was made from. */
  name?: string;
  /** As text, which keeps 64-bit integers exact. */
  labels: string[];
  /** All of its bytes, without the file's framing. */
  payload: Uint8Array;
  /** The part of the payload that is the image or other content. */
  content: Uint8Array;
  /** Set if the content is an image. */
  mime?: string;
  /** A header's fields or a message's features, as the page shows them. Long values are shortened. */
  fields: { name: string; type: string; value: string }[];
}

export interface DatasetResult extends Omit<DatasetReport, 'flaws'> {
  /** How many records have each defect, and the first thousand of them. */
  defects: DatasetReport['flaws'];
  /** What was checked and what was not, in words. */
  coverage: string;
}

/**
 * Every value is exact. Floats narrower than float32 and block types come as float32, booleans as 0 and 1, complex
 * numbers as pairs of floats, and strings as their bytes.
 */
export type Values =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Uint8Array[];

export interface ScanOptions extends JobOptions {
  /** Adds each tensor's SHA-256, which takes a second pass. */
  hash?: boolean;
}

export interface CheckOptions extends ScanOptions {
  /** Checks only the checkpoint of this name, or those in the folder of this name. */
  only?: string;
  /** Warnings and notes fail too. */
  strict?: boolean;
  /** Reads only indexes and side files. */
  quick?: boolean;
  /** Reads every record too, for broken images and duplicates. */
  dataset?: boolean;
  /** A SHA256SUMS or a saved report, and what to call it in messages. */
  against?: { name: string; text: string };
}

export interface HistoryOptions extends JobOptions {
  /** False leaves out the change from step to step, which takes reading each step twice. */
  changes?: boolean;
}

export interface ProbeOptions extends JobOptions {
  /** A second model, which gets the same tokens. */
  against?: Checkpoint;
  /** By default, some 64 tokens of plain English. */
  text?: string;
  /** The relative L2 up to which the two compute the same. By default it is 1e-4. */
  tolerance?: number;
  /** A LoRA adapter, to be added to the first model's weights. */
  merge?: Checkpoint;
  /** The Hugging Face folder whose config and tokenizer are taken, where a model has none: its path or URL, or its files. */
  like?: string | File[];
}

export interface CompareOptions extends JobOptions {
  /** `position` pairs tensors in the order in which the files list them. */
  by?: 'name' | 'position';
  /** Regular expressions and their replacements, applied to A's names one after another. */
  rename?: { pattern: string; replacement: string }[];
  /** The automatic rules to turn off. */
  without?: AutoRule[];
  /** The relative L2 up to which a pair counts as the same. */
  tolerance?: number;
  /** Only the tensors that pass, in the terms of the page's filter. */
  filter?: string;
  /** Leaves out the config, the tokenizer and other metadata. */
  tensorsOnly?: boolean;
  /** The part of A and the part of B to compare, such as `['model', 'ema']`. A and B can then be one checkpoint. */
  roots?: string[];
}

/** The dialog's options, named as the command's flags are, in camel case. */
export interface ConvertOptions extends JobOptions, ConvertRequest {
  to: string;
  /** A LoRA adapter, to be merged into the weights. */
  merge?: Checkpoint;
  /** The model from which the missing tensors are taken. */
  fillFrom?: Checkpoint;
  /** The Hugging Face folder whose config and tokenizer are taken, where the source has none: its path or URL, or its files. */
  like?: string | File[];
  /** Other checkpoints. The mean with them is written. */
  average?: Checkpoint[];
  /** Writes the mean of this many of the last steps of the source's run. */
  averageLast?: number;
  /** Gives the plan, and writes nothing. */
  dryRun?: boolean;
  /** Reads the output back, and throws if a hash differs. */
  verify?: boolean;
}
