// The verdict in the terminal: a heading for each folder, a line for each part, and one total.
import { REPAIR } from '../../analysis/loading/model';
import type { Part } from '../../api/check/part';
import { assess, verdictText, type Grounds } from '../../api/check/verdict';
import { groupBy } from '../../core/collections';
import { baseName } from '../../core/io/paths';
import { isError } from '../../core/model/problem';
import { counted } from '../../core/text/humanize';
import { compareNames } from '../../core/text/natural-order';
import { shellLine } from '../../core/text/shell';
import { visible } from '../../core/text/visible';
import { folderOfCheckpoint, isAccessory, isModelName, PIPELINE_INDEX } from '../../models/file-names';
import { paragraph, styled, terminalWidth, TONES, type Style } from '../terminal/print';

const MARKS = { good: '✓', warn: '!', bad: '✗', muted: '·' } as const;
/** A run that diverged has NaN nearly everywhere, which must not bury the rest. */
const MAX_ALIKE = 3;
const MAX_LABEL_WIDTH = 44;
/** With less room than this beside the columns, messages go below them. */
const MIN_MESSAGE_WIDTH = 44;

export interface LineOptions extends Grounds {
  /** Of the folder that the parts' names are relative to. */
  title: string;
  verbose?: boolean;
  /** The PATH of a part, for a command that fixes it. */
  pathOf?: (name: string) => string;
}

export function verdictLines(parts: Part[], options: LineOptions, width = terminalWidth()): string[] {
  const shown = parts.filter(({ name, problems }) => name !== '' || problems.length > 0);
  const folders = [...groupBy(shown, ({ name }) => folderOfCheckpoint(name))].sort(([a], [b]) => compareNames(a, b));
  const labels = new Map(folders.flatMap(([, own]) => [...labelsOf(own)]));
  const widest = (text: (part: Part) => string): number =>
    shown.reduce((max, one) => Math.max(max, text(one).length), 0);
  const labelWidth = Math.min(
    MAX_LABEL_WIDTH,
    widest((part) => labels.get(part) ?? ''),
  );
  const contentsWidth = widest(({ contents }) => contents);

  const partLines = (part: Part): string[] => {
    const { tone } = assess([part], options);
    const columns = `${(labels.get(part) ?? '').padEnd(labelWidth)}   ${part.contents.padEnd(contentsWidth)}   `;
    const start = `  ${styled(TONES[tone], MARKS[tone])} ${columns}`;
    const isBeside = width - columns.length - 4 >= MIN_MESSAGE_WIDTH;
    const indent = isBeside ? columns.length + 4 : 6;
    const messages = [
      ...messagesOf(part, options.verbose).flatMap(([style, text]) => paragraph(style, text, width - indent)),
      // A command stays on one line, so that it can be copied.
      ...fixLines(part, options).map(visible),
    ];
    const first = isBeside ? start + (messages.shift() ?? '') : start;
    return [first.trimEnd(), ...messages.map((line) => ' '.repeat(indent) + line)];
  };
  const verdict = assess(parts, options);
  const isAlone = folders.length === 1;
  return [
    ...folders.flatMap(([folder, own]) => [
      heading(folder.slice(0, -1) || options.title, own),
      ...(isAlone ? [''] : []),
      ...own.toSorted(inReadingOrder).flatMap(partLines),
    ]),
    '',
    ...paragraph(TONES[verdict.tone], verdictText(verdict), width),
  ];
}

function heading(title: string, parts: Part[]): string {
  const models = parts.filter(({ name, model }) => model && !isAccessory(name));
  const facts = (models.length === 1 ? models[0] : models.find(({ name }) => isModelName(name)))?.model;
  return styled('bold', visible(title)) + (facts ? `   ${styled('dim', visible(facts.join(', ')))}` : '');
}

/** Models first, then what was saved with them, then the side files. */
function inReadingOrder(a: Part, b: Part): number {
  const rank = ({ kind, name }: Part): number =>
    kind === 'checkpoint' || (kind === 'file' && (isModelName(name) || isAccessory(name)))
      ? Number(isAccessory(name))
      : 2;
  return rank(a) - rank(b) || compareNames(a.name, b.name);
}

/** Such as "model" and "optimizer", unless two in one folder would be called the same. */
function labelsOf(parts: Part[]): Map<Part, string> {
  const own = ({ name }: Part): string => visible(name.slice(folderOfCheckpoint(name).length) || 'other files');
  const short = (part: Part): string => {
    const { kind, name } = part;
    if (kind !== 'checkpoint' && kind !== 'file') return kind;
    if (isModelName(name)) return baseName(name).startsWith('adapter_') ? 'adapter' : 'model';
    return isAccessory(name) ? own(part).replace(/(\.\w+|\/(\.metadata)?)$/, '') : own(part);
  };
  return new Map(
    [...groupBy(parts, short)].flatMap(([label, alike]) =>
      alike.map((part): [Part, string] => [part, alike.length > 1 ? own(part) : label]),
    ),
  );
}

/** A pipeline is written one component at a time. A part with errors has to be restored first. */
function fixLines({ name, findings, problems }: Part, { pathOf = (own) => own }: LineOptions): string[] {
  if (problems.some(isError)) return [];
  const fixable = findings.filter(({ severity, fix }) => severity === 'fault' && fix);
  const isPipeline = baseName(name) === PIPELINE_INDEX;
  return Array.from(
    groupBy(fixable, ({ tensor }) => (isPipeline ? tensor.slice(0, tensor.indexOf('/') + 1) : '')),
    ([component, own]) => {
      const flags = [...new Set(own.flatMap(({ fix }) => fix ?? []))].flatMap((fix) => fix.split(' '));
      // What --repair fixes is a fault only beside a config, which must go along.
      const target = isModelName(name) || flags.includes(REPAIR) ? 'huggingface' : 'safetensors';
      const path = component ? `${pathOf(name).replace(/\/$/, '')}/${component}` : pathOf(name);
      const out = `fixed/${folderOfCheckpoint(name)}${component}`;
      return `Fix: ${shellLine(['tensorglass', 'convert', path, ...flags, '--to', target, '--out', out])}`;
    },
  );
}

function messagesOf({ problems, findings, passedOver }: Part, verbose = false): [Style | undefined, string][] {
  const all = [
    ...problems.map(({ severity, code, message }) => ({ severity, kind: code, message })),
    ...findings.toSorted((a, b) => a.severity.localeCompare(b.severity)),
  ];
  const lines = [...groupBy(all, ({ severity, kind }) => `${severity} ${kind}`).values()].flatMap((alike) => {
    const [{ severity, kind }] = alike;
    const isSerious = severity === 'error' || severity === 'fault';
    const style = isSerious ? undefined : severity === 'warning' ? 'yellow' : 'dim';
    const prefix = isSerious ? '' : severity === 'warning' ? 'Warning: ' : 'Note: ';
    const shown = verbose || alike.length <= MAX_ALIKE + 1 ? alike : alike.slice(0, MAX_ALIKE);
    const more = `And ${counted(alike.length - shown.length, `more ${severity}`)} of the kind ${kind}, which --verbose lists.`;
    return [...shown.map(({ message }) => prefix + message), ...(shown === alike ? [] : [more])].map(
      (text): [Style | undefined, string] => [style, text],
    );
  });
  const passed = verbose ? passedOver.map(({ message }): [Style, string] => ['dim', `Passed over: ${message}`]) : [];
  return [...lines, ...passed];
}
