// What a conversion can be asked: the options that every format shares, beside those that each declares.
import { PERMUTE_PRESETS } from '../../convert/permute';
import { FLOAT_TYPES } from '../../models/recipes/cast';
import type { Given, Option } from '../../formats/option';
import type { WRITTEN_FORMATS } from '../../formats/registry';
import type { Output } from '../../formats/writer';
import { COLUMN_IDS } from '../table/sorting';

/** Which tensors go out, and in what order. */
export const CHOICE_OPTIONS = [
  { name: 'tensor', label: 'Tensors', type: 'tensors', help: 'Only the tensor of this name; can be repeated.' },
  {
    name: 'filter',
    label: 'Filter',
    type: 'text',
    help: 'Only tensors that pass this filter, such as "attn -bias std>0.1".',
  },
  { name: 'regex', label: 'Regular expression', type: 'switch', help: 'The filter is a regular expression.' },
  { name: 'dtype', label: 'Dtype', type: 'text', argument: 'dtype', help: 'Only tensors of this type.' },
  {
    name: 'sort',
    label: 'Order',
    type: 'choice',
    argument: 'column',
    choices: COLUMN_IDS,
    help: "Write in the order of a column of the table, not in the source's.",
  },
  { name: 'descending', label: 'Descending', type: 'switch', help: 'Sort from high to low.' },
] as const satisfies Option[];

export const CAST_OPTION = {
  name: 'cast',
  label: 'Cast floats',
  type: 'choice',
  argument: 'dtype',
  choices: FLOAT_TYPES,
  aliases: {
    bf16: 'bfloat16',
    f16: 'float16',
    fp16: 'float16',
    half: 'float16',
    f32: 'float32',
    fp32: 'float32',
    f64: 'float64',
    fp64: 'float64',
    double: 'float64',
  },
  help: 'Cast all floats to this type, which may also be written as bf16, fp16 and so on.',
} as const satisfies Option;

/** What is done to them. */
export const CHANGE_OPTIONS = [
  {
    name: 'repair',
    label: 'Repair',
    type: 'switch',
    help: "Apply the findings' fixes: unwrap names, and untie a head that has its own values.",
  },
  {
    name: 'dequantize',
    label: 'Dequantize',
    type: 'switch',
    help: 'Write each quantized weight as float32, instead of its packed parts.',
  },
  {
    name: 'root',
    label: 'Root',
    type: 'text',
    argument: 'part',
    help: 'Write only this part, such as state_dict or _orig_mod, and strip it from the names.',
  },
  { name: 'dropOptimizer', label: 'Drop optimizer state', type: 'switch', help: "Leave out the optimizer's state." },
  {
    name: 'tidyNames',
    label: 'Tidy names first',
    type: 'switch',
    help: 'Shorten object paths, and strip the prefixes module., arg: and aux:.',
  },
  {
    name: 'portToPytorch',
    label: 'Port to PyTorch',
    type: 'switch',
    help: "Give TensorFlow's weights PyTorch's names and order of axes.",
  },
  {
    name: 'rename',
    label: 'Rename',
    type: 'renames',
    help: 'Replace the regular expression FROM in names by TO, in which $1 or \\1 is a group; can be repeated.',
  },
  CAST_OPTION,
  {
    name: 'castExcept',
    label: 'Cast: except',
    type: 'filters',
    help: 'Do not cast the tensors that pass this filter, such as norm; can be repeated.',
  },
  {
    name: 'permute',
    label: 'Permute: axes',
    type: 'text',
    argument: 'axes',
    help: `An order of axes for each rank, such as "1,0; 3,2,0,1", or ${PERMUTE_PRESETS.map(({ id }) => id).join(' or ')}.`,
  },
  {
    name: 'permuteNames',
    label: 'Permute: pattern',
    type: 'text',
    argument: 'pattern',
    help: 'Permute only tensors whose stored name matches this regular expression.',
  },
] as const satisfies Option[];

/** For every output. */
export const COMMON_OPTIONS = [
  {
    name: 'salvage',
    label: 'Salvage',
    type: 'switch',
    help: 'Convert a source that has errors, and leave out what cannot be read.',
  },
  { name: 'checksums', label: 'Checksums', type: 'switch', help: 'Write SHA256SUMS too.' },
] as const satisfies Option[];

const TENSOR_OPTIONS = [...CHOICE_OPTIONS, ...CHANGE_OPTIONS] as const;

type FormatOption = (typeof WRITTEN_FORMATS)[number]['outputs'][number]['options'][number];

/** The same for the page, the command and the library. What is left out takes the dialog's default. */
export interface ConvertRequest extends Given<
  (typeof TENSOR_OPTIONS)[number] | FormatOption | (typeof COMMON_OPTIONS)[number]
> {
  /** A format's id, or another target that a format declares. */
  to?: string;
  /** Which of the target's outputs, where it has several. */
  content?: string;
  /** What the files' names begin with. */
  name?: string;
  /** The whole name that the main file must have. */
  fileName?: string;
}

export function optionsOf(output: Output): readonly Option[] {
  return [...(output.from === 'tensors' ? TENSOR_OPTIONS : []), ...output.options, ...COMMON_OPTIONS];
}

/** An empty field and a box that is not ticked say nothing. */
export function isGiven(value: unknown): boolean {
  return value !== undefined && value !== '' && value !== false;
}

/** Whether it names or filters the tensors. Sorting them leaves none out. */
export function choosesTensors(request: ConvertRequest): boolean {
  return CHOICE_OPTIONS.some(({ name }) => name !== 'sort' && name !== 'descending' && isGiven(request[name]));
}
