import { expect, test } from 'vitest';
import { field } from '../../testing/built-files';
import { contentsOf, madeCase } from '../../testing/corpus';
import { checkpointsIn } from '../../testing/written-files';
import { concatBytes, encodeText } from '../../core/io/bytes';
import { readBox } from '../../core/tensor/read-tensor';

const message = (number: number, ...fields: Uint8Array[]) => field(number, concatBytes(fields));
const text = (number: number, value: string) => field(number, encodeText(value));
const scalar = (name: string) => message(5, field(2, 2), text(8, name), field(9, Uint8Array.of(1)));
const branching = (...graphs: Uint8Array[][]) =>
  message(1, text(2, 'y'), text(4, 'If'), ...graphs.map((graph) => message(5, message(6, ...graph))));
const model = (...graph: Uint8Array[]) => concatBytes([field(1, 8), message(7, ...graph)]);

test.each([
  ['a lone number', field(1, 3)],
  ['a blob', new Uint8Array(500).fill(8)],
  ['another message with a field 7', model(message(1, field(1, 5)), text(2, 'name'))],
  ['a web page', encodeText('<html></html>')],
])('%s is not taken for a model', async (_, bytes) => {
  expect(await checkpointsIn({ 'model.onnx': bytes })).toEqual([]);
});

test('a name that subgraphs reuse stays with the main graph', async () => {
  const bytes = model(branching([text(2, 'then'), scalar('w')], [text(2, 'else'), scalar('w')]), scalar('w'));
  const [{ tensors }] = await checkpointsIn({ unnamed: bytes });
  expect(tensors.map(({ name }) => name)).toEqual(['then/w', 'else/w', 'w']);
});

test('subgraphs that nest too deeply meet the limit', async () => {
  let node = branching();
  for (let depth = 0; depth < 300; depth++) node = branching([node]);
  expect(await checkpointsIn({ deep: model(node) })).toMatchObject([{ problems: [{ code: 'limit' }] }]);
});

test('a model without its external data lists every tensor and names the file', async () => {
  const [{ tensors }] = await checkpointsIn({ 'model.onnx': contentsOf(madeCase('onnx-external-data'))['model.onnx'] });
  expect(tensors).toHaveLength(5);
  expect(tensors.flatMap(({ slices }) => slices[0].fault?.file ?? [])).toEqual(Array(3).fill('model.onnx.data'));
});

test('a cut model keeps the tensors before the cut, and the one that it falls in', async () => {
  const files = contentsOf(madeCase('onnx-raw-data'));
  const [whole] = await checkpointsIn(files);
  const [cut] = await checkpointsIn({ cut: files['model.onnx'].subarray(0, whole.tensors[5].slices[0].offset + 1) });
  expect(cut.tensors.map(({ slices }) => slices[0].fault?.code)).toEqual([...Array(5).fill(undefined), 'truncated']);
  expect(cut.problems).toMatchObject([{ code: 'truncated' }]);
});

test('four-bit values can be read from the middle of a byte', async () => {
  const [{ tensors }] = await checkpointsIn(contentsOf(madeCase('onnx-four-bit')));
  const reads = tensors
    .filter(({ dtype }) => dtype === 'uint4')
    .map((tensor) => readBox(tensor, { start: [3], size: [4] }));
  expect((await Promise.all(reads)).map(({ elements }) => elements.join())).toEqual(['4,5,6,7', '4,5,6,7']);
});

test('a lone tensor takes its stem for a name, and must agree with its data', async () => {
  const tensor = (length: number) => concatBytes([field(1, 300), field(2, 2), field(9, new Uint8Array(length))]);
  const tensorsIn = async (bytes: Uint8Array) => (await checkpointsIn({ 'output_0.pb': bytes })).at(0)?.tensors;
  expect(await tensorsIn(tensor(300))).toMatchObject([{ name: 'output_0', dtype: 'uint8', shape: [300] }]);
  expect(await tensorsIn(tensor(300).subarray(0, 99))).toMatchObject([{ slices: [{ fault: { code: 'truncated' } }] }]);
  expect(await tensorsIn(tensor(299))).toBeUndefined();
  expect(await tensorsIn(concatBytes([tensor(300), field(30, 1)]))).toBeUndefined();
});

test('fields may come in any order', async () => {
  const graph = message(7, scalar('w'), message(1, text(4, 'Relu'), text(2, 'y')));
  const tensor = concatBytes([field(9, Uint8Array.of(1)), text(8, 'lone'), field(2, 2)]);
  const found = await checkpointsIn({ model: concatBytes([graph, field(1, 8)]), tensor });
  expect(found.map(({ tensors }) => tensors.map(({ name }) => name))).toEqual([['w'], ['lone']]);
});

test('a data file has no unclaimed bytes if another model uses them', async () => {
  const pair = (key: string, value: string) => message(13, text(1, key), text(2, value));
  const using = (offset: string) =>
    model(
      message(1, text(2, 'y'), text(4, 'Relu')),
      message(
        5,
        field(1, 100),
        field(2, 2),
        text(8, 'w'),
        pair('location', 'data'),
        pair('offset', offset),
        field(14, 1),
      ),
    );
  const files = { 'b.onnx': using('100'), data: new Uint8Array(200).fill(1) };
  expect(await checkpointsIn(files)).toMatchObject([
    { problems: [{ message: expect.stringMatching(/100 bytes.*earlier saves/) }] },
  ]);
  expect(await checkpointsIn({ 'a.onnx': using('0'), ...files })).toMatchObject([{ problems: [] }, { problems: [] }]);
});
