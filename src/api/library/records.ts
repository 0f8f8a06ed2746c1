import { readBytes } from '../../core/io/byte-source';
import { Job } from '../../core/io/job';
import { checkLimit } from '../../core/model/limits';
import { isError, ProblemError } from '../../core/model/problem';
import { contentIn, type RecordSet } from '../../core/model/records';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { withUnchangedFiles } from '../open/origin';
import { checkDataset } from '../records/check';
import { walkedRecords } from '../records/walked';
import { scanSome } from '../scan/scan';
import { throwIfInterrupted } from '../scan/store-results';
import type { DataRecord, Records, RecordsOptions } from './types';

/** A stream reads about this much between two looks at whether the file has changed. */
const BATCH = { records: 256, bytes: 2 ** 22 };

/** Walks the file, unless that has been done. */
export async function publicRecords(
  opened: OpenCheckpoint,
  { skipDamaged }: RecordsOptions,
  job: Job,
): Promise<Records> {
  if (opened.recordsPending) await scanSome(opened, [], job);
  throwIfInterrupted(opened);
  if (opened.recordsPending && opened.problems.length > 0) throw new ProblemError(opened.problems[0]);
  const records = walkedRecords(opened);
  const damage = [...opened.contents.problems, ...(opened.scans.records?.problems ?? [])].find(isError);
  if (damage && !skipDamaged) throw new ProblemError(damage);
  const count = records.summary().walked;
  const readBatch = async (start: number): Promise<DataRecord[]> => {
    const batch: DataRecord[] = [];
    const end = Math.min(count, start + BATCH.records);
    for (let number = start, bytes = 0; number < end && bytes < BATCH.bytes; number++) {
      batch.push(await readRecord(records, number));
      bytes += records.place(number).length;
    }
    return batch;
  };
  return {
    count,
    find: (key) => records.find(key),
    read: (number) => withUnchangedFiles([opened.origin], () => readRecord(records, number)),
    async *stream({ signal } = {}) {
      for (let next = 0; next < count;) {
        for (const record of await withUnchangedFiles([opened.origin], () => readBatch(next))) {
          signal?.throwIfAborted();
          next++;
          yield record;
        }
      }
    },
    check: (options = {}) =>
      Job.run(options, async (checking) => {
        const dataset = await checkDataset(opened, checking);
        const { flaws: defects, ...counts } = structuredClone(dataset.report);
        return { ...counts, defects, coverage: dataset.coverage };
      }),
  };
}

async function readRecord(records: RecordSet, number: number): Promise<DataRecord> {
  const { walked } = records.summary();
  if (!Number.isInteger(number) || number < 0 || number >= walked)
    throw new RangeError(`There is no record ${number}: ${records.file} has ${walked}, numbered from 0.`);
  const source = await records.payload(number);
  checkLimit('itemBytes', source.size, `Record ${number} of ${records.file}`);
  const payload = await readBytes(source, 0, source.size);
  const decoded = await records.decode(number);
  const [{ file, offset, key, name, labels }] = await records.rows(number, number + 1, Infinity);
  const start = decoded.contentOffset;
  return {
    number,
    file,
    offset,
    key,
    name,
    labels: labels?.first ?? [],
    payload,
    content: payload.subarray(start, start + contentIn(source, decoded).size),
    mime: decoded.image?.mime,
    fields: decoded.fields,
  };
}
