// A probe's stats as the terminal, the page and the HTML report all say them.
import type { ProbedModel, ProbeReport } from '../model/probe-report';
import { counted, figure } from './humanize';
import { visible, visibleLines } from './visible';

export function probeFigure(value: number): string {
  return Number.isFinite(value) ? figure(value, 3) : Number.isNaN(value) ? 'NaN' : 'Inf';
}

function percent(share: number): string {
  return `${share > 0 && share < 0.001 ? '<0.1' : (100 * share).toFixed(share < 0.0995 || (share > 0.99 && share < 1) ? 1 : 0)}%`;
}

/** In quotes, so that its spaces show. */
export function quotedToken(token: string): string {
  return visible(JSON.stringify(token));
}

/** For a running text. A line break gets a mark, so that it has something to colour. */
export function shownToken(token: string): string {
  return visibleLines(token).replaceAll('\n', '↵\n');
}

export function likeliestText({ likeliest }: ProbedModel, position: number, count: number): string {
  return likeliest[position]
    .slice(0, count)
    .map(({ token, probability }) => `${quotedToken(token)} ${percent(probability)}`)
    .join(', ');
}

export function probeFacts(report: ProbeReport): [label: string, value: string][] {
  const { models, ids, klDivergence, topAgreement } = report;
  const each = (value: (model: ProbedModel) => number): string =>
    models.map((model, at) => (models.length > 1 ? `${'AB'[at]} ` : '') + probeFigure(value(model))).join(', ');
  const facts: [string, string][] = [
    ['Text', counted(ids.length, 'token')],
    ['Loss', `${each(({ loss }) => loss)} nats`],
    ['Perplexity', each(({ perplexity }) => perplexity)],
    ['Guessing', `${probeFigure(models[0].guessingLoss)} nats`],
  ];
  if (klDivergence === undefined || topAgreement === undefined) return facts;
  return [...facts, ['KL divergence', `${probeFigure(klDivergence)} nats`], ['Same top token', percent(topAgreement)]];
}

export interface ProbeColumn {
  heading: string;
  /** By layer. A model that lacks the layer has none. */
  values: (number | undefined)[];
}

export function layerColumns({ models, layers = [] }: ProbeReport): ProbeColumn[] {
  if (models.length === 1)
    return [
      { heading: 'Output RMS', values: models[0].layerRms },
      { heading: 'Largest value', values: models[0].layerMax },
    ];
  return [
    ...models.map(({ layerRms }, at) => ({ heading: `RMS of ${'AB'[at]}`, values: layerRms })),
    { heading: 'Difference after attention', values: layers.map(({ afterAttention }) => afterAttention) },
    { heading: 'Difference after MLP', values: layers.map(({ relativeL2 }) => relativeL2) },
  ];
}

export function layerCount({ models }: ProbeReport): number {
  return Math.max(...models.map(({ layerRms }) => layerRms.length));
}

/** The layer that the verdict names first. */
export function namedLayer({ models, firstDivergence }: ProbeReport): number | undefined {
  const named = [
    ...models.map((one) => one.firstNonFinite),
    firstDivergence,
    ...models.map((one) => one.firstOverflow),
  ];
  return named.find((layer) => typeof layer === 'number');
}
