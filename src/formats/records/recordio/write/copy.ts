// A subset or a repaired copy of a record file, and a fresh index.
import { sumOf } from '../../../../core/collections';
import { baseName, withoutExtension } from '../../../../core/io/paths';
import type { Note, OutputFile, OutputPlan } from '../../../../core/model/output';
import { counted, grouped } from '../../../../core/text/humanize';
import type { Ranges } from '../../../../core/model/records';
import type { RecordFile } from '../record-file';
import { recordBytes, RecordWriter } from './record-writer';
import { sageMaker } from '../payloads/sagemaker';
import { allOf, countIn, damageLoss, numbersIn, payloadsIn } from '../../write/selection';
import { indexFile } from '../../write/text-output';

export function planCopy(records: RecordFile, ranges: Ranges, stem: string): OutputPlan {
  const { payload, multipart, hasNames } = records.summary();
  const { dialect, list } = records.storage();
  const keepsWhole = payload === sageMaker.name && (dialect === 'ml-io' || multipart === 0);
  const writer = new RecordWriter();
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const [number, source] of payloadsIn(records, ranges)) {
      const subject = `Record ${number} of ${records.file}`;
      const record = { subject, length: source.size, chunks: () => source.stream(0, source.size) };
      yield* keepsWhole ? writer.writeWhole(record) : writer.write(record);
    }
  }
  const size = sumOf(numbersIn(ranges), (number) => recordBytes(records.place(number).length));
  const index = keyedIndex(records, ranges, stem, size, (position) => writer.offsets.at(position));

  const notes = [...damageLoss(records), ...index.notes];
  if (dialect === 'ml-io') {
    const how = keepsWhole
      ? 'each record in one part, which any reader takes'
      : "dmlc's dialect, with the same payloads";
    notes.push({ kind: 'change', message: `${records.file} is cut into parts as ML-IO does it. The copy has ${how}.` });
  }
  if (list?.addsLabels)
    notes.push({
      kind: 'loss',
      message: `The labels that only ${list.file} has are not in the copy. Put a copy of it beside the output, as ${stem}.lst.`,
    });
  else if (hasNames)
    notes.push({ kind: 'info', message: `For file names, put a copy of the .lst beside it as ${stem}.lst.` });
  return {
    files: [{ name: `${stem}.rec`, size, estimated: !keepsWhole, bytes }, index.file],
    notes,
    afterwards: () => [...index.afterwards(), ...(keepsWhole ? [] : [writer.exceptNote()])],
  };
}

export function planIndex(records: RecordFile, stem: string): OutputPlan {
  const { bytes } = records.summary();
  const { file, notes, afterwards } = keyedIndex(
    records,
    allOf(records),
    stem,
    bytes,
    (at) => records.place(at).offset,
  );
  const source = baseName(records.file);
  const pairing: Note = [source, withoutExtension(source)].includes(stem)
    ? { kind: 'info', message: `Put ${file.name} beside ${source}, where readers look for it.` }
    : {
        kind: 'warning',
        message: `Readers will not find ${file.name}: they look for ${withoutExtension(source)}.idx beside ${source}.`,
      };
  return { files: [file], notes: [...damageLoss(records), pairing, ...notes], afterwards };
}

/** Records keep their keys. Those that have none are numbered, from past the highest key. */
function keyedIndex(
  records: RecordFile,
  ranges: Ranges,
  stem: string,
  bytes: number,
  offsetAt: (position: number) => number,
): { file: OutputFile; notes: Note[]; afterwards: () => Note[] } {
  const { hasKeys } = records.summary();
  const { nextKey } = records.storage();
  let added = 0;
  function* entries(): Generator<[string | number, number]> {
    let position = 0;
    for (const number of numbersIn(ranges)) yield [records.keyOf(number) ?? nextKey + added++, offsetAt(position++)];
  }
  const addedNote = (): Note => ({
    kind: 'change',
    message: `The old index lacked ${counted(added, 'record')}, for which new keys begin at ${grouped(nextKey)}.`,
  });
  return {
    file: indexFile(stem, { count: countIn(ranges), bytes }, entries),
    notes: hasKeys
      ? []
      : [{ kind: 'info', message: `${records.file} came without an .idx, so the keys count from 0.` }],
    afterwards: () => (hasKeys && added > 0 ? [addedNote()] : []),
  };
}
