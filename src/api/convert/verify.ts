import { sameShape } from '../../core/model/box';
import { sumOf } from '../../core/collections';
import type { Elements } from '../../core/tensor/elements';
import type { Job } from '../../core/io/job';
import { fail } from '../../core/model/problem';
import { typeName } from '../../core/model/tensor';
import { counted, quotedList } from '../../core/text/humanize';
import { streamRowMajor } from '../../core/tensor/read-tensor';
import type { Ranges, RecordSet } from '../../core/model/records';
import { withFiles } from '../open/origin';
import { sha256Of } from '../report/digest';
import { isWhole } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import type { Catalog } from '../open/catalog';
import { recordRuns } from '../report/record-runs';
import type { Plan } from './plan';
import { storeWalk } from '../scan/store-results';

export interface Verdict {
  sound: boolean;
  message: string;
}

export function canVerify({ written, copied }: Plan): boolean {
  return (written ?? copied) !== undefined;
}

/** For a caller that was asked to verify, before it writes. */
export function checkVerifiable(plan: Plan): void {
  if (!canVerify(plan))
    fail('bad-option', 'Only converted tensors, copied records and images in TFRecord can be verified.');
}

/** Opens the output as any other checkpoint, and holds it against what the plan makes of the source. */
export function verifyOutput(plan: Plan, catalog: Catalog, job: Job): Promise<Verdict> {
  return withFiles([catalog.origin], async () => {
    const checkpoint = await catalog.openFirst();
    const records = checkpoint?.contents.records;
    if (records) storeWalk(checkpoint, await records.index(job));
    const error = [...(checkpoint?.problems ?? []), ...catalog.problems].find(({ severity }) => severity === 'error');
    if (!checkpoint || error)
      return { sound: false, message: `The output does not open cleanly. ${error?.message ?? ''}` };
    return plan.copied && records
      ? await verifyRecords(plan.copied, records, job)
      : await verifyTensors(plan.written ?? [], checkpoint, job);
  });
}

async function verifyTensors(
  written: NonNullable<Plan['written']>,
  { entries }: OpenCheckpoint,
  job: Job,
): Promise<Verdict> {
  const byName = new Map(entries.map((entry) => [entry.tensor.name, entry]));
  job.expect(2 * sumOf(written, ({ output }) => output.bytes));
  const differing: string[] = [];
  for (const { output } of written) {
    // An .npy file has no name but its own.
    const entry = written.length === 1 ? entries.at(0) : byName.get(output.name);
    const alike =
      entry &&
      isWhole(entry) &&
      typeName(entry.tensor) === (output.blockType ?? output.dtype) &&
      sameShape(entry.tensor.shape, output.shape);
    const same =
      alike &&
      (await sha256Of(output.read(), job)) ===
        (await sha256Of(entry.tensor.blocks?.() ?? streamRowMajor(entry.tensor, undefined, job), job));
    if (!same) differing.push(output.name);
  }
  if (differing.length > 0)
    return { sound: false, message: `The output differs from the source in ${quotedList(differing)}.` };
  if (entries.length !== written.length)
    return { sound: false, message: `The output has ${counted(entries.length, 'tensor')}, and not ${written.length}.` };
  return {
    sound: true,
    message: `Verified: read back, ${counted(written.length, 'tensor')} had the expected SHA-256.`,
  };
}

async function* payloadsIn(records: RecordSet, ranges: Ranges): AsyncGenerator<Elements> {
  for (const range of ranges) yield* recordRuns(records, ...range);
}

async function verifyRecords(
  { records, ranges, compared = payloadsIn }: NonNullable<Plan['copied']>,
  copy: RecordSet,
  job: Job,
): Promise<Verdict> {
  const { count, bytes } = copy.summary();
  job.expect(2 * bytes);
  const sound =
    (await sha256Of(compared(records, ranges), job)) === (await sha256Of(compared(copy, [[0, count]]), job));
  return {
    sound,
    message: sound
      ? `Verified: read back, ${counted(count, 'record')} had the expected SHA-256.`
      : "The output's records differ from the source's.",
  };
}
