import type { Note } from '../../core/model/output';
import type { ConversionReport } from '../report/schema';
import type { Plan } from './plan';

/** What only the writing could tell. */
export interface Written extends Pick<ConversionReport, 'files' | 'records'> {
  notes: Note[];
}

function plain({ kind, message, tensors = [] }: Note): ConversionReport['notes'][number] {
  return { kind, message, tensors };
}

/** Of what would be written. */
export function plannedReport(plan: Plan, merged: ConversionReport['merged']): ConversionReport {
  return {
    written: false,
    files: plan.files.map(({ name, size, estimated }) => ({ name, size, ...(estimated && { estimated }) })),
    tensors: plan.written?.length,
    records: plan.records,
    renamed: (plan.written ?? []).flatMap(({ source, output }) =>
      source.name === output.name ? [] : { from: source.name, to: output.name },
    ),
    merged,
    notes: plan.notes.map(plain),
  };
}

export function writtenReport(planned: ConversionReport, { files, records, notes }: Written): ConversionReport {
  return { ...planned, written: true, files, records, notes: [...planned.notes, ...notes.map(plain)] };
}
