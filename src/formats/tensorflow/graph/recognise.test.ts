import { expect, test } from 'vitest';
import { bytesField } from '../../../codecs/protobuf/write';
import { Message } from '../../../codecs/protobuf/read';
import { concatBytes } from '../../../core/io/bytes';
import { contentsOf, madeCase, mismatches } from '../../../testing/corpus';
import { filesOf, reportFrom, scannedSession } from '../../../testing/sessions';

const fieldsOf = (message: Message, numbers: number[]) =>
  numbers.flatMap((number) => message.runs(number).map((bytes) => bytesField(number, [bytes])));

test.each([
  ['tf-graph-frozen', 4, 2],
  ['tf-graph-functions', 2, 4],
])('%s is read with field %i first, and the fields of its nodes reversed', async (name, ...leading) => {
  const theCase = madeCase(name);
  const graph = new Message(Object.values(contentsOf(theCase))[0], name);
  const nodes = graph.messages(1).map((node) => bytesField(1, fieldsOf(node, [5, 4, 3, 2, 1])));
  const versions = bytesField(4, [Uint8Array.of(8, 27)]);
  const lead = leading.flatMap((number) => (number === 4 ? [versions] : fieldsOf(graph, [number])));
  const report = await reportFrom(await scannedSession(filesOf({ 'model.pb': concatBytes([...lead, ...nodes]) })));
  expect(mismatches(report, theCase.expected)).toEqual([]);
});
