// What follows the reading of the tensors. It is loaded on demand, which keeps the empty page small.
import type { Job } from '../../core/io/job';
import type { Inspection } from '../open/inspection';
import { judgeInContext } from './context';
import { findDuplicates } from './duplicates';

export async function conclude(inspection: Inspection, seeksDuplicates: boolean, job: Job): Promise<void> {
  judgeInContext(inspection);
  if (seeksDuplicates) await findDuplicates(inspection, job);
}
