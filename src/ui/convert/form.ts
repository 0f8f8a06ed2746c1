import type { ConvertMenu, MenuOutput, MenuTarget, PageRequest } from '../../client/saving';
import type { TableQuery } from '../../client/types';
import type { RenameRule } from '../../core/text/typed';

/** The dialog's controls by name, as the user has set them. Those that were never touched are absent. */
export type Form = Partial<Record<string, string | boolean | string[]>>;

export interface FormProps {
  form: Form;
  change: (change: Form) => void;
}

export interface Chosen {
  target: MenuTarget;
  output: MenuOutput;
}

export function textOf(form: Form, field: string): string {
  return String(form[field] ?? '');
}

export function listOf(form: Form, field: string): string[] {
  const value = form[field];
  return Array.isArray(value) ? value : [];
}

export function renamesOf(form: Form): RenameRule[] {
  const replacements = listOf(form, 'renameReplacements');
  return listOf(form, 'renamePatterns').map((pattern, index) => ({ pattern, replacement: replacements[index] }));
}

export function chosenIn({ targets }: ConvertMenu, { to, content }: Form): Chosen {
  const target = targets.find(({ id }) => id === to) ?? targets[0];
  return { target, output: target.outputs.find(({ id }) => id === content) ?? target.outputs[0] };
}

/** What was typed is passed on as it is. The fields of other targets are left behind. */
export function requestOf(form: Form, { target, output }: Chosen, query: TableQuery, selection: number[]): PageRequest {
  return {
    to: target.id,
    content: output.id,
    name: String(form.name ?? output.defaultName),
    checksums: form.checksums === true,
    salvage: form.salvage === true,
    ...Object.fromEntries(output.options.map(({ name }) => [name, form[name]])),
    like: output.isModel && form.like === true,
    ...(output.changesTensors && tensorOptions(form, query, selection)),
  };
}

function tensorOptions(form: Form, { filter, sort }: TableQuery, selection: number[]): PageRequest {
  const rules = renamesOf(form).filter(({ pattern, replacement }) => pattern || replacement);
  const exceptions = textOf(form, 'castExcept')
    .split(',')
    .flatMap((text) => text.trim() || []);
  return {
    ...(form.among === 'selection' && { selection }),
    ...(form.among === 'filter' && { filter: filter.text, regex: filter.regex, dtype: filter.dtype }),
    ...(form.sorted === true && { sort: sort.column, descending: sort.descending }),
    repair: form.repair === true,
    fill: form.fill === true,
    average: form.average === 'chosen',
    averageLast: form.average === 'last' ? textOf(form, 'averageLast') || '0' : undefined,
    dequantize: form.dequantize === true,
    root: textOf(form, 'root'),
    dropOptimizer: form.dropOptimizer === true,
    tidyNames: form.tidyNames === true,
    portToPytorch: form.portToPytorch === true,
    rename: rules.length > 0 ? rules : undefined,
    cast: textOf(form, 'cast'),
    castExcept: exceptions.length > 0 && form.cast ? exceptions : undefined,
    permute: textOf(form, 'permute'),
    permuteNames: textOf(form, 'permuteNames'),
  };
}
