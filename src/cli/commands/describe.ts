// The lines that several commands print.
import type { Finding } from '../../analysis/findings/findings';
import { factsOf } from '../../api/open/facts';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import { modelFacts, modelOf } from '../../api/open/model';
import type { Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { styled } from '../terminal/print';

/** The name, and what the page's header says of it. `given` is the PATH that led to it, where two must be told apart. */
export function headline(checkpoint: OpenCheckpoint, given?: string): string {
  const { name } = checkpoint.found;
  const path = given?.split('?')[0];
  const title = path === undefined ? name : path.endsWith(name) ? path : `${path} (${name})`;
  return `${styled('bold', visible(title))}  ${styled('dim', factsOf(checkpoint).join(' · '))}`;
}

/** What model it is, if it is one. */
export function modelLines(checkpoint: OpenCheckpoint): string[] {
  const model = modelOf(checkpoint);
  if (!model) return [];
  const { targets = [], refusal } = model.adapter ?? {};
  return [
    modelFacts(model).join(' · '),
    ...(targets.length > 0 ? [`Targets: ${listed(targets, 16)}.`] : []),
    ...(refusal ? [`It cannot be merged: ${refusal}.`] : []),
  ].map(visible);
}

/** Each after its kind, in a column. */
export function problemLines(problems: Problem[], findings: Finding[] = []): string[] {
  const rows = [
    ...problems.map(({ severity, message }) => ({ label: severity, isSerious: severity === 'error', message })),
    ...findings.map(({ kind, severity, message }) => ({ label: kind, isSerious: severity === 'fault', message })),
  ];
  const width = rows.reduce((max, { label }) => Math.max(max, label.length), 0);
  return rows.map(
    ({ label, isSerious, message }) =>
      `${styled(isSerious ? 'red' : 'yellow', label.padEnd(width))}  ${visible(message)}`,
  );
}
