// A selected part of a tensor: its stats, and its values as text, as a file or as numbers to draw.
import { summarize, type Stats } from '../../../analysis/statistics/summary';
import type { Pair } from '../../../api/compare/pair';
import { bandsRead, whyAbsent } from '../../../api/values/numbers';
import { caster, widerType } from '../../../models/recipes/cast';
import { indices } from '../../../core/collections';
import type { Job } from '../../../core/io/job';
import { fitsIn, volume, type Box, type Shape } from '../../../core/model/box';
import { bytesOf, kindOf, type DType } from '../../../core/model/dtype';
import { checkLimit } from '../../../core/model/limits';
import { fail } from '../../../core/model/problem';
import { boundsOf, selectedShape, type Selection } from '../../../core/model/selection';
import type { Tensor } from '../../../core/model/tensor';
import { bytesOfView, numericBytes, toNumbers, type Elements } from '../../../core/tensor/elements';
import { readBox, type BoxValues } from '../../../core/tensor/read-tensor';
import { selectedPart } from '../../../core/tensor/strided-view';
import { bytesLiteral, elementTexts } from '../../../core/text/element-text';
import { visible } from '../../../core/text/visible';
import { differenceReader } from './cell-search';

export type TextForm = 'tsv' | 'numpy';

const PYTHON_WORDS: Partial<Record<string, string>> = {
  NaN: 'np.nan',
  Inf: 'np.inf',
  '-Inf': '-np.inf',
  '-0': '-0.0',
  true: 'True',
  false: 'False',
};

function partOf(tensor: Tensor, selection: Selection): { tensor: Tensor; box: Box } {
  if (!fitsIn(boundsOf(selection), tensor.shape)) throw new RangeError('The selection is outside the tensor');
  return selectedPart(tensor, selection);
}

function bandsIn(whole: Tensor, selection: Selection, job: Job): AsyncGenerator<BoxValues> {
  const { tensor, box } = partOf(whole, selection);
  return bandsRead((band) => readBox(tensor, band), box, job);
}

function readSelection(whole: Tensor, selection: Selection): Promise<BoxValues> {
  checkLimit('selectedValues', volume(selectedShape(selection)), 'The selection');
  const { tensor, box } = partOf(whole, selection);
  return readBox(tensor, box);
}

function isComplete(sources: Uint8Array): boolean {
  return sources.every((count) => count === 1);
}

function allOf({ elements, sources }: BoxValues): Elements {
  if (isComplete(sources)) return elements;
  return fail('gap', 'Some of the selected values are missing, and an array cannot say so. Copy them as TSV.');
}

/** Of the selected values that can be read. */
export async function selectionStats(tensor: Tensor, selection: Selection, job: Job): Promise<Stats> {
  const unit = bytesOf(tensor.dtype);
  async function* pass(): AsyncGenerator<Uint8Array> {
    for await (const { elements, sources } of bandsIn(tensor, selection, job)) {
      const bytes = numericBytes(elements);
      yield isComplete(sources) ? bytes : bytes.filter((_, at) => sources[Math.floor(at / unit)] === 1);
    }
  }
  return (await summarize(tensor.dtype, volume(selectedShape(selection)), pass)).stats;
}

/** In row-major order. `sources` is 1 for each cell that has a value. */
export async function selectionNumbers(
  tensor: Tensor,
  selection: Selection,
): Promise<{ selection: Selection; values: Float64Array; sources: Uint8Array }> {
  const { elements, sources } = await readSelection(tensor, selection);
  return { selection, values: Float64Array.from(toNumbers(tensor.dtype, numericBytes(elements))), sources };
}

function inRuns(texts: string[], length: number): string[][] {
  return indices(texts.length / length).map((run) => texts.slice(run * length, (run + 1) * length));
}

/** The last axis goes across, and all others down. A lone axis goes across only if it is a matrix's row. */
function tsvOf(dtype: DType, selection: Selection, { elements, sources }: Omit<BoxValues, 'faults'>): string {
  const texts = elementTexts(dtype, elements).map((text, at) => {
    if (sources[at] !== 1) return whyAbsent(sources[at]);
    // A string keeps its own quotes in a spreadsheet, and so is never taken for a formula.
    return dtype === 'string' ? `"${visible(text).replaceAll('"', '""')}"` : text;
  });
  const shape = selectedShape(selection);
  const across = shape.length > 1 || (selection.length > 1 && !selection.at(-1)?.dropped);
  const lines = inRuns(texts, across ? shape[shape.length - 1] : 1);
  return lines.map((line) => `${line.join('\t')}\n`).join('');
}

function pythonTexts(dtype: DType, elements: Elements): string[] {
  if (Array.isArray(elements)) return elements.map(bytesLiteral);
  if (kindOf(dtype) !== 'complex') return elementTexts(dtype, elements).map((text) => PYTHON_WORDS[text] ?? text);
  const parts = pythonTexts(dtype === 'complex64' ? 'float32' : 'float64', elements);
  return inRuns(parts, 2).map((pair) => `complex(${pair.join(', ')})`);
}

function nested(texts: string[], shape: Shape): string {
  const wrap = (items: string[], length: number, axis: number): string[] => {
    const between = axis === shape.length - 1 ? ', ' : `,\n${' '.repeat('np.array(['.length + axis)}`;
    return inRuns(items, length).map((run) => `[${run.join(between)}]`);
  };
  return shape.reduceRight(wrap, texts)[0];
}

/** The type itself, or one that holds all its values where NumPy lacks it. */
async function numpyType(dtype: DType): Promise<DType> {
  const { holds } = await import('../../../formats/numpy/write');
  return holds(dtype) ? dtype : (widerType(dtype) ?? dtype);
}

/** Always exact, whatever digits are on screen. */
export async function selectionAsText(tensor: Tensor, selection: Selection, form: TextForm): Promise<string> {
  const values = await readSelection(tensor, selection);
  if (form === 'tsv') return tsvOf(tensor.dtype, selection, values);
  const dtype = await numpyType(tensor.dtype);
  const name = dtype === 'string' ? 'object' : dtype === 'bool' ? 'bool' : `np.${dtype}`;
  const literal = nested(pythonTexts(tensor.dtype, allOf(values)), selectedShape(selection));
  return `np.array(${literal}, dtype=${name})`;
}

/** B minus A as TSV, for a selection that skips no cells. */
export async function differenceAsText(pair: Pair, selection: Selection): Promise<string> {
  checkLimit('selectedValues', volume(selectedShape(selection)), 'The selection');
  const { values, sources } = await differenceReader(pair)(boundsOf(selection));
  return tsvOf('float64', selection, { elements: bytesOfView(values), sources });
}

export async function selectionAsNpy(
  tensor: Tensor,
  selection: Selection,
  job: Job,
): Promise<{ dtype: DType; chunks: Uint8Array[] }> {
  const { npyFile } = await import('../../../formats/numpy/write');
  const dtype = await numpyType(tensor.dtype);
  const shape = selectedShape(selection);
  const bytes = volume(shape) * bytesOf(dtype);
  checkLimit('selectedBytes', bytes, 'The selection');
  const cast = caster(tensor.dtype, dtype);
  async function* read(): AsyncGenerator<Elements> {
    for await (const band of bandsIn(tensor, selection, job))
      yield dtype === tensor.dtype ? allOf(band) : cast(numericBytes(allOf(band)));
  }
  const file = npyFile('selection', { name: tensor.name, dtype, shape, bytes, read });
  const chunks: Uint8Array[] = [];
  let written = 0;
  for await (const chunk of file.bytes()) {
    // Strings have no size until they are read. The first chunk is the header.
    if (chunks.length > 0) checkLimit('selectedBytes', (written += chunk.length), 'The selection');
    chunks.push(chunk.slice());
  }
  return { dtype, chunks };
}
