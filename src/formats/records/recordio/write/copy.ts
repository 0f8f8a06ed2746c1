// A subset or a repaired copy of a record file, and a fresh index.
import { sumOf } from '../../../../core/collections';
import { baseName, withoutExtension } from '../../../../core/io/paths';
import type { Note, OutputFile, OutputPlan } from '../../../../core/model/output';
import { counted, grouped, listed } from '../../../../core/text/humanize';
import type { Ranges } from '../../../../core/model/records';
import { Dataset } from '../../dataset';
import { damageLoss, noteIf } from '../../write/notes';
import type { RecordFile } from '../record-file';
import { recordBytes, RecordWriter } from './record-writer';
import { sageMaker } from '../payloads/sagemaker';
import { allOf, countIn, numbersIn, payloadsIn, type RecordRequest, type RecordTool } from '../../write/selection';
import { indexFile } from '../../write/text-output';

export const copy: RecordTool<RecordFile> = { plan: planCopy };
export const index: RecordTool<RecordFile> = { plan: planIndexes };

function planCopy({ records, options, stem }: RecordRequest<RecordFile>): OutputPlan & { copies: Ranges } {
  const ranges = options.records ?? allOf(records);
  const { typical } = records;
  const filled = records.shards.filter((shard) => shard === typical || shard.summary().bytes > 0);
  const keepsWhole =
    filled.every(({ kind }) => kind === sageMaker) &&
    records.shards.every((shard) => shard.storage().dialect === 'ml-io' || shard.summary().multipart === 0);
  const writer = new RecordWriter();
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const [number, source] of payloadsIn(records, ranges)) {
      const subject = `Record ${number} of ${records.file}`;
      const record = { subject, length: source.size, chunks: () => source.stream(0, source.size) };
      yield* keepsWhole ? writer.writeWhole(record) : writer.write(record);
    }
  }
  const size = sumOf(numbersIn(ranges), (number) => recordBytes(records.place(number).length));
  const idx = keyedIndex(records, ranges, stem, size, (position) => writer.offsets.at(position));
  const isMlIo = records.shards.some((shard) => shard.storage().dialect === 'ml-io');
  const how = keepsWhole ? 'each record in one part, which any reader takes' : "dmlc's dialect, with the same payloads";
  return {
    files: [{ name: `${stem}.rec`, size, estimated: !keepsWhole, bytes }, idx.file],
    notes: [
      ...damageLoss(records),
      ...idx.notes,
      ...noteIf(isMlIo, 'change', `${records.file} is cut into parts as ML-IO does it. The copy has ${how}.`),
      ...listNotes(records, stem),
    ],
    afterwards: () => [...idx.afterwards(), ...writer.splitNotes()],
    copies: ranges,
  };
}

/** A copy has no `.lst`. */
function listNotes(records: Dataset<RecordFile>, stem: string): Note[] {
  const { hasNames } = records.summary();
  const withLabels = records.shards
    .map((shard) => shard.storage())
    .flatMap(({ list }) => (list?.addsLabels ? list.file : []));
  const losesLabels = withLabels.length > 0;
  if (records.shards.length > 1) {
    const lost = losesLabels ? `File names, and the labels that only ${listed(withLabels)} give,` : 'File names';
    return noteIf(hasNames || losesLabels, 'loss', `${lost} are not in the copy: they stay in each shard's .lst.`);
  }
  if (!losesLabels) return noteIf(hasNames, 'info', `For file names, put a copy of the .lst beside it as ${stem}.lst.`);
  const message = `The labels that only ${withLabels[0]} has are not in the copy. Put a copy of it beside the output, as ${stem}.lst.`;
  return [{ kind: 'loss', message }];
}

/** Each shard gets its own, under its own name. */
function planIndexes({ records: { shards }, stem }: RecordRequest<RecordFile>): OutputPlan {
  if (shards.length === 1) return planIndex(shards[0], stem);
  const plans = shards.map((shard) => planIndex(shard, baseName(shard.file).replace(/\.(rec|pbr|recordio)$/i, '')));
  const losses = plans.flatMap(({ notes }) => notes).filter(({ kind }) => kind !== 'info');
  return {
    files: plans.flatMap(({ files }) => files),
    notes: [...losses, { kind: 'info', message: 'Put each .idx beside its shard, where readers look for it.' }],
    afterwards: () => plans.flatMap(({ afterwards }) => afterwards?.() ?? []),
  };
}

function planIndex(shard: RecordFile, stem: string): OutputPlan {
  const records = new Dataset(shard.file, [shard]);
  const { bytes } = records.summary();
  const offsetOf = (record: number): number => records.place(record).offset;
  const { file, notes, afterwards } = keyedIndex(records, allOf(records), stem, bytes, offsetOf);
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
  records: Dataset<RecordFile>,
  ranges: Ranges,
  stem: string,
  bytes: number,
  offsetAt: (position: number) => number,
): { file: OutputFile; notes: Note[]; afterwards: () => Note[] } {
  const { hasKeys } = records.summary();
  const nextKey = records.shards.reduce((max, shard) => Math.max(max, shard.storage().nextKey), 0);
  let [added, isRenumbered] = [0, false];
  function* entries(): Generator<[string | number, number]> {
    let position = 0;
    isRenumbered = hasKeys && records.shards.length > 1 && haveEqualKeys(records, ranges);
    for (const number of numbersIn(ranges))
      yield [isRenumbered ? position : (records.keyOf(number) ?? nextKey + added++), offsetAt(position++)];
  }
  const afterwards = (): Note[] => {
    if (isRenumbered)
      return [{ kind: 'change', message: 'Several shards had the same keys, so the new ones count from 0.' }];
    const message = `The old index lacked ${counted(added, 'record')}, for which new keys begin at ${grouped(nextKey)}.`;
    return noteIf(hasKeys && added > 0, 'change', message);
  };
  return {
    file: indexFile(stem, { count: countIn(ranges), bytes }, entries),
    notes: noteIf(!hasKeys, 'info', `${records.file} came without an .idx, so the keys count from 0.`),
    afterwards,
  };
}

function haveEqualKeys(records: Dataset, ranges: Ranges): boolean {
  const keyOf = (number: number): string | undefined => records.keyOf(number);
  if (records.summary().hasWordKeys) {
    const words = Array.from(numbersIn(ranges), keyOf).filter(Boolean);
    return new Set(words).size < words.length;
  }
  const keys = Float64Array.from(numbersIn(ranges), (number) => Number(keyOf(number))).sort();
  return keys.some((key, at) => key === keys[at - 1]);
}
