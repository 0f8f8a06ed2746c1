import { fail } from '../../core/model/problem';
import type { RecordSet } from '../../core/model/records';
import type { Inspection } from '../open/inspection';

/** `use` is what they are wanted for. */
export function walkedRecords(inspection: Inspection, use = 'filtered, sorted and checked'): RecordSet {
  const { records } = inspection.checkpoint;
  if (!records) fail('unsupported', `${inspection.found.name} has no records.`);
  if (inspection.recordsPending)
    fail('unsupported', `The records can be ${use} once the scan has been through them all.`);
  return records;
}
