// A probe's report as lines of the terminal.
import { indices } from '../../core/collections';
import type { ProbeReport } from '../../core/model/probe-report';
import {
  layerColumns,
  layerCount,
  likeliestText,
  namedLayer,
  probeFacts,
  probeFigure,
  quotedToken,
} from '../../core/text/probe';
import { paragraph, styled, TONES } from '../terminal/print';
import { tableLines, type TableColumn } from '../terminal/table';

const [LAYERS, TOKENS] = [12, 5];

export async function probeLines(report: ProbeReport, verbose: boolean): Promise<string[]> {
  const facts = probeFacts(report);
  const width = Math.max(...facts.map(([label]) => label.length));
  return [
    '',
    ...facts.map(([label, value]) => `${styled('dim', label.padEnd(width))}  ${value}`),
    '',
    ...(await layerLines(report, verbose)),
    ...(await tokenLines(report, verbose)),
    '',
    ...report.notes.flatMap((note) => paragraph('yellow', note)),
    ...paragraph(TONES[report.tone], report.verdict),
  ];
}

/** Of a deep model: layers at even steps, and those around the one that the verdict names. */
async function layerLines(report: ProbeReport, verbose: boolean): Promise<string[]> {
  const [count, named] = [layerCount(report), namedLayer(report)];
  const step = verbose ? 1 : Math.ceil(count / LAYERS);
  const shown = indices(count).filter(
    (layer) => layer % step === 0 || layer === count - 1 || Math.abs(layer - (named ?? NaN)) <= 1,
  );
  const columns = layerColumns(report).map(({ heading, values }): TableColumn<number> => ({
    heading,
    text: (layer) => (values[layer] === undefined ? '' : probeFigure(values[layer])),
  }));
  const lines = await tableLines([{ heading: 'Layer', text: String }, ...columns], shown);
  return [
    ...lines.map((line, at) => (at > 0 && shown[at - 1] === named ? styled(TONES[report.tone], `${line}  ←`) : line)),
    ...(shown.length < count ? [styled('dim', `${shown.length} of ${count} layers. --verbose lists all.`)] : []),
  ];
}

/** The tokens that one model found hardest, or on which two differ most. */
async function tokenLines({ models, tokens, divergesIn }: ProbeReport, verbose: boolean): Promise<string[]> {
  const [a, b] = [models[0], models.at(1)];
  if (!verbose && (divergesIn === null || models.some(({ loss }) => !Number.isFinite(loss)))) return [];
  const weightOf = (at: number): number => Math.abs(a.tokenLosses[at] - (b?.tokenLosses[at] ?? 0));
  const all = indices(a.tokenLosses.length);
  const shown = verbose ? all : all.sort((one, other) => weightOf(other) - weightOf(one)).slice(0, TOKENS);
  const whose = (at: number): string => (b ? ` of ${'AB'[at]}` : '');
  const before = (at: number): string => quotedToken(tokens.slice(Math.max(0, at - 3), at + 1).join(''));
  const columns: TableColumn<number>[] = [
    {
      heading: verbose ? 'Token' : b ? 'Most changed token' : 'Hardest token',
      words: true,
      text: (at) => quotedToken(tokens[at + 1]),
    },
    ...(verbose ? [] : [{ heading: 'After', words: true, text: before }]),
    ...models.map((model, side) => ({
      heading: `Loss${whose(side)}`,
      text: (at: number) => probeFigure(model.tokenLosses[at]),
    })),
    ...models.map((model, side) => ({
      heading: `Likeliest${whose(side)}`,
      words: true,
      optional: true,
      text: (at: number) => likeliestText(model, at, b ? 1 : 3),
    })),
  ];
  return ['', ...(await tableLines(columns, shown))];
}
