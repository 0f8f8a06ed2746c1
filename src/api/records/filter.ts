import { remembered } from '../../core/collections';
import type { Job } from '../../core/io/job';
import { baseName } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import type { Label, RecordSet } from '../../core/model/records';
import { floatText } from '../../core/text/element-text';
import { COMPARISONS, folded, type Operator } from '../../core/text/filter-terms';
import { grouped } from '../../core/text/humanize';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { checkDataset } from './check';
import { parseConditions, type Condition } from './conditions';
import { allNumbers, inSteps, visitPayloads } from './contents';
import { walkedRecords } from './walked';

type Test = (record: number) => boolean;

/** The numbers of the records that pass a filter, ascending. */
export async function filterRecords(checkpoint: OpenCheckpoint, typed: string, job: Job): Promise<Uint32Array> {
  const records = walkedRecords(checkpoint);
  const { hasNames, hasTextLabels } = records.summary();
  const conditions = parseConditions(typed, hasNames ? 'name' : 'text', hasTextLabels);
  for (const { field } of conditions) requireField(records, field);
  // Text comes last, so that only the payloads of records that are still in question are read.
  conditions.sort((a, b) => Number(a.field === 'text') - Number(b.field === 'text'));
  let numbers = allNumbers(records);
  for (const condition of conditions) {
    const [left, test] = [numbers, await testOf(condition, checkpoint, numbers, job)];
    let kept = 0;
    job.expect(left.length);
    await inSteps(left.length, job, (start, end) => {
      for (let at = start; at < end; at++) if (test(left[at]) !== condition.negated) left[kept++] = left[at];
    });
    numbers = left.slice(0, kept);
  }
  return numbers;
}

/** A filter on what the file lacks is refused, as no match would look like an answer. */
function requireField(records: RecordSet, field: Condition['field']): void {
  const { hasKeys, hasNames, labels } = records.summary();
  if (field === 'key' && !hasKeys) fail('bad-option', `${records.file} has no keys. Open it with its .idx.`);
  if (field === 'name' && !hasNames) fail('bad-option', `${records.file} has no names. Open it with its .lst.`);
  if (field === 'label' && !labels) fail('bad-option', `The records of ${records.file} have no labels.`);
}

function comparing(valueOf: (record: number) => number, operator: Operator, values: number[]): Test {
  const holds = COMPARISONS[operator];
  return (record) => values.some((value) => holds(valueOf(record), value));
}

/** A float32 label is shown in its shortest form, so 0.1 stands for the float32 that is nearest to it too. */
function labelTest(labelOf: (record: number) => number, operator: Operator, typed: number): Test {
  const holds = COMPARISONS[operator];
  const single = Number(floatText(Math.fround(typed), 'float32')) === typed ? Math.fround(typed) : typed;
  return (record) => holds(labelOf(record) === single ? typed : labelOf(record), typed);
}

async function testOf(condition: Condition, checkpoint: OpenCheckpoint, numbers: Uint32Array, job: Job): Promise<Test> {
  const records = walkedRecords(checkpoint);
  const { walked } = records.summary();
  switch (condition.field) {
    case 'number':
      return comparing((record) => record, condition.operator, condition.values);
    case 'size':
      return comparing((record) => records.place(record).length, condition.operator, condition.values);
    case 'label': {
      const labelOf = await records.firstLabels(job);
      const tests = condition.values.map((value) =>
        labelTest((record) => Number(labelOf(record)), condition.operator, value),
      );
      return (record) => tests.some((test) => test(record));
    }
    case 'text label': {
      const labelOf = await records.firstLabels(job);
      const passes = remembered(
        (label: Label) => typeof label === 'string' && condition.values.includes(folded(label)),
      );
      return (record) => passes(labelOf(record));
    }
    case 'file': {
      const passes = remembered((file: string) =>
        condition.values.some((value) => folded(baseName(file)).includes(value)),
      );
      return (record) => passes(records.fileOf(record));
    }
    case 'key': {
      const { operator, values } = condition;
      if (operator !== '=') return comparing((record) => Number(records.keyOf(record)), operator, values.map(Number));
      return (record) => values.includes(records.keyOf(record) ?? '');
    }
    case 'name':
    case 'text': {
      const found = new Uint8Array(walked);
      const search = (record: number, text: string): void => {
        const plain = folded(text);
        if (condition.values.some((value) => plain.includes(value))) found[record] = 1;
      };
      if (condition.field === 'name') await records.visitNames(job, search);
      else
        await visitPayloads(records, numbers, job, (record, payload) =>
          search(record, records.textOf(payload, record)),
        );
      return (record) => found[record] === 1;
    }
    case 'is': {
      const check = await checkDataset(checkpoint, job);
      return (record) => condition.values.some((defect) => check.has(record, defect));
    }
    case 'same': {
      const absent = condition.values.find((record) => record >= walked);
      if (absent !== undefined) fail('bad-option', `${records.file} has no record ${grouped(absent)}.`);
      const { originals } = await checkDataset(checkpoint, job);
      const wanted = condition.values.map((record) => originals[record]);
      return (record) => wanted.includes(originals[record]);
    }
  }
}
