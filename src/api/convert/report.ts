import type { Note } from '../../core/model/output';
import type { ConversionReport } from '../report/schema';
import type { Conversion } from './convert';
import type { Plan } from './plan';

/** Without `conversion`, of what would be written. */
export function conversionReport(plan: Plan, conversion?: Conversion): ConversionReport {
  const plain = ({ kind, message, tensors = [] }: Note): ConversionReport['notes'][number] => ({
    kind,
    message,
    tensors,
  });
  return {
    written: conversion !== undefined,
    files:
      conversion?.files ??
      plan.files.map(({ name, size, estimated }) => ({ name, size, ...(estimated && { estimated }) })),
    tensors: plan.written?.length,
    records: conversion?.records ?? plan.records,
    renamed: (plan.written ?? []).flatMap(({ source, output }) =>
      source.name === output.name ? [] : { from: source.name, to: output.name },
    ),
    merged: plan.merged,
    notes: [...plan.notes, ...(conversion?.notes ?? [])].map(plain),
  };
}
