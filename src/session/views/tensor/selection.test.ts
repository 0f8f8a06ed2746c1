import { expect, test } from 'vitest';
import { indices } from '../../../core/collections';
import { Job } from '../../../core/io/job';
import { positionOf, volume, wholeBox } from '../../../core/model/box';
import { isSelected, selectedShape } from '../../../core/model/selection';
import { readBox } from '../../../core/tensor/read-tensor';
import { withAxesSplit } from '../../../core/tensor/strided-view';
import { textsIn } from '../../../core/text/notation';
import { parseReshape, parseSelection } from '../../../core/text/typed-selection';
import { contentsOf, madeCase } from '../../../testing/corpus';
import { filesOf, scannedSession } from '../../../testing/sessions';
import { checkpointsIn } from '../../../testing/written-files';
import { numbersOf } from '../../../api/values/numbers';
import { selectionAsNpy, selectionAsText, selectionNumbers } from './selection';

const tensorsOf = async (name) => (await checkpointsIn(contentsOf(madeCase(name))))[0].tensors;
const orMissing = ({ values, sources }) => Array.from(values, (value, at) => (sources[at] === 1 ? value : 'missing'));

test.each([
  ['[3, :, 10:20]', [5, 10]],
  ['[-1]', [5, 30]],
  ['w[..., ::7]', [4, 5, 5]],
  ['1:, −2, -100:100,', [3, 30]],
])('%s has the shape that NumPy gives', (typed, shape) => {
  expect(selectedShape(parseSelection(typed, [4, 5, 30]))).toEqual(shape);
});

test.each([
  ['::-1', 'must be 1 or more'],
  ['3:1', 'selects nothing'],
  ['0, 0, 0', 'Too many'],
  ['[[0, 1]]', 'neither an index'],
  ['1,000', 'Write "1000"'],
])('%s is refused', (typed, words) => expect(() => parseSelection(typed, [4, 5])).toThrow(words));

test.each(['tf-v1-slices', 'tf-v1-missing-shard', 'numpy-fortran-order', 'lamp-short-blob'])(
  'in %s, split axes and steps keep every value and every hole in its place',
  async (name) => {
    const tensors = (await tensorsOf(name)).filter(({ shape, dtype }) => volume(shape) > 1 && dtype !== 'string');
    expect(tensors).not.toEqual([]);
    for (const tensor of tensors) {
      const all = orMissing(await numbersOf(tensor)(wholeBox(tensor.shape)));
      const split = tensor.shape.flatMap((length) =>
        [[2, 3, 1].find((parts) => length % parts === 0)!].flatMap((parts) => [parts, length / parts]),
      );
      const view = withAxesSplit(tensor, parseReshape(split.join(', '), tensor.shape));
      for (const typed of [':', '..., ::2', '-1, ::3']) {
        const selection = parseSelection(typed, split);
        const wanted = indices(all.length).filter((at) => isSelected(selection, positionOf(at, split)));
        expect(orMissing(await selectionNumbers(view, selection))).toEqual(wanted.map((at) => all[at]));
      }
    }
  },
);

test('a type that NumPy lacks is widened, exactly', async () => {
  const tensor = (await tensorsOf('lamp-all-dtypes')).find(({ dtype }) => dtype === 'bfloat16')!;
  const selection = parseSelection('...', tensor.shape);
  const { dtype, chunks } = await selectionAsNpy(tensor, selection, new Job());
  const [{ tensors }] = await checkpointsIn({ 'a.npy': Uint8Array.from(chunks.flatMap((chunk) => [...chunk])) });
  const box = wholeBox(tensor.shape);
  expect([dtype, await numbersOf(tensors[0])(box)]).toEqual(['float32', await numbersOf(tensor)(box)]);
  expect(await selectionAsText(tensor, selection, 'numpy')).toMatch(/dtype=np.float32\)$/);
  expect(textsIn('hex', 'bfloat16', (await readBox(tensor, box)).elements)[0]).toMatch(/^0x[\da-f]{4}$/);
});

test('a tensor that is stacked from records is split and stepped through too', async () => {
  const session = await scannedSession(filesOf(contentsOf(madeCase('recordio-sagemaker-dense'))));
  const { shape } = session.tensor(new Job(), 0);
  const { cells } = await session.cells(new Job(), 0, wholeBox(shape));
  const view = { tensor: 0, shape: [1, ...shape] };
  const text = await session.selectionAsText(new Job(), view, parseSelection('0, ::2', view.shape), 'tsv');
  expect(text.trim().split(/\s/)).toEqual(cells.filter((_, at) => positionOf(at, shape)[0] % 2 === 0));
  expect(await session.python(new Job(), 0)).toBeUndefined();
});
