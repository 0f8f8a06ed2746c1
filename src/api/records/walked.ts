import { fail } from '../../core/model/problem';
import type { RecordSet } from '../../core/model/records';
import type { OpenCheckpoint } from '../open/open-checkpoint';

/** `use` is what they are wanted for. */
export function walkedRecords(checkpoint: OpenCheckpoint, use = 'filtered, sorted and checked'): RecordSet {
  const { records } = checkpoint.contents;
  if (!records) fail('unsupported', `${checkpoint.found.name} has no records.`);
  if (checkpoint.recordsPending)
    fail('unsupported', `The records can be ${use} once the scan has been through them all.`);
  return records;
}
